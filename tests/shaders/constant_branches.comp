#version 460
// Constants flow through phis and around back edges; some only look constant.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint stays = 1u, drifts = 1u, hash = IN(0);
    bool first = true;
    for (uint i = 0u; i < (IN(1) & 3u) + 1u; i++) {
        if (stays != 1u) stays = 2u;
        if (!first) drifts = 2u;
        if (stays == 1u) NOTE(hash, drifts); else break;
        if (false) continue;
        first = false;
    }
    uint same;
    if ((hash & 1u) != 0u) same = 4u; else same = 2u + 2u;
    if (same == 4u) { if (true) hash += 1u; else return; } else hash = 0u;
    OUT(0) = hash;
    OUT(1) = stays * 16u + drifts;
}
