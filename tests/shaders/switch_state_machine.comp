#version 460
// An interpreter whose switch breaks, continues and ends the loop around it.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
    uint stack[4] = uint[4](IN(0), IN(1), 3u, 4u);
    uint top = 1u, pc = 0u, fuel = 24u;
    bool running = true;
    while (running && fuel-- > 0u) {
        uint word = IN(pc++);
        switch (word & 7u) {
        case 0u: if (top < 3u) stack[++top] = word; continue;
        case 1u: if (top == 0u) break; stack[top - 1u] += stack[top]; top--; break;
        case 2u: switch ((word >> 3) & 3u) { case 0u: running = false; break; case 1u: continue; default: pc += 2u; } break;
        case 3u: if ((stack[top] & 1u) != 0u) pc = word >> 28; break;
        case 4u: stack[0] = stack[top] * 3u;
        default: stack[top] ^= word;
        }
        stack[3] += pc;
    }
    for (uint i = 0u; i < 4u; i++) OUT(i) = stack[i];
    OUT(4) = top + 4u * pc + 1024u * fuel;
}
