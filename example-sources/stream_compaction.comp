#version 460
// Packs the living particles of each block of 128 at the block's start, in their order, and counts them.
#extension GL_KHR_shader_subgroup_ballot : require
const uint THREADS = 128;
layout(local_size_x = THREADS) in;

layout(binding = 0) readonly buffer Particles { vec4 particles[]; };  // w is the time left to live.
layout(binding = 1) writeonly buffer Survivors { vec4 survivors[]; };
layout(binding = 2) writeonly buffer Counts { uint counts[]; };

shared uint kept[THREADS];

void main() {
    uint block = gl_WorkGroupID.x * THREADS;
    uint index = block + gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    bool lives = index < particles.length() && particles[index].w > 0.0;
    uvec4 living = subgroupBallot(lives);
    uint count = subgroupBallotBitCount(living);
    if (subgroupElect()) kept[gl_SubgroupID] = count;
    barrier();

    uint before = 0;
    for (uint subgroup = 0; subgroup < gl_SubgroupID; subgroup++) before += kept[subgroup];
    if (gl_SubgroupID == gl_NumSubgroups - 1 && subgroupElect()) counts[gl_WorkGroupID.x] = before + count;
    if (lives) survivors[block + before + subgroupBallotExclusiveBitCount(living)] = particles[index];
}
