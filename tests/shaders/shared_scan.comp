#version 460
// A prefix sum with its barriers inside called functions.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

shared uint sums[2][32];
void synchronise() { memoryBarrierShared(); barrier(); }

uint scan(uint v) {
    uint side = 0u;
    sums[0][LOCAL] = v;
    synchronise();
    for (uint gap = 1u; gap < 32u; gap *= 2u) {
        sums[1u - side][LOCAL] = sums[side][LOCAL] + (LOCAL >= gap ? sums[side][LOCAL - gap] : 0u);
        side = 1u - side;
        synchronise();
    }
    uint result = sums[side][LOCAL];
    synchronise();
    return result;
}

void main() {
    OUT(0) = scan(IN(0));
    OUT(1) = scan(IN(1) & 1u);
}
