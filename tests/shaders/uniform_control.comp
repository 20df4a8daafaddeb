#version 460
// Loops and branches steered by push constants and a uniform block.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint lookup(uint row) {
    if (row >= 8u) return salt;
    return table[row][row & 3u];
}

void main() {
    uint hash = IN(0);
    for (uint i = 0u; i < rounds; i++) {
        uvec4 row = table[i];
        if ((row.x & 1u) != 0u) { NOTE(hash, row.y); continue; }
        for (uint j = 0u; j < (row.z & 3u); j++) NOTE(hash, lookup(hash % 11u));
        if (rounds > 4u && i == 3u) hash ^= table[i].w;
    }
    OUT(0) = hash + lookup(rounds) + lookup(IN(1) & 15u);
}
