#version 460
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
struct Case { uint a, b, c; int results[12]; };
layout(binding = 0) buffer Cases { Case cases[]; };

void main() {
    uint id = gl_GlobalInvocationID.x, scramble = 0x9E3779B9u * (id + 1);
    uint a = cases[id].a ^ scramble, b = cases[id].b - scramble * scramble, near_top = 0xFFFFFFFFu - (a & 0x1FFFFu);
    int near_end = int(near_top >> 1) ^ int(b) >> 31;
    cases[id].results = int[](
        dotPacked4x8EXT(int(a), int(b)),
        int(dotPacked4x8EXT(a, b)),
        dotPacked4x8EXT(int(a), b),
        dotPacked4x8AccSatEXT(int(a), int(b), near_end),
        int(dotPacked4x8AccSatEXT(a, b, near_top)),
        dotPacked4x8AccSatEXT(int(a), b, near_end),
        dotEXT(unpack8(int(a)), unpack8(int(b))),
        dotEXT(unpack8(int(a)).xyz, unpack8(b).xyz),
        int(dotEXT(unpack16(a), unpack16(b))),
        dotEXT(ivec2(a, b), ivec2(cases[id].c, a)),
        dotAccSatEXT(unpack16(int(a)), unpack16(int(b)), near_end),
        int(dotAccSatEXT(unpack8(a), unpack8(b), near_top))
    );
}
