#version 460
// Inner loops only read what the outer loop changes, so an inner phi first sees only itself.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint outer = IN(0), never = IN(1), rarely = 5u, sum = 0u;
    for (uint i = 0u; i < 3u; i++) {
        for (uint j = 0u; j < (IN(i) & 3u); j++) {
            for (uint k = 0u; k < 2u; k++) {
                NOTE(sum, outer + never + rarely);
                if ((sum & 7u) == 0u) { never = never; continue; }
                if ((sum & 56u) == 0u) outer = outer + 0u;
            }
            if ((sum & 3u) == 1u) rarely = outer;
        }
        outer = outer * 7u + i;
    }
    OUT(0) = sum; OUT(1) = outer; OUT(2) = never; OUT(3) = rarely;
}
