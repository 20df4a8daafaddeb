#version 460
layout(location = 0) in vec4 at;
layout(binding = 0) uniform sampler1DArray lines;
layout(binding = 1) uniform texture2D planes[2];
layout(binding = 2) uniform sampler separate;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform sampler2DArray layers;
layout(location = 0) out vec4 results[6];

void main() {
    results[0] = texture(lines, 3 * at.xy);
    results[1] = texture(sampler2D(planes[1], separate), 3 * at.zw - 1);
    results[2] = textureOffset(sampler2D(planes[0], separate), at.xy, ivec2(-2, 3));
    results[3] = textureProj(sampler2D(planes[0], separate), vec3(at.yz, 1.3 + abs(at.w)));
    results[4] = texture(volume, 2 * at.wzx);
    results[5] = texture(layers, vec3(at.xw, 4 * at.y - 1));
}
