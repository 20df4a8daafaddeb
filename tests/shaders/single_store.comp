#version 460
// Variables stored once, where the store does not dominate every load or the source changes later.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint late, guarded, hash = 0u;
    for (uint i = 0u; i < 4u; i++) {
        if (i > 0u) NOTE(hash, late);
        late = IN(i) + hash;
    }
    bool ready = (IN(4) & 1u) != 0u;
    if (ready) guarded = IN(5);
    NOTE(hash, 3u);
    if (ready) NOTE(hash, guarded);
    SCRATCH(0) = hash;
    uint copied = SCRATCH(0);
    SCRATCH(0) = 0u;
    uint pair[2] = uint[2](copied, late);
    pair[IN(6) & 1u]++;
    OUT(0) = copied; OUT(1) = pair[0]; OUT(2) = pair[1];
}
