#version 460
// Chains of shuffles, inserts and extracts, some with dynamic components.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uvec4 a = uvec4(IN(0), IN(1), IN(2), IN(3)), b = a.wzyx + uvec4(1u, 2u, 3u, 4u);
    a.zx = b.xy;
    b.yzw = a.xxz.zyx;
    uvec4 c = uvec4(a.zw, b.xy).ywxz;
    for (uint i = 0u; i < (IN(4) & 3u); i++) {
        c = c.yzwx;
        c.xw = c.wx;
        c[i] += a[3u - i];
    }
    uvec3 d = uvec3(c.x, c.y, a.z);
    uvec4 rebuilt = uvec4(c.x, c.y, c.w, c.z);
    uvec4 chosen = mix(a, b, bvec4(true, false, d.x > d.y, false));
    for (int i = 0; i < 4; i++) OUT(i) = rebuilt[i] + 3u * chosen[i];
    OUT(4) = uvec4(d, 7u).wzyx.y + uvec4(9u, d).z;
}
