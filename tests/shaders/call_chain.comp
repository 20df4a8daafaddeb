#version 460
// Calls five deep, with callees shared by several callers and one that is never called.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint leaf(uint v) { return (v ^ (v >> 7)) * 0x9e3779b1u; }
uint unused(uint v) { SCRATCH(0) = v; return leaf(v); }
uint twig(uint v) { if ((v & 1u) != 0u) return leaf(v); return leaf(leaf(v)) + 1u; }
uint branch(uint a, uint b) { return a > b ? twig(a - b) : twig(b) ^ leaf(a); }

uint limb(uint v) {
    for (uint i = 0u; i < (v & 3u); i++) v = (branch(v, IN(i)) & ~3u) | (v & 3u);
    return v;
}
uint trunk(uint v) { return limb(v) + branch(twig(v), 0x80000000u); }

void main() {
    OUT(0) = trunk(IN(4));
    OUT(1) = branch(leaf(IN(5)), limb(IN(6)));
}
