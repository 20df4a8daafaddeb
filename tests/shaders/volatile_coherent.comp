#version 460
// Volatile and coherent words are read again after a neighbour writes them.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(binding = 2) buffer Marked { volatile uint flags[64]; coherent uint values[64]; };

void main() {
    uint neighbour = ID ^ 9u, hash = 0u;
    for (uint i = 0u; i < 3u; i++) {
        flags[ID] = IN(i);
        values[ID] = hash + i;
        memoryBarrierBuffer();
        barrier();
        NOTE(hash, flags[neighbour] + values[neighbour]);
        barrier();
        flags[ID] = 0u;
        values[ID] = hash;
        memoryBarrierBuffer();
        barrier();
        NOTE(hash, flags[neighbour] + values[neighbour]);
        barrier();
    }
    OUT(0) = hash;
}
