#version 460
// Unroll and flatten hints change nothing that can be seen.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

void main() {
    uint taps[4], hash = 0u;
    [[unroll]] for (int i = 0; i < 4; i++) taps[i] = IN(i) >> i;
    [[unroll]] for (int i = 0; i < 5; i++) {
        if (i < 4) NOTE(hash, taps[i]);
        [[dont_unroll]] for (int j = 0; j < i; j++) {
            [[flatten]] if ((taps[j] & 1u) != 0u) hash += taps[3 - j]; else hash ^= 5u;
        }
        [[dont_flatten]] if (hash % 7u == 0u) break;
    }
    OUT(0) = hash;
}
