#version 460
// The right side of && and || has effects, so it must run only when needed.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint log = 1u;
bool test(uint k) { NOTE(log, k); return (IN(k) & 4u) != 0u; }

void main() {
    bool a = test(0u) && test(1u) || test(2u) && !test(3u);
    bool b = (test(4u) || a) && (a ? test(5u) : test(6u) || test(7u));
    uint n = IN(8) & 3u;
    if (n++ > 1u && n++ > 2u || n-- == 1u) NOTE(log, 99u);
    OUT(0) = log;
    OUT(1) = uint(a) + 2u * uint(b) + 4u * uint(a ^^ b) + 8u * n;
}
