#version 460
// Calls with effects and early returns stand in while and do-while conditions.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint budget;

bool more(inout uint state) {
    if (budget == 0u) return false;
    budget--;
    state = state * 1664525u + 1013904223u;
    if ((state >> 29) == 0u) return false;
    return true;
}

void main() {
    uint state = IN(0), hash = 0u;
    budget = 6u;
    while (more(state)) {
        if ((state & 256u) != 0u) continue;
        NOTE(hash, state);
    }
    OUT(0) = budget;
    budget += 4u;
    do {
        if ((state & 512u) != 0u) continue;
        NOTE(hash, budget);
    } while (more(state) && more(hash));
    OUT(1) = hash;
    OUT(2) = state + budget;
}
