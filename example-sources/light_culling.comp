#version 460
// Lists, for each 16 x 16 tile of the screen, the lights that reach its range of depths.
layout(local_size_x = 16, local_size_y = 16) in;
const uint CAPACITY = 127, THREADS = 256;

struct Tile { uint count; uint lights[CAPACITY]; };
layout(binding = 0) uniform sampler2D linear_depth;
layout(binding = 1) readonly buffer Lights { vec4 spheres[]; };
layout(binding = 2) writeonly buffer Tiles { Tile tiles[]; };
layout(push_constant) uniform View { vec2 half_extent; };

shared uint nearest, farthest, found, list[CAPACITY];

vec2 slope(uvec2 corner) {
    return (2.0 * vec2(corner) / vec2(gl_NumWorkGroups.xy) - 1.0) * half_extent;
}

bool touches(vec4 sphere, vec3 planes[4]) {
    if (sphere.z + sphere.w < uintBitsToFloat(nearest) || sphere.z - sphere.w > uintBitsToFloat(farthest)) return false;
    for (int i = 0; i < 4; i++) {
        if (dot(normalize(planes[i]), sphere.xyz) < -sphere.w) return false;
    }
    return true;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread == 0) {
        nearest = ~0u;
        farthest = found = 0;
    }
    barrier();
    uint depth = floatBitsToUint(texelFetch(linear_depth, ivec2(gl_GlobalInvocationID.xy), 0).r);
    atomicMin(nearest, depth);
    atomicMax(farthest, depth);
    barrier();

    vec2 low = slope(gl_WorkGroupID.xy), high = slope(gl_WorkGroupID.xy + 1);
    vec3 planes[4] = {vec3(1, 0, -low.x), vec3(-1, 0, high.x), vec3(0, 1, -low.y), vec3(0, -1, high.y)};
    for (uint light = thread; light < spheres.length(); light += THREADS) {
        if (!touches(spheres[light], planes)) continue;
        uint slot = atomicAdd(found, 1);
        if (slot >= CAPACITY) break;
        list[slot] = light;
    }
    barrier();

    uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x, count = min(found, CAPACITY);
    if (thread == 0) tiles[tile].count = count;
    if (thread < count) tiles[tile].lights[thread] = list[thread];
}
