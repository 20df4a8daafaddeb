#version 460
// 8- and 16-bit values wrap, and widen by their own signedness.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "common.glsl"

void main() {
    uint8_t byte_top = uint8_t(250);
    int8_t small = int8_t(-128);
    uint16_t word_top = 65535us;
    int16_t negative = -3s;
    OUT(0) = uint(byte_top + uint8_t(10)) + 256u * uint(uint8_t(small)) + uint(int(small - int8_t(1))) * 65536u;
    OUT(1) = uint(word_top * word_top) + uint(int(negative >> 1s)) + uint(word_top >> 15us);
    OUT(2) = uint(int(int16_t(word_top))) ^ uint(uint16_t(negative)) ^ uint(int(negative / 2s));
    OUT(3) = uint(small < int8_t(1)) + 2u * uint(uint8_t(small) < uint8_t(1)) + 4u * uint(~byte_top);
    u8vec4 bytes = unpack8(IN(0));
    int16_t sum = 0s;
    for (uint8_t i = uint8_t(254); i != uint8_t(2); i++) {
        bytes[uint(i) & 3u] += byte_top;
        sum = sum * 31s + int16_t(int8_t(bytes.x)) + negative;
    }
    OUT(4) = pack32(bytes);
    OUT(5) = uint(int(sum));
    OUT(6) = uint(uint16_t(IN(1))) + uint(int(int8_t(IN(2))));
}
