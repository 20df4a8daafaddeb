#version 460
// modf and frexp write through their second argument.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    float whole = 99.0;
    int exponents[2] = int[2](50, 60);
    vec2 wholes = vec2(7.0);
    uint hash = 0u;
    for (uint i = 0u; i < 3u; i++) {
        float v = float((IN(i) & 1023u) + 1u) * 0.125;
        NOTE(hash, whole);
        if ((IN(i) & 1024u) != 0u) NOTE(hash, modf(v, whole) * 8.0);
        frexp(v * 8.0, exponents[i & 1u]);
        modf(vec2(v, v * 2.0), wholes);
    }
    OUT(0) = hash;
    OUT(1) = uint(exponents[0] + 64 * exponents[1]);
    OUT(2) = uint(wholes.x + wholes.y + whole);
}
