"""Dominance against its definition, on seeded graphs with irreducible loops and unreachable nodes."""

import random

import pytest

from wavec.analysis.graph import NO_NODE, DominatorTree, reverse_postorder


def reachable(successors, without=None):
    found, pending = set(), [0]
    while pending:
        node = pending.pop()
        if node != without and node not in found:
            found.add(node)
            pending += successors[node]
    return found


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
