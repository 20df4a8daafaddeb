#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float pixels[]; };
layout(push_constant) uniform Sizes { uint width; };
shared float row[64];

void main() {
    uint x = gl_GlobalInvocationID.x;
    if (x >= width) return;
    uint lane = gl_LocalInvocationID.x;
    row[lane] = pixels[x];
    barrier();
    pixels[x] = (row[lane] + row[lane ^ 1u]) / 2.0;
}
