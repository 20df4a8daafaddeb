#version 460
// Constants that compare equal or unordered keep their own bits through phis and selects.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    float zero = 0.0, minus_zero = uintBitsToFloat(0x80000000u), infinity = uintBitsToFloat(0x7f800000u);
    float v;
    switch (IN(0) & 3u) {
    case 0u: v = zero; break;
    case 1u: v = minus_zero; break;
    case 2u: v = infinity; break;
    default: v = SMALL(1) + 0.5;
    }
    OUT(0) = floatBitsToUint(v);
    OUT(1) = floatBitsToUint((IN(2) & 1u) != 0u ? zero : minus_zero);
    OUT(2) = uint(zero == minus_zero) + 2u * uint(minus_zero < zero) + (IN(3) << 2);
    float half_way = 2.5, negative = -2.5;
    OUT(3) = uint(int(roundEven(half_way) + 8.0 * floor(negative) + 64.0 * trunc(negative) + 512.0 * ceil(negative)));
    OUT(4) = uint(int(4.0 * mod(negative, 2.0) + 32.0 * fract(negative) + 256.0 * step(half_way, 2.5)));
}
