#version 460
// Builds and walks a list whose node type refers to itself.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; };
#define PUSH_EXTRA uint64_t source; uint64_t heap;
#include "common.glsl"

Node find(Node node, uint remainder) {
    for (; uint64_t(node) != 0ul; node = node.next) if (node.value % 3u == remainder) return node;
    return node;
}

void main() {
    Node head = Node(0ul);
    for (uint i = 0u; i < 4u; i++) {
        Node node = Node(heap + ID * 64u + i * 16u);
        node.next = head;
        node.value = IN(i);
        head = node;
    }
    Node found = find(head, IN(5) % 3u);
    if (uint64_t(found) != 0ul) found.value += 1000u;
    // Addresses differ from run to run, so none may stay in the buffer.
    for (uint i = 0u; i < 4u; i++) {
        Node next = head.next;
        OUT(i) = head.value;
        head.next = Node(0ul);
        head = next;
    }
}
