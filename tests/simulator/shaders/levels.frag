#version 460
layout(location = 0) in vec4 at;
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform sampler3D volume;
layout(location = 0) out vec4 results[7];

void main() {
    // A driver may approximate the logarithm, so the derived levels are whole numbers.
    vec2 texel = 1.0 / textureSize(plane, 0), uv = (gl_FragCoord.xy + 0.13) * texel;
    results[0] = texture(plane, 2 * uv);
    results[1] = texture(plane, vec2(4 * uv.x, uv.y), -1);
    results[2] = textureGrad(plane, at.xy, vec2(0, texel.y), vec2(4 * texel.x, 0));
    results[3] = textureLod(plane, at.xy, 5 * at.z - 1);
    results[4] = textureLod(volume, at.xyz, 2 * at.w);
    results[5] = texelFetch(plane, ivec2(gl_FragCoord.xy) % textureSize(plane, 1), 1);
    results[6] = vec4(textureSize(volume, 1).xz, textureQueryLevels(plane), textureQueryLod(plane, 4 * uv).y);
}
