#version 460
// Gives each 8 x 8 tile of the screen a bit for each light whose box overlaps the box around the tile's pixels.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
const uint THREADS = 64, MAX_LIGHTS = 256, WORDS = MAX_LIGHTS / 32;
layout(local_size_x = THREADS) in;

layout(binding = 0) readonly buffer Pixels { vec4 positions[]; };  // Tile by tile, in view space. w is 0 for the sky.
layout(binding = 1) readonly buffer Lights { vec4 spheres[]; };
layout(binding = 2) writeonly buffer Tiles { uint tiles[][WORDS]; };

shared vec3 lows[THREADS], highs[THREADS];
shared uint visible[WORDS];

void main() {
    uint thread = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    vec4 position = positions[gl_WorkGroupID.x * THREADS + thread];
    if (thread < WORDS) visible[thread] = 0;
    vec3 low = vec3(1e30), high = vec3(-1e30);
    if (position.w != 0.0) {
        low = subgroupMin(position.xyz);
        high = subgroupMax(position.xyz);
    }
    uvec4 solid = subgroupBallot(position.w != 0.0);
    uint writer = subgroupAny(position.w != 0.0) ? subgroupBallotFindLSB(solid) : 0;
    if (gl_SubgroupInvocationID == writer) {
        lows[gl_SubgroupID] = low;
        highs[gl_SubgroupID] = high;
    }
    barrier();

    for (uint subgroup = 0; subgroup < gl_NumSubgroups; subgroup++) {
        low = min(low, lows[subgroup]);
        high = max(high, highs[subgroup]);
    }
    for (uint light = thread; light < min(spheres.length(), MAX_LIGHTS); light += THREADS) {
        vec4 sphere = spheres[light];
        if (any(lessThan(sphere.xyz + sphere.w, low)) || any(greaterThan(sphere.xyz - sphere.w, high))) continue;
        // One atomic for each word, rather than for each light.
        for (bool done = false; !done;) {
            if (subgroupBroadcastFirst(light / 32) == light / 32) {
                uint bits = subgroupOr(1u << light % 32);
                if (subgroupElect()) atomicOr(visible[light / 32], bits);
                done = true;
            }
        }
    }
    barrier();
    if (thread < WORDS) tiles[gl_WorkGroupID.x][thread] = visible[thread];
}
