#version 460
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, rgba8) readonly uniform image2DArray source;
layout(binding = 1, rg16f) uniform image2D target;
layout(binding = 2, r32ui) uniform uimage2D counts;
layout(binding = 3) uniform isamplerBuffer table;
layout(binding = 4, rgba32i) writeonly uniform iimageBuffer list;
layout(binding = 5) uniform usampler2D numbers;
layout(binding = 6, r32f) writeonly uniform imageCube cube;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    int index = 4 * at.x + at.y;
    vec4 texel = imageLoad(source, ivec3(at % imageSize(source).xy, index % 3));
    imageStore(target, at, texel + imageLoad(target, at).wzyx);
    imageAtomicAdd(counts, at & 1, textureLod(numbers, texel.xy, 0).b);
    imageStore(list, index, texelFetch(table, index % textureSize(table)).yzwx - at.x);
    imageStore(cube, ivec3(at, index % 6), texel.wwww);
}
