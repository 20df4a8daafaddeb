#version 460
// Nested loops carry variables that swap and rotate, so their phis must be read all at once.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint a = IN(0), b = IN(1), c = IN(2), d = IN(3);
    for (uint i = 0u; i < (IN(4) & 3u) + 1u; i++) {
        for (uint j = 0u; j < (IN(5 + i) & 3u); j++) {
            uint t = a; a = b; b = t;
            for (uint k = 0u; k < j; k++) { t = b; b = c; c = d; d = t; }
        }
        uint t = a; a = d; d = t;
    }
    OUT(0) = a; OUT(1) = b; OUT(2) = c; OUT(3) = d;
}
