#version 460
// Booleans are carried round loops and simplified against constants.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    bool yes = true, no = false, parity = false, seen = false, every = true;
    bvec3 recent = bvec3(false);
    uint hash = 0u;
    for (uint i = 0u; i < 8u; i++) {
        bool bit = (IN(i) & 16u) != 0u;
        parity = parity != bit;
        seen = seen || (bit && recent.x);
        every = every && (bit || !recent.y);
        recent = bvec3(bit, recent.xy);
        NOTE(hash, (bit == no) ? (parity ? yes : no) : (seen ? no : yes));
        if (!(!parity) == yes && all(not(recent.yz))) NOTE(hash, (bit ^^ yes) || no);
    }
    OUT(0) = hash;
    OUT(1) = uint(parity) + 2u * uint(seen) + 4u * uint(every) + 8u * uint(recent == bvec3(yes, no, yes));
}
