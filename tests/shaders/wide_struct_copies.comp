#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Too large to split whole, and passed by value through nested calls.
struct State { uint words[80]; };

State step(State state, uint by) {
    if ((by & 1u) == 0u) state.words[3] += state.words[70] ^ by;
    return state;
}

State twice(State state, uint by) { return step(step(state, by), by >> 1); }

void main() {
    State state;
    for (uint k = 0u; k < 80u; k++) state.words[k] = IN(k) + k;
    for (uint k = 0u; k < rounds; k++) state = twice(twice(state, IN(k)), IN(k + 1u));
    OUT(0) = state.words[3];
    OUT(1) = state.words[IN(2) % 80u];
}
