"""Dominance against its definition, on seeded graphs with irreducible loops and unreachable nodes."""

import random

import pytest

from wavec.analysis.dominators import Dominators
from wavec.analysis.graph import NO_NODE, DominatorTree, reverse_postorder
from wavec.ir.core import Function
from wavec.ir.module import Module
from wavec.spirv import op


def reachable(successors, without=None):
    found, pending = set(), [0]
    while pending:
        node = pending.pop()
        if node != without and node not in found:
            found.add(node)
            pending += successors[node]
    return found


def function_of(successors):
    module = Module()
    function = Function(module.allocate(op.Function))
    function.blocks = [module.new_block(function) for _ in successors]
    for block, targets in zip(function.blocks, successors, strict=True):
        labels = [function.blocks[target].label for target in targets]
        block.append(
            module.new(op.Switch, None, [function.definition, *labels]) if labels else module.allocate(op.Return)
        )
    return function


@pytest.mark.parametrize("size", [2, 6, 60])
def test_blocks_get_the_same_tree_by_the_quick_way(size):
    rng = random.Random(size)
    for _ in range(100):
        near = [range(max(1, node - rng.choice([-1, -1, -1, 3])), node + 4) for node in range(size)]
        successors = [[target for target in rng.choices(each, k=rng.randint(1, 3)) if target < size] for each in near]
        tree, function = DominatorTree(successors, reverse_postorder(successors, 0)), function_of(successors)
        dominators = Dominators(function)
        for node, block in enumerate(function.blocks):
            assert getattr(dominators.parent(block), "index", NO_NODE) == tree.parent[node]
            other = rng.randrange(size)
            assert dominators.dominates(function.blocks[other], block) == tree.dominates(other, node)


@pytest.mark.parametrize("size", [1, 2, 5, 12, 30])
def test_a_node_dominates_what_cannot_be_reached_without_it(size):
    rng = random.Random(size)
    for _ in range(100):
        successors = [rng.choices(range(size), k=rng.choice([0, 1, 2, 2, 3])) for _ in range(size)]
        order = reverse_postorder(successors, 0)
        live = reachable(successors)
        assert sorted(order) == sorted(live)
        tree = DominatorTree(successors, order)
        below = [live - reachable(successors, node) for node in range(size)]
        for node in range(size):
            assert {other for other in range(size) if tree.dominates(node, other)} == below[node]
            above = [other for other in live if other != node and node in below[other]]
            assert tree.parent[node] == min(above, key=lambda other: len(below[other]), default=NO_NODE)
