#version 460
// An array sized by a specialization constant cannot be split at its default length.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 0) const uint COUNT = 1u;
uint history[COUNT + 1u];

void main() {
    uint window[COUNT];
    for (uint i = 0u; i < COUNT; i++) window[i] = IN(i);
    for (int i = 0; i < history.length(); i++) history[i] = uint(i);
    window[0] += 5u;
    history[1] = window[COUNT - 1u];
    OUT(0) = window[IN(8) % COUNT] + history[IN(9) % (COUNT + 1u)];
    OUT(1) = uint(window.length());
}
