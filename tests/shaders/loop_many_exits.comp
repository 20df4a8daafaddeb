#version 460
// Each break leaves different constants behind.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint reason = 0u, i = 0u, sum = 0u;
    bool clean = true;
    for (; i < 10u; i++) {
        uint v = IN(i);
        if (v % 13u == 0u) { reason = 1u; break; }
        if (v % 2u == 0u) {
            if (v % 14u == 0u) { reason = 2u; clean = false; break; }
            reason = 7u;
            continue;
        }
        sum += v;
        if (sum % 9u == 0u) { clean = !clean; break; }
        reason = 0u;
    }
    OUT(0) = reason + 8u * uint(clean) + 16u * i;
    OUT(1) = sum;
}
