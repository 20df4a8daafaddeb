#version 460
// Half, single and double constants round in their own widths.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "common.glsl"

void main() {
    float16_t big_half = 2048.0hf, one_half = 1.0hf;
    float big = 16777216.0, one = 1.0, tenth = 0.1;
    double wide = 16777216.0lf;
    precise float16_t half_sum = (big_half + one_half) + one_half;
    precise float sum = (big + one) + one;
    precise double wide_sum = (wide + 1.0lf) + double(tenth);
    OUT(0) = uint(half_sum);
    OUT(1) = uint(sum);
    OUT(2) = unpackDouble2x32(wide_sum).x;
    OUT(3) = unpackDouble2x32(wide_sum).y;
    double total = 0.0lf;
    for (uint i = 0u; i < 4u; i++) total += double(IN(i)) * (i == 2u ? -0.5lf : 2.0lf);
    OUT(4) = uint(int64_t(total));
    OUT(5) = uint(int(float16_t(SMALL(4)) * 4.0hf + one_half));
}
