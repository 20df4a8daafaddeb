#version 460
// Equal-looking subgroup operations under different active lanes stay apart.
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#include "common.glsl"

void main() {
    uint v = IN(0), all_lanes = subgroupAdd(v), some = 0u;
    OUT(0) = subgroupBallot(true).x;
    if ((v & 1u) != 0u) {
        some = subgroupAdd(v);
        OUT(1) = subgroupBallot(true).x;
        if ((v & 2u) != 0u) OUT(2) = subgroupExclusiveAdd(1u) + 16u * uint(subgroupElect());
    }
    uint arms = (v & 4u) != 0u ? subgroupMax(v) : subgroupMin(v);
    for (uint i = 0u; i < (v >> 30); i++) NOTE(some, subgroupAdd(v) + uint(subgroupAll((v & 8u) != 0u)));
    OUT(3) = all_lanes; OUT(4) = some; OUT(5) = arms;
}
