#version 460
// Cases fall into each other and through a default in the middle.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint hash = 0u, last = 0u;
    for (uint i = 0u; i < 8u; i++) {
        uint v = IN(i);
        switch (v % 9u) {
        case 5u: NOTE(hash, 1u); last = v;
        case 0u: NOTE(hash, last); if ((v & 64u) != 0u) break;
        default: NOTE(hash, 3u); last += 2u;
        case 2u:
        case 7u: NOTE(hash, v); break;
        case 3u: last = hash; if ((v & 32u) != 0u) continue;
        case 4u: hash ^= last;
        }
        OUT(i + 1u) = last;
    }
    OUT(0) = hash;
}
