#version 460
// Lanes that return early miss the callee's later operations and rejoin in the caller.
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"

uint rank(uint v) {
    if (v % 3u == 0u) return subgroupAdd(1u);
    for (uint i = 0u; i < 2u; i++) if (((v >> i) & 3u) == 0u) return 100u * subgroupInclusiveAdd(1u);
    return subgroupXor(v);
}

void main() {
    uint r = rank(IN(0));
    OUT(0) = r;
    OUT(1) = subgroupAdd(r) + subgroupShuffleXor(r, 1u);
}
