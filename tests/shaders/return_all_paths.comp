#version 460
// Every arm returns, which leaves merge blocks and continue targets unreachable.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint both_arms(uint v) {
    if (v % 3u == 0u) return v / 3u; else return v * 2u + 1u;
}

uint all_cases(uint v) {
    switch (v & 3u) {
    case 0u: return both_arms(v >> 2);
    case 1u: return 17u;
    default: if (v > 0x80000000u) return ~v; else return both_arms(v);
    }
}

uint first_trip(uint v) {
    for (uint i = v & 7u; ; i++) return all_cases(v + i);
}

uint only_by_return(uint v) {
    while (true) {
        v = (v >> 1) & 0xffffu;
        if (v < 50u) return v;
    }
}

void main() {
    OUT(0) = all_cases(IN(0));
    OUT(1) = first_trip(IN(1));
    OUT(2) = only_by_return(IN(2)) + both_arms(only_by_return(IN(3)));
}
