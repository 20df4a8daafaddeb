#version 460
// A tree reduction reloads the same shared words after each barrier.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

shared uint partial[32];

void main() {
    partial[LOCAL] = IN(0);
    barrier();
    uint hash = partial[0];
    for (uint stride = 16u; stride > 0u; stride >>= 1) {
        barrier();
        if (LOCAL < stride) partial[LOCAL] += partial[LOCAL + stride];
        barrier();
        NOTE(hash, partial[0]);
    }
    OUT(0) = hash + partial[LOCAL];
}
