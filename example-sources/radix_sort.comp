#version 460
// One pass of a radix sort: a stable sort of each block of 128 keys by one 4-bit digit, and the block's histogram.
#extension GL_KHR_shader_subgroup_ballot : require
const uint THREADS = 128, BITS = 4, DIGITS = 1 << BITS;
layout(local_size_x = THREADS) in;

layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer Sorted { uint sorted[]; };
layout(binding = 2) writeonly buffer Histograms { uint histograms[][DIGITS]; };
layout(push_constant) uniform Pass { uint shift; };

shared uint offsets[DIGITS][THREADS], totals[DIGITS];

// The active lanes that hold the same digit as this one.
uvec4 lanes_with(uint digit) {
    uvec4 peers = subgroupBallot(true);
    for (uint bit = 0; bit < BITS; bit++) {
        bool is_set = (digit >> bit & 1) != 0;
        uvec4 set = subgroupBallot(is_set);
        peers &= is_set ? set : ~set;
    }
    return peers;
}

void main() {
    uint thread = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID, block = gl_WorkGroupID.x * THREADS;
    bool has_key = block + thread < keys.length();
    for (uint digit = 0; digit < DIGITS; digit++) offsets[digit][thread] = 0;
    barrier();

    uint key = 0, digit = 0, rank = 0;
    if (has_key) {
        key = keys[block + thread];
        digit = key >> shift & DIGITS - 1;
        uvec4 peers = lanes_with(digit);
        rank = subgroupBallotBitCount(peers & gl_SubgroupLtMask);
        if (gl_SubgroupInvocationID == subgroupBallotFindMSB(peers)) offsets[digit][gl_SubgroupID] = rank + 1;
    }
    barrier();

    if (thread < DIGITS) {
        uint total = 0;
        for (uint subgroup = 0; subgroup < gl_NumSubgroups; subgroup++) {
            uint count = offsets[thread][subgroup];
            offsets[thread][subgroup] = total;
            total += count;
        }
        histograms[gl_WorkGroupID.x][thread] = totals[thread] = total;
    }
    barrier();

    if (!has_key) return;
    for (uint lower = 0; lower < digit; lower++) rank += totals[lower];
    sorted[block + offsets[digit][gl_SubgroupID] + rank] = key;
}
