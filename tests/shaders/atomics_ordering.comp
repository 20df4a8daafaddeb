#version 460
// Plain loads and stores around atomics on the invocation's own words.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

shared uint slots[32];

void main() {
    slots[LOCAL] = IN(0);
    uint a = atomicAdd(slots[LOCAL], 3u);
    uint b = atomicAdd(slots[LOCAL], 3u);
    uint c = slots[LOCAL];
    slots[LOCAL] = 1u;
    OUT(0) = a + 3u * b + 5u * c + atomicExchange(slots[LOCAL], 9u);
    SCRATCH(0) = IN(1) & 3u;
    uint tries = 0u;
    while (atomicCompSwap(SCRATCH(0), tries, 100u) != tries) tries++;
    OUT(1) = tries + SCRATCH(0) + slots[LOCAL];
}
