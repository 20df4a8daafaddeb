#version 460
// Counters that wrap, count down or cross zero; their trip counts are easy to get wrong.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint hash = IN(0);
    for (uint i = 0xfffffffdu; i != 2u; i++) NOTE(hash, i);
    OUT(0) = hash;
    for (uint i = 3u; i < 4u; i--) NOTE(hash, IN(i));
    OUT(1) = hash;
    for (int i = -5; i <= 4; i += 3) NOTE(hash, i * int(IN(1)));
    OUT(2) = hash;
    for (uint bit = 0x10000000u; bit != 0u; bit <<= 1) NOTE(hash, IN(2) & bit);
    OUT(3) = hash;
    for (int i = 9; i-- > 6;) NOTE(hash, i);
    OUT(4) = hash;
}
