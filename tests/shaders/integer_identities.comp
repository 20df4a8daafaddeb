#version 460
// Algebraic rules that hold, beside near misses that do not.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint v = IN(0), w = IN(1), zero = 0u, one = 1u, ones = ~0u;
    int s = int(IN(2));
    OUT(0) = (v + zero) * one + (w & ones) + (v & zero) + (w | zero) + (v ^ v) + (w - w) + (zero - v) * 3u;
    OUT(1) = (v * 6u) / 6u + (w / 6u) * 6u;
    OUT(2) = ((v << 4) >> 4) ^ ((w >> 4) << 4) ^ uint((s << 8) >> 8);
    OUT(3) = uint(s / 4) + uint(s >> 2) * 3u + v / 4u + w % 8u;
    OUT(4) = uint(v + 5u > v) + 2u * uint(s + 1 > s) + 4u * uint(v - w > 0u) + 8u * uint(-s < 0) + 16u * uint(v * 2u == w * 2u);
    OUT(5) = ((v + 0xfffffff0u) + 0x20u) ^ (5u - (w - 7u)) ^ (9u - (3u - v)) ^ ((w * 0x10001u) * 0xffffu);
    OUT(6) = ((v << 20) << 20) + ((w >> 17) >> 17) + uint((s >> 20) >> 20);
    OUT(7) = uint(-s / 3) + (-v) / 3u + uint(-(s / 5)) + uint(-(-s)) + ~(~w);
    OUT(8) = (v / 0x10000u) / 0x10001u + (w % one) + (v | ones) + uint((s / 3) / -5);
    OUT(9) = uint(!(v < w)) + 2u * uint(!(s >= 4)) + 4u * uint(v >= zero) + 8u * uint(w <= ones) + 16u * uint(s >= 0);
    OUT(10) = (v * w + v * 3u) - ((v + w) - w) + ((v & 0xff0u) & 0x0ffu) + ((w | 3u) ^ 1u);
}
