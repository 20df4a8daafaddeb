#version 460
// Returns from three loops deep; the code after each loop must not run.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint search(uint key, inout uint trace) {
    for (uint i = 0u; i < 4u; i++) {
        for (uint j = 0u; j <= i; j++) {
            uint k = 0u;
            while (k < 3u) {
                if ((IN(i * 4u + j + k) ^ key) % 23u == 0u) return i * 100u + j * 10u + k;
                NOTE(trace, k++);
            }
            NOTE(trace, j);
            if (trace % 13u == 0u) return 777u;
        }
        NOTE(trace, i);
    }
    return 999u;
}

void main() {
    uint trace = IN(0);
    for (uint n = 0u; n < 3u; n++) OUT(n) = search(IN(n + 1u), trace);
    OUT(3) = trace;
}
