#version 460
// Stores through dynamic indices may hit what a constant index just wrote or read.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint i = IN(0) & 3u, j = IN(1) & 3u;
    SCRATCH(1) = 10u;
    SCRATCH(i) = IN(2);
    uint first = SCRATCH(1);
    SCRATCH(j) += 7u;
    uint second = SCRATCH(1);
    SCRATCH(1) = 20u;
    OUT(0) = SCRATCH(i);
    SCRATCH(1) = 30u;
    for (uint k = 0u; k < 4u; k++) SCRATCH(k) += SCRATCH(2) + 1u;
    OUT(1) = first; OUT(2) = second; OUT(3) = SCRATCH(2);
}
