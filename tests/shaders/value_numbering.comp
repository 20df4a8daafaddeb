#version 460
// Equal expressions in sibling branches, and look-alikes that differ in order or signedness.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint a = IN(0), b = IN(1) | 1u, r;
    if ((a & 1u) != 0u) r = a * b + 1u; else r = (b * a) ^ 7u;
    OUT(0) = r + a * b;
    OUT(1) = (a - b) * 3u + (b - a);
    OUT(2) = (a >> 3) ^ uint(int(a) >> 3);
    OUT(3) = uint(a < b) + 2u * uint(b < a) + 4u * uint(int(a) < int(b)) + 8u * uint(b > a);
    OUT(4) = min(a, b) - uint(min(int(a), int(b))) + max(a, b);
    OUT(5) = bitfieldExtract(a, 4, 8) + uint(bitfieldExtract(int(a), 4, 8)) + bitfieldExtract(a, 8, 4);
    uvec2 v = uvec2(a, b);
    OUT(6) = (v.xy - v.yx).x * 5u + (v.yx - v.xy).x;
    for (uint i = 0u; i < 3u; i++) { r += a + b; a += i; r ^= a + b; }
    OUT(7) = r + (a + b);
}
