#version 460
// Whole and partial stores alternate in one block; none that is read may be dropped.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Box { uvec4 corner; uint tags[2]; };

void main() {
    uvec4 v = uvec4(IN(0), IN(1), IN(2), IN(3));
    v.y = 5u;
    uvec4 snapshot = v;
    v[IN(4) & 3u] = 77u;
    OUT(0) = v.y;
    v = snapshot.wzyx;
    v.x += snapshot.y;
    Box box = Box(v, uint[2](1u, 2u));
    OUT(1) = box.tags[IN(5) & 1u];
    box = Box(snapshot, uint[2](3u, 4u));
    box.corner.z = box.tags[1];
    box.tags[0] = 8u;
    Box copy = box;
    box.tags[0] = 9u;
    OUT(2) = copy.corner.z + copy.tags[0] * 16u + box.tags[0] * 256u + copy.corner.w;
    OUT(3) = v.x ^ v.z;
}
