#version 460
// Compensated sums vanish if `precise` arithmetic is reassociated, factored or fused.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

float noisy(uint k) { return uintBitsToFloat((IN(k) & 0x83ffffffu) | 0x40000000u); }

void main() {
    precise float sum = 0.0, error = 0.0;
    for (uint i = 0u; i < 8u; i++) {
        precise float term = noisy(i) - error;
        precise float next = sum + term;
        error = (next - sum) - term;
        sum = next;
    }
    float x = noisy(8u), y = noisy(9u), z = noisy(10u);
    precise float rounded = (x + 12582912.0) - 12582912.0;
    precise float scaled = (x * 0.1) * 10.0;
    precise float spread = x * y + x * z;
    precise float shifted = (y + 0.1) + 0.2;
    OUT(0) = floatBitsToUint(sum); OUT(1) = floatBitsToUint(error + 1.0); OUT(2) = uint(int(rounded * 64.0));
    OUT(3) = floatBitsToUint(scaled); OUT(4) = floatBitsToUint(spread); OUT(5) = floatBitsToUint(shifted);
}
