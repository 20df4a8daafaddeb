#version 460
// Two blocks of different types name one binding.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(binding = 2) coherent buffer Quads { uvec4 quads[256]; };
layout(binding = 2) coherent buffer Words { uint words[1024]; };

void main() {
    uint base = ID * 4u;
    quads[base] = uvec4(IN(0), IN(1), IN(2), IN(3));
    memoryBarrierBuffer();
    uint before = words[base * 4u + 1u];
    words[base * 4u + (IN(4) & 3u)] = 5u;
    memoryBarrierBuffer();
    OUT(0) = before; OUT(1) = quads[base].y;
    quads[base].y += 9u;
    memoryBarrierBuffer();
    OUT(2) = words[base * 4u + 1u];
}
