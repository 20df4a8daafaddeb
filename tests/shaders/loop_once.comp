#version 460
// Loops that run once or never, some with breaks that still need their merge block.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint r = IN(0);
    do { r += 3u; } while (false);
    do {
        if ((r & 1u) != 0u) break;
        r *= 5u;
        if ((r & 4u) != 0u) { if ((r & 8u) != 0u) continue; r ^= IN(1); }
        r += 9u;
    } while (false);
    while (false) r = 0u;
    for (uint i = 4u; i < 4u; i++) r = 1u;
    for (;;) { r ^= r >> 3; if ((r & 16u) != 0u) { r++; break; } r--; break; }
    for (uint i = 0u; i < 1u; i++) r += IN(2 + i);
    OUT(0) = r;
}
