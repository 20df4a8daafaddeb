#version 460
// Copies between mediump and highp variables must not relax the highp arithmetic.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

mediump uint low_bits(highp uint v) { return v & 0xffu; }

void main() {
    highp uint wide = IN(0) * 0x10001u;
    mediump uint narrow = low_bits(wide);
    highp uint total = wide;
    for (uint i = 0u; i < 3u; i++) {
        if (((wide >> i) & 1u) != 0u) narrow = low_bits(total);
        highp uint widened = narrow;
        total = total * 65599u + widened;
    }
    mediump uint small = IN(1) & 0x7fu;
    mediump uint small_square = small * small;
    highp uint same = small;
    OUT(0) = total;
    OUT(1) = same * same * same * same + small_square;
}
