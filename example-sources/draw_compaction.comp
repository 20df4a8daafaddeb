#version 460
// Culls objects, picks a level of detail and packs the survivors into draws, with one atomic per subgroup.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;

struct Level { uint first_index, index_count; float farthest; };
struct Object { vec4 sphere; Level levels[4]; };
struct Draw { uint index_count, instance_count, first_index; int vertex_offset; uint first_instance; };
layout(binding = 0) readonly buffer Objects { Object objects[]; };
layout(binding = 1) buffer Draws { uint draw_count; Draw draws[]; };
layout(binding = 2) uniform View { vec4 planes[6]; vec3 eye; };

int choose_level(uint index) {
    if (index >= objects.length()) return -1;
    vec4 sphere = objects[index].sphere;
    for (int i = 0; i < 6; i++) {
        if (dot(planes[i], vec4(sphere.xyz, 1.0)) < -sphere.w) return -1;
    }
    for (int level = 0; level < 4; level++) {
        if (distance(eye, sphere.xyz) < objects[index].levels[level].farthest) return level;
    }
    return -1;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    int level = choose_level(index);
    uvec4 survivors = subgroupBallot(level >= 0);
    uint first = 0;
    if (subgroupElect()) first = atomicAdd(draw_count, subgroupBallotBitCount(survivors));
    uint slot = subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(survivors);
    if (level < 0) return;
    Level chosen = objects[index].levels[level];
    draws[slot] = Draw(chosen.index_count, 1, chosen.first_index, 0, index);
}
