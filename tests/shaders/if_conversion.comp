#version 460
// Diamonds and triangles over several types, with arms that must not be speculated.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Pair { uint a; ivec2 b; };

void main() {
    uint v = IN(0), divisor = IN(1) & 3u, quotient = 9u;
    if (divisor != 0u) quotient = v / divisor;
    uvec3 vector;
    bool flag;
    Pair pair = Pair(1u, ivec2(2, 3));
    if ((v & 1u) != 0u) { vector = uvec3(v, 1u, 2u); flag = v > 99u; } else { vector = uvec3(3u, v, 4u); flag = false; }
    if ((v & 2u) != 0u) pair = Pair(v, ivec2(vector.xy));
    uint nested = (v & 4u) != 0u ? ((v & 8u) != 0u ? 1u : quotient) : (flag ? vector.y : 4u);
    uint before = 0u;
    if ((v & 16u) != 0u) before = atomicAdd(SCRATCH(0), 5u) + 1u;
    if ((v & 32u) != 0u) { } else SCRATCH(1) = v;
    OUT(0) = quotient; OUT(1) = vector.x + vector.y * 3u + vector.z; OUT(2) = nested;
    OUT(3) = pair.a + uint(pair.b.y); OUT(4) = before + SCRATCH(0);
}
