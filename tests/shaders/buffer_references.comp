#version 460
// Pointers are chosen by branches, carried round loops and may point at the same word.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
#define PUSH_EXTRA Word source; Word heap;
#include "common.glsl"

void add(Word to, Word from) { to.value += from.value; to.value ^= from.value >> 1; }

void main() {
    Word mine = heap + ID * 16u;
    Word a = mine + (IN(0) & 1u), b = mine + (IN(1) & 1u);
    a.value = source[ID].value;
    b.value = 7u;
    OUT(0) = a.value;
    Word cursor = (IN(2) & 1u) != 0u ? a : mine + 4;
    for (uint i = 0u; i < (IN(3) & 3u) + 1u; i++) {
        add(cursor, b);
        cursor = cursor + 1;
    }
    OUT(1) = b.value;
    OUT(2) = uint(uint64_t(cursor) - uint64_t(mine));
}
