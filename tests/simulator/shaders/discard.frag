#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
layout(location = 0) in vec3 colour;
layout(binding = 0) buffer Marks { uint marks[2][16][8]; };
layout(location = 0) out vec4 result;

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    marks[0][pixel.y][pixel.x] = 1;
    if (fract(8 * colour.r) < 0.3) demote;
    result = vec4(dFdxFine(colour.g * colour.b), helperInvocationEXT(), colour.gb);
    if (fract(8 * colour.g) > 0.8) terminateInvocation;
    marks[1][pixel.y][pixel.x] = 2;
}
