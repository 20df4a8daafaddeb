#version 460
// Private variables keep their values between calls, even when only one function uses them.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint calls = 0u;
uint seed;
uint ring[3] = uint[3](1u, 2u, 3u);
uint only_main = 9u;
uint next_ticket() { return ++calls; }
uint remember(uint v) { uint old = ring[v % 3u]; ring[v % 3u] = v; return old; }
uint random() { seed ^= seed << 13; seed ^= seed >> 17; seed ^= seed << 5; return seed; }

void main() {
    seed = IN(0) | 1u;
    for (uint i = 0u; i < rounds; i++) {
        uint before = seed;
        if ((random() & 1u) != 0u) only_main += next_ticket();
        OUT(i) = remember(seed) + (before ^ seed);
    }
    OUT(8) = next_ticket() + 16u * only_main;
}
