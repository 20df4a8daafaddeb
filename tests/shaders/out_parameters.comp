#version 460
// Out parameters land in array elements, members and swizzles, on every path.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Range { uint low, high; };

bool bounds(uint first, out Range range, out uvec2 ends) {
    range = Range(IN(first), IN(first));
    ends = uvec2(first);
    if (range.low % 4u == 0u) return false;
    for (uint i = first; i < first + 3u; i++) {
        if (IN(i) < range.low) { range.low = IN(i); ends.x = i; }
        if (IN(i) > range.high) { range.high = IN(i); ends.y = i; }
    }
    return true;
}

void main() {
    Range ranges[2] = Range[2](Range(1u, 2u), Range(3u, 4u));
    uvec4 ends = uvec4(50u, 51u, 52u, 53u);
    uint slot = IN(9) & 1u;
    if (bounds(0u, ranges[slot], ends.wy)) bounds(4u, ranges[1], ends.yx);
    OUT(0) = ranges[0].low ^ ranges[1].high;
    OUT(1) = ranges[1].low - ranges[0].high;
    OUT(2) = ends.x + ends.y * 64u + ends.z * 4096u + ends.w * 262144u;
}
