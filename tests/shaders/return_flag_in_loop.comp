#version 460
// A callee that returned early on one trip must run whole on the next.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint step_once(uint v, inout uint calls) {
    for (uint i = 0u; i < 3u; i++) {
        if (((v >> i) & 3u) == 3u) return i;
        calls++;
    }
    calls += 100u;
    return v;
}

void main() {
    uint calls = 0u, hash = 0u;
    for (uint i = 0u; i < rounds; i++) {
        for (uint j = 0u; j < 2u; j++) NOTE(hash, step_once(IN(i * 2u + j), calls));
        OUT(i + 2u) = calls;
    }
    OUT(0) = hash;
}
