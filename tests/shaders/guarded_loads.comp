#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
// Loads that `group-loads` takes out of branches and loops, and others that a store or a return must hold back.
layout(constant_id = 7) const uint TRIPS = 11;
shared uint tile[32 * 12];

void main() {
    uint hash = 0u, key = IN(0);
    if ((key & 1u) != 0u) NOTE(hash, IN(1));
    if ((key & 2u) != 0u && IN(2) > 7u) NOTE(hash, IN(IN(3))); else NOTE(hash, IN(4));
    SCRATCH(0) = hash;
    if ((key & 4u) != 0u) NOTE(hash, SCRATCH(key & 1u));
    uint step = key;
    [[unroll]] for (uint trip = 0u; trip < TRIPS; trip++, step += 3u) {
        uint value = 5u;
        if ((step & 3u) != 0u) value = IN(step) + (trip > 2u ? IN(trip) : 1u);
        tile[LOCAL * 12u + trip] = value;
    }
    [[unroll]] for (uint trip = 0u; trip < TRIPS - 8u; trip++) SCRATCH(trip + 1u) = SCRATCH(trip) + IN(trip);
    barrier();
    for (uint trip = 0u; trip < TRIPS; trip++) NOTE(hash, tile[(LOCAL ^ 1u) * 12u + trip]);
    OUT(0) = hash + IN(5);
    if ((key & 8u) != 0u) return;
    OUT(1) = IN(6) + SCRATCH(3);
}
