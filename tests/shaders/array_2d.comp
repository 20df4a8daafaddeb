#version 460
// A two-dimensional array is written by rows, by elements and transposed in place.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint grid[3][3];
    for (int y = 0; y < 3; y++) grid[y] = uint[3](IN(y), IN(y + 3), uint(y));
    grid[1][IN(6) % 3u] = 42u;
    grid[IN(7) % 3u][2] += grid[1][1];
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < y; x++) { uint t = grid[y][x]; grid[y][x] = grid[x][y]; grid[x][y] = t; }
    }
    grid[0] = grid[IN(8) % 3u];
    for (int i = 0; i < 9; i++) OUT(i) = grid[i / 3][i % 3];
}
