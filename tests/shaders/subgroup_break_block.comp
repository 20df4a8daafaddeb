#version 460
// A subgroup operation in a break block sees only the lanes that leave on that trip.
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#include "common.glsl"

void main() {
    uint key = IN(0) & 3u, together;
    for (;;) {
        if (subgroupBroadcastFirst(key) == key) {
            together = subgroupAdd(IN(1));
            break;
        }
    }
    OUT(0) = together;
    for (uint i = 0u; ; i++) {
        if (i == (IN(2) & 3u)) {
            OUT(1) = subgroupBallot(true).x;
            break;
        }
    }
    OUT(2) = subgroupBallot(true).x;
}
