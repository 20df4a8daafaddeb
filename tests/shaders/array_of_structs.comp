#version 460
// Constant and dynamic indices reach the same array of structs.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Particle { uvec2 position; uint mass; uint trail[2]; };

void main() {
    Particle p[3];
    for (uint i = 0u; i < 3u; i++) p[i] = Particle(uvec2(IN(i), i), IN(i + 3u), uint[2](i, 7u));
    uint chosen = IN(6) % 3u;
    p[1].mass = 11u;
    p[chosen].mass += 100u;
    OUT(0) = p[1].mass;
    p[2].trail[IN(7) & 1u] = p[chosen].position.x;
    p[0] = p[(chosen + 1u) % 3u];
    p[chosen].position.y = p[0].trail[1];
    for (uint i = 0u; i < 3u; i++) OUT(i + 1u) = p[i].position.x + 3u * p[i].position.y + 5u * p[i].mass + p[i].trail[0];
}
