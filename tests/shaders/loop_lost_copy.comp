#version 460
// The value from the trip before the last is used after the loop.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint x = IN(0) & 255u, previous, older = 0u;
    previous = 1u;
    do {
        older = previous;
        previous = x;
        x += (IN(x) & 63u) + 1u;
    } while (x < 300u);
    uint f0 = 0u, f1 = IN(1);
    for (uint n = IN(2) & 7u; n != 0u; n--) { uint next = f0 + f1; f0 = f1; f1 = next; }
    OUT(0) = older; OUT(1) = previous; OUT(2) = x; OUT(3) = f0;
}
