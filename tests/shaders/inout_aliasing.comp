#version 460
// Arguments are copied in and out, so a parameter never aliases the global it came from.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

uint shared_total;
uvec2 pair;
void bump(inout uint v) { v += 10u; shared_total += 1000u; SCRATCH(0) += shared_total; v *= 3u; }
void split(uint whole, out uint low, out uint high) { low = whole & 0xffffu; high = whole >> 16; low += whole & 1u; }
void exchange(inout uint a, inout uint b) { a ^= b; b ^= a; a ^= b; }

void main() {
    shared_total = IN(0);
    uint mine = shared_total;
    bump(mine);
    OUT(0) = mine + shared_total;
    bump(shared_total);
    OUT(1) = shared_total;
    pair = uvec2(IN(1), IN(2));
    split(pair.x, pair.y, pair.x);
    uint cells[2] = uint[2](IN(3), IN(4));
    uint i = IN(5) & 1u;
    exchange(cells[i], cells[IN(6) & 1u]);
    exchange(mine, mine);
    exchange(pair.x, cells[1]);
    OUT(2) = cells[0]; OUT(3) = cells[1]; OUT(4) = pair.x + 3u * pair.y; OUT(5) = mine;
}
