#version 460
// A callee's initialised locals start afresh on each call, also once inlined into a loop.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint histogram(uint v) {
    uint bins[4] = uint[4](0u, 0u, 0u, 0u);
    uint total = 7u;
    for (uint i = 0u; i < 8u; i++) bins[(v >> (2u * i)) & 3u] += i;
    if (bins[0] > 6u) total += bins[1];
    return total + bins[0] * 64u + bins[3] * 4096u;
}
uint consume(uint copy) { copy += 5u; copy *= copy; return copy; }

void main() {
    uint kept = IN(15);
    for (uint i = 0u; i < rounds; i++) OUT(i) = histogram(IN(i)) + consume(kept);
    OUT(8) = kept;
}
