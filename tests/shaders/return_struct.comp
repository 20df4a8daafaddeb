#version 460
// Structs and arrays come back through early returns, so whole composites meet in phis.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Hit { bool found; uvec2 at; uint path[3]; };

Hit trace(uint key) {
    Hit hit = Hit(false, uvec2(9u), uint[3](1u, 2u, 3u));
    for (uint y = 0u; y < 3u; y++) {
        hit.path[y] = IN(y) ^ key;
        for (uint x = 0u; x < 3u; x++) {
            if ((IN(y * 3u + x) + key) % 9u == 0u) return Hit(true, uvec2(x, y), hit.path);
        }
        if (hit.path[y] % 5u == 0u) return hit;
    }
    hit.at.y = key;
    return hit;
}

void main() {
    Hit a = trace(IN(10)), b = trace(IN(11));
    Hit best = a.found ? a : b;
    OUT(0) = best.at.x + 16u * best.at.y;
    OUT(1) = best.path[IN(12) % 3u];
    OUT(2) = uint(a == b) + 2u * uint(b.found) + 4u * trace(salt).path[2];
}
