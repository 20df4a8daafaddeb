"""Depth-first order and dominance on any graph whose nodes are numbered from 0."""

from __future__ import annotations

from typing import Final, final

NO_NODE: Final = -1


def reverse_postorder(successors: list[list[int]], root: int) -> list[int]:
    """The nodes reachable from `root`. Where it is free to choose, a node's earlier successors come first."""
    remaining = [NO_NODE] * len(successors)
    remaining[root] = len(successors[root])
    order: list[int] = []
    stack = [root]
    while stack:
        node = stack[-1]
        left = remaining[node]
        if left == 0:
            order.append(stack.pop())
            continue
        remaining[node] = left - 1
        target = successors[node][left - 1]
        if remaining[target] == NO_NODE:
            remaining[target] = len(successors[target])
            stack.append(target)
    order.reverse()
    return order


@final
class DominatorTree:
    """Dominance by the iterative method of Cooper, Harvey and Kennedy, with constant-time queries.

    `order` is a reverse postorder of the reachable nodes. Other nodes dominate nothing and have no dominator.
    """

    def __init__(self, successors: list[list[int]], order: list[int]) -> None:
        self.order = order
        self.parent = _immediate_dominators(successors, order)
        # A node dominates the nodes whose place in a preorder walk lies in [its own, its own + its size).
        size = [0] * len(successors)
        for position in range(len(order) - 1, -1, -1):
            node = order[position]
            size[node] += 1
            if position:
                size[self.parent[node]] += size[node]
        place = [NO_NODE] * len(successors)
        next_free = [1] * len(successors)
        place[order[0]] = 0
        self.preorder = list(order)
        for position in range(1, len(order)):
            node = order[position]
            parent = self.parent[node]
            place[node] = next_free[parent]
            next_free[parent] += size[node]
            next_free[node] = place[node] + 1
            self.preorder[place[node]] = node
        self.place = place
        self.size = size

    def reaches(self, node: int) -> bool:
        return self.place[node] != NO_NODE

    def dominates(self, above: int, below: int) -> bool:
        return 0 <= self.place[below] - self.place[above] < self.size[above]


def _immediate_dominators(successors: list[list[int]], order: list[int]) -> list[int]:
    rank = [NO_NODE] * len(successors)
    for position in range(len(order)):
        rank[order[position]] = position
    # Latest predecessor first: the common dominator of a long ladder of breaks then climbs the tree only once.
    predecessors: list[list[int]] = [[] for _ in order]
    has_cycle = False
    for position in range(len(order) - 1, -1, -1):
        for target in successors[order[position]]:
            predecessors[rank[target]].append(position)
            has_cycle = has_cycle or rank[target] <= position
    above = [NO_NODE] * len(order)
    above[0] = 0
    changed = True
    while changed:
        changed = False
        for position in range(1, len(order)):
            common = NO_NODE
            for other in predecessors[position]:
                if above[other] == NO_NODE:
                    continue
                if common == NO_NODE:
                    common = other
                while common != other:
                    if common > other:
                        common = above[common]
                    else:
                        other = above[other]
            if above[position] != common:
                above[position] = common
                changed = has_cycle
    parent = [NO_NODE] * len(successors)
    for position in range(1, len(order)):
        parent[order[position]] = order[above[position]]
    return parent
