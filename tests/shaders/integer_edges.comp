#version 460
// Constants at the edges of 32-bit arithmetic, hidden from glslang's folder in variables.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    int lowest = -2147483647 - 1, highest = 2147483647, minus_seven = -7, two = 2;
    uint top = 0xffffffffu, half_way = 0x80000000u, shift = 31u, v = IN(0);
    OUT(0) = uint(highest + 1) + v;
    OUT(1) = uint(-lowest) ^ uint(lowest - 1);
    OUT(2) = uint(minus_seven / two) * 16u + uint(lowest / two) + uint(highest / minus_seven);
    OUT(3) = top * top + half_way * 2u + top / 2u + top % 10u;
    OUT(4) = uint(lowest >> shift) ^ (half_way >> shift) ^ (top << shift);
    OUT(5) = uint(lowest < highest) + 2u * uint(half_way < 5u) + 4u * uint(int(top) < 0) + 8u * uint(top >= half_way);
    OUT(6) = uint(abs(minus_seven) + sign(lowest) + min(lowest, two) + clamp(highest, minus_seven, two));
    OUT(7) = uint(findMSB(minus_seven) + 64 * findMSB(top) + 4096 * findLSB(half_way) + findLSB(top + 1u));
    OUT(8) = bitfieldReverse(shift) + uint(bitCount(lowest)) + bitfieldInsert(top, 2u, 4, 8);
    OUT(9) = uint(bitfieldExtract(lowest, 28, 4)) ^ bitfieldExtract(top, 0, 32) ^ bitfieldExtract(top, 5, 0);
    OUT(10) = uint(float(half_way)) + uint(int(float(minus_seven) * 0.5));
    OUT(11) = max(half_way, shift) + min(top, shift) + uint(max(int(top), two));
}
