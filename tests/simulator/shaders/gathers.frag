#version 460
layout(location = 0) in vec4 at;
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform sampler2DShadow shadow;
layout(binding = 2) uniform sampler2DArrayShadow cascades;
layout(binding = 3) uniform samplerCubeShadow lamp;
layout(location = 0) out vec4 results[5];

void main() {
    results[0] = textureGather(plane, at.xy, 2);
    results[1] = textureGatherOffset(plane, at.zw, ivec2(3, -2));
    results[2] = textureGatherOffsets(plane, at.xy, ivec2[](ivec2(1, 0), ivec2(-3, 2), ivec2(0, 5), ivec2(4, -4)), 1);
    results[3] = textureGather(shadow, at.xy, fract(at.z));
    results[4].xy = vec2(texture(shadow, at.xyz), textureProj(shadow, vec4(at.xyz, 1.3 + abs(at.w))));
    results[4].zw = vec2(texture(cascades, vec4(at.xy, 2 * at.z, at.w)), texture(lamp, vec4(at.xyz - 0.5, at.w)));
}
