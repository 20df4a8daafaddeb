#version 460
// The exclusive prefix sum of each block of 256 values, and each block's total for a second pass to scan.
#extension GL_KHR_shader_subgroup_arithmetic : require
const uint THREADS = 256;
layout(local_size_x = THREADS) in;

layout(binding = 0) buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Totals { uint totals[]; };

shared uint carries[THREADS];

// Turns the subgroups' sums into what precedes each. There may be more of them than one subgroup has lanes.
uint scan_carries() {
    uint total = 0;
    for (uint first = 0; first < gl_NumSubgroups; first += gl_SubgroupSize) {
        uint at = first + gl_SubgroupInvocationID;
        uint sum = at < gl_NumSubgroups ? carries[at] : 0;
        uint before = total + subgroupExclusiveAdd(sum);
        if (at < gl_NumSubgroups) carries[at] = before;
        total += subgroupAdd(sum);
    }
    return total;
}

void main() {
    uint index = gl_WorkGroupID.x * THREADS + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint value = index < values.length() ? values[index] : 0;
    uint sum = subgroupInclusiveAdd(value);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) carries[gl_SubgroupID] = sum;
    barrier();
    if (gl_SubgroupID == 0) {
        uint total = scan_carries();
        if (subgroupElect()) totals[gl_WorkGroupID.x] = total;
    }
    barrier();
    if (index < values.length()) values[index] = carries[gl_SubgroupID] + sum - value;
}
