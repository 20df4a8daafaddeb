#version 460
// Matrices are built, indexed, changed by column and element, and multiplied in a loop.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    mat3 m = mat3(SMALL(0), 1.0, 0.0, SMALL(1), -1.0, 2.0, 0.0, SMALL(2), 1.0);
    mat3 product = mat3(1.0);
    for (uint i = 0u; i < (IN(3) & 3u); i++) {
        product = product * m;
        m[i].y = SMALL(4u + i);
        if (m[1][1] > 0.0) m = transpose(m);
    }
    product[IN(7) % 3u] = m[2].zxy;
    mat2x3 outer = outerProduct(product[0], vec2(2.0, SMALL(8)));
    vec3 left = vec3(1.0, 2.0, 3.0) * product, right = product * vec3(0.0, 1.0, 0.0);
    vec2 narrow = left * outer * 0.0 + matrixCompMult(mat2(m), mat2(2.0))[1];
    for (int i = 0; i < 3; i++) OUT(i) = uint(int(left[i] + 2.0 * right[i] + outer[1][i]));
    OUT(3) = uint(int(narrow.x + 64.0 * narrow.y));
}
