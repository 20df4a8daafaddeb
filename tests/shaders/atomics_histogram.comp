#version 460
// Atomics whose results are unused still count, and equal ones are not merged.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

shared uint bins[8];

void main() {
    if (LOCAL < 8u) bins[LOCAL] = 0u;
    barrier();
    for (uint i = 0u; i < 4u; i++) {
        uint v = IN(i);
        if (v % 5u == 0u) continue;
        atomicAdd(bins[v & 7u], 1u);
        atomicAdd(bins[v & 7u], 1u);
        atomicMax(scratch[v & 15u], v);
        atomicXor(scratch[16], v);
    }
    barrier();
    OUT(0) = bins[LOCAL & 7u] + IN(5);
}
