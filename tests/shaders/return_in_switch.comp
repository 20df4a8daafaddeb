#version 460
// Returns from a switch in a loop in a switch, where a break reaches only the nearest merge.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint classify(uint a, uint b, out uint steps) {
    steps = 0u;
    switch (a & 3u) {
    case 0u:
        return b;
    case 1u:
    case 2u:
        for (uint i = 0u; i < 6u; i++) {
            switch ((b >> (i * 3u)) & 7u) {
            case 0u: return a + i;
            case 1u: continue;
            case 2u: if ((a & 16u) != 0u) return a - i; break;
            default: steps += 2u;
            }
            steps = steps * 3u + 1u;
        }
        steps += 1000u;
        break;
    }
    steps += 50000u;
    return a ^ b;
}

void main() {
    OUT(0) = classify(IN(0), IN(1), OUT(1));
    OUT(2) = classify(IN(2), IN(3), OUT(3));
}
