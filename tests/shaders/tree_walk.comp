#version 460
// Walks an implicit tree with an explicit stack held in a struct.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Stack { uint items[6]; uint size; };
void push(inout Stack stack, uint node) { if (stack.size == 6u) return; stack.items[stack.size++] = node; }

bool pop(inout Stack stack, out uint node) {
    node = 0u;
    if (stack.size == 0u) return false;
    node = stack.items[--stack.size];
    return true;
}

void main() {
    Stack stack = Stack(uint[6](1u, 0u, 0u, 0u, 0u, 0u), 1u);
    uint node, hash = IN(0);
    while (pop(stack, node)) {
        NOTE(hash, node);
        if (node >= 8u) continue;
        if ((IN(node) & 3u) != 0u) push(stack, node * 2u);
        if ((IN(node) & 12u) != 0u) push(stack, node * 2u + 1u);
    }
    OUT(0) = hash;
}
