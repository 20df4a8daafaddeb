#version 460
// Only some components are used, but dot, cross and any read the others.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    vec4 a = vec4(SMALL(0), SMALL(1), SMALL(2), SMALL(3)), b = vec4(SMALL(4), 2.0, SMALL(5), 0.0);
    vec4 running = a;
    for (uint i = 0u; i < 3u; i++) running = running.yzwx + b;
    a.y = 3.0;
    OUT(0) = uint(int(running.x));
    OUT(1) = uint(int(cross(a.xyz, b.xyz).x));
    OUT(2) = uint(int(dot(a, b) + dot(a, vec4(0.0, 0.0, 1.0, 0.0))));
    OUT(3) = uint(any(greaterThan(a, b * 2.0))) + 2u * uint(all(notEqual(a.xz, b.xz)));
    OUT(4) = uint(int(reflect(a.xy, vec2(0.0, 1.0)).y + clamp(a, -2.0, 2.0).w));
}
