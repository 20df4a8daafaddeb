#version 460
// 64-bit constants take two words, and their carries cross the middle.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "common.glsl"

void put(uint k, uint64_t v) { OUT(2u * k) = uint(v); OUT(2u * k + 1u) = uint(v >> 32); }

void main() {
    uint64_t low_ones = 0xfffffffful, top = 0x8000000000000000ul;
    int64_t minus_five = -5l;
    int narrow = -1;
    put(0u, low_ones + 1ul + IN(0));
    put(1u, low_ones * low_ones + (top >> 63) + (top << 1));
    put(2u, uint64_t(minus_five / 2l) ^ uint64_t(int64_t(top) >> 40));
    put(3u, uint64_t(int64_t(narrow)) - uint64_t(uint(narrow)));
    uint64_t state = pack64(uvec2(IN(1), IN(2)));
    for (uint i = 0u; i < rounds; i++) {
        state = state * 6364136223846793005ul + 1442695040888963407ul;
        if (int64_t(state) < minus_five) state ^= state >> 33;
    }
    put(4u, state);
    put(5u, uint64_t(unpack32(top + 7ul).x) + top / 3ul + uint64_t(uint(state)));
}
