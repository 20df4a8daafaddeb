#version 460
layout(location = 0) in vec4 at;
layout(binding = 0) uniform samplerCube sky;
layout(binding = 1) uniform samplerCubeArray skies;
layout(location = 0) out vec4 results[5];

void main() {
    vec3 direction = fract(5 * at.xyz) - 0.5;
    results[0] = textureLod(sky, direction, 0);
    results[1] = textureLod(sky, -direction.zxy, 2 * at.w);
    results[2] = textureLod(skies, vec4(direction.yzx, 3 * at.w), 1);
    results[3] = textureLod(sky, sign(direction) + 0.05 * direction, 0);  // Near the corners.
    results[4] = vec4(textureSize(skies, 1), 0);
}
