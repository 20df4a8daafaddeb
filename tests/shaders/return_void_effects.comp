#version 460
// Void functions leave early between stores to a buffer, and so does main.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void record(uint v) {
    SCRATCH(0) += v;
    if ((v & 1u) == 0u) return;
    SCRATCH(1) ^= v;
    if ((v & 2u) == 0u) {
        if ((v & 4u) == 0u) return;
        SCRATCH(2) += 3u;
    } else {
        SCRATCH(3) += 5u;
        return;
    }
    SCRATCH(4) += v >> 3;
}

void main() {
    for (uint i = 0u; i < 8u; i++) {
        record(IN(i));
        OUT(i) = SCRATCH(0) + SCRATCH(4);
        if (IN(i) % 11u == 0u) return;
    }
    OUT(8) = 1u;
}
