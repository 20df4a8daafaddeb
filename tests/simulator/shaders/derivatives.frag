#version 460
layout(location = 0) in vec4 smoothly;
layout(location = 1) flat in ivec2 ids;
layout(location = 2) noperspective in float straight;
layout(location = 0) out vec4 fine;
layout(location = 1) out vec4 plain;
layout(location = 3) out ivec2 numbers;
layout(location = 4) out vec4 place;

void main() {
    float curved = smoothly.x * smoothly.y + straight * straight;
    fine = vec4(dFdxFine(curved), dFdyFine(curved), fwidthFine(curved), dFdyFine(dFdxFine(curved)));
    // A driver may take these in either row or column, so their operands are linear.
    plain = vec4(dFdx(smoothly.z), dFdyCoarse(smoothly.w), fwidth(straight), dFdxCoarse(gl_FragCoord.x));
    numbers = ids * int(gl_FragCoord.y) + int(gl_FrontFacing);
    place = gl_FragCoord;
    gl_FragDepth = fract(straight);
}
