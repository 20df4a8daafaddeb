#version 460
// The continue expression calls a function that has loops and early returns of its own.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint advance(uint i, inout uint log) {
    for (uint k = 1u; k < 4u; k++) {
        NOTE(log, i + k);
        if ((IN(i + k) & 1u) != 0u) return i + k;
    }
    if (i > 8u) return 100u;
    return i + 4u;
}

void main() {
    uint log = 0u, sum = 0u;
    for (uint i = 0u; i < 16u; i = advance(i, log)) {
        if (IN(i) % 3u == 0u) continue;
        if (IN(i) % 17u == 0u) break;
        for (uint j = i; j < 12u; j = advance(advance(j, sum), log)) sum += IN(j);
    }
    OUT(0) = log;
    OUT(1) = sum;
}
