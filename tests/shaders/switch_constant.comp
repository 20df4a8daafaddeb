#version 460
// Selectors that become constant, with fall-through and conditional breaks in the chosen case.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint pick(int selector, uint v) {
    uint r = 1u;
    switch (selector) {
    case -1: r += v;
    case 0: if ((v & 1u) != 0u) break; r *= 5u;
    case 0x7fffffff: r += 7u; break;
    case 3: for (uint i = 0u; i < 4u; i++) { if (((v >> i) & 1u) != 0u) break; r += i; } r <<= 1;
    default: if (v > 0x40000000u) { if ((v & 2u) != 0u) break; r ^= v; } r += 11u;
    }
    return r;
}

void main() {
    OUT(0) = pick(-1, IN(0));
    OUT(1) = pick(0, IN(1));
    OUT(2) = pick(0x7fffffff, IN(2));
    OUT(3) = pick(3, IN(3));
    OUT(4) = pick(42, IN(4));
    OUT(5) = pick(int(IN(5) % 5u) - 1, IN(6));
}
