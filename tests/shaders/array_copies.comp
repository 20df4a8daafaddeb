#version 460
// An array copy keeps its values after the source changes.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint[4] reversed(uint source[4]) {
    for (int i = 0; i < 2; i++) { uint t = source[i]; source[i] = source[3 - i]; source[3 - i] = t; }
    return source;
}

void main() {
    uint a[4] = uint[4](IN(0), IN(1), IN(2), IN(3));
    uint b[4] = a;
    a[IN(4) & 3u] = 1u;
    uint c[4] = reversed(a);
    if ((IN(5) & 1u) != 0u) a = b;
    b[0] = c[IN(6) & 3u];
    uvec4 rows[8] = table;
    rows[IN(7) & 7u].y = 0u;
    for (uint i = 0u; i < 4u; i++) OUT(i) = a[i] + 3u * b[i] + 5u * c[i] + rows[i].y + table[i].y;
}
