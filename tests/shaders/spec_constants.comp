#version 460
// Defaults of specialization constants decide nothing: the test sets other values.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 0) const uint COUNT = 1u;
layout(constant_id = 1) const bool ENABLED = false;
layout(constant_id = 2) const int BIAS = 0;
layout(constant_id = 3) const float SCALE = 1.0;
const uint TWICE = COUNT * 2u;
const uvec2 BOTH = uvec2(COUNT, TWICE + 1u);

void main() {
    uint hash = IN(0);
    for (uint i = 0u; i < TWICE; i++) NOTE(hash, IN(i));
    if (ENABLED) hash ^= 0xffu; else hash = 0u;
    switch (BIAS) { case 0: hash += 1u; break; case -7: hash += 2u; break; default: hash += 3u; }
    OUT(0) = hash;
    OUT(1) = IN(1) * COUNT + uint(int(IN(2)) + BIAS);
    OUT(2) = uint(int(SMALL(3) * SCALE));
    OUT(3) = BOTH.y + BOTH[IN(4) & 1u] + (ENABLED ? IN(5) : 0u);
}
