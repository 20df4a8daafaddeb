#version 460
// Switches with one target, empty cases and nothing but a default.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint v = IN(0), r = IN(1);
    switch (v) { default: r += 1u; }
    switch (v & 3u) { case 0u: case 1u: default: break; }
    switch (v & 7u) { case 1u: break; case 2u: r = 5u; break; case 3u: break; }
    switch (r++ & 1u) { case 0u: default: if ((v & 8u) != 0u) break; r *= 3u; }
    switch (0) { default: if ((v & 16u) != 0u) { if ((v & 32u) != 0u) break; r ^= 0x55u; } r += v; }
    OUT(0) = r;
}
