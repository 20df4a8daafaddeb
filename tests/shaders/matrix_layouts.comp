#version 460
// Row-major and column-major matrices in a buffer are reached whole, by column and by element.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Frames { mat2 first; mat2 second; };
layout(binding = 2, row_major) buffer Rows { Frames rows[64]; layout(column_major) mat2 columns[64]; };

void main() {
    mat2 m = mat2(SMALL(0), SMALL(1), SMALL(2), 9.0);
    rows[ID] = Frames(m, transpose(m));
    columns[ID] = rows[ID].first;
    rows[ID].second[IN(3) & 1u] = vec2(20.0, 21.0);
    Frames copy = rows[ID];
    rows[ID].first[1][0] = 30.0;
    OUT(0) = uint(int(copy.first[1][0] + 64.0 * copy.second[0][1]));
    OUT(1) = uint(int(columns[ID][0].y + 64.0 * rows[ID].first[IN(4) & 1u].x));
}
