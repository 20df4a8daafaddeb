#version 460
// Nested structs with constant indices only, copied whole and in part across branches.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Leaf { uint value; bvec2 marks; };
struct Node { Leaf leaves[2]; ivec3 extent; };
struct Tree { Node left, right; uint depth; };
Node make(uint v) { return Node(Leaf[2](Leaf(v, bvec2(true, false)), Leaf(~v, bvec2(v > 9u))), ivec3(v, 1, -2)); }

void main() {
    Tree tree = Tree(make(IN(0)), make(IN(1)), 0u);
    Tree saved = tree;
    for (uint i = 0u; i < (IN(2) & 3u); i++) {
        Node old = tree.left;
        tree.left = tree.right;
        tree.right.leaves[0] = old.leaves[1];
        tree.right.extent.zx = old.extent.xy;
        if (tree.left.leaves[0].marks.y) tree.depth += old.leaves[0].value; else saved.right = old;
    }
    if ((IN(3) & 1u) != 0u) tree.left.leaves = saved.right.leaves;
    OUT(0) = tree.left.leaves[0].value; OUT(1) = tree.right.leaves[0].value; OUT(2) = tree.depth;
    OUT(3) = uint(tree.right.extent.z + 3 * tree.left.extent.x + saved.right.extent.x);
}
