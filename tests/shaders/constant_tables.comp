#version 460
// Constant arrays and structs are read with constant and dynamic indices, and copied to be changed.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Rule { uint shift; uvec2 masks; };
const uint PRIMES[6] = uint[6](2u, 3u, 5u, 7u, 11u, 13u);
const Rule RULES[3] = Rule[3](Rule(1u, uvec2(0xffu, 0u)), Rule(7u, uvec2(0u)), Rule(31u, uvec2(~0u, 0xf0f0u)));

void main() {
    uint hash = 0u;
    for (uint i = 0u; i < 4u; i++) {
        uint mine[6] = PRIMES;
        mine[IN(i) % 6u] = 0u;
        Rule rule = RULES[IN(i + 4u) % 3u];
        NOTE(hash, (IN(i) >> rule.shift) & rule.masks[i & 1u]);
        NOTE(hash, mine[2] + mine[i] + PRIMES[IN(i) % 6u]);
    }
    uint index = 2u;
    OUT(0) = hash + PRIMES[index] + RULES[index].masks.y;
}
