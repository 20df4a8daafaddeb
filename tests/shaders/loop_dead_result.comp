#version 460
// Some values of a loop are dead, while its branches still decide live ones.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint dead = 1u, count = 0u, steers = IN(0);
    for (uint i = 0u; i < 9u; i++) {
        dead = dead * 3u + IN(i);
        steers = steers * 5u + 1u;
        if ((steers & 0x300u) == 0u) break;
        if ((dead & 1u) != 0u) dead++;
        if ((steers & 0x10u) != 0u) continue;
        count++;
    }
    for (uint i = 0u; i < (IN(1) & 7u); i++) dead += i;
    uint flag = 0u;
    for (uint i = 0u; i < 4u; i++) if (IN(i) % 5u == 0u) { flag = 1u; break; }
    OUT(0) = count + 16u * flag + (IN(2) << 5);
}
