#version 460
// A store is overwritten later in its block, but another invocation reads it in between.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Letter { uint sender; uvec2 body; };
shared Letter boxes[32];
shared uint notice;

void main() {
    boxes[LOCAL] = Letter(LOCAL, uvec2(IN(0), IN(1)));
    if (LOCAL == 3u) notice = IN(2);
    barrier();
    Letter received = boxes[(LOCAL + 5u) & 31u];
    uint first = notice;
    barrier();
    boxes[LOCAL] = Letter(0u, uvec2(first));
    if (LOCAL == 9u) notice = received.body.y;
    barrier();
    boxes[31u - LOCAL].sender = received.body.x;
    barrier();
    OUT(0) = boxes[LOCAL].sender;
    OUT(1) = first ^ notice;
    OUT(2) = received.sender;
}
