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
    """Dominance by the method of Lengauer and Tarjan, with constant-time queries.

    `order` is a reverse postorder of the reachable nodes. Other nodes dominate nothing and have no dominator.
    """

    def __init__(self, successors: list[list[int]], order: list[int]) -> None:
        self.order = order
        self.parent = _immediate_dominators(successors, order[0])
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


def _immediate_dominators(successors: list[list[int]], root: int) -> list[int]:
    """The simpler iterative method is quadratic on a loop with many breaks. Here nodes go by their preorder number."""
    number = [NO_NODE] * len(successors)
    nodes: list[int] = []
    parent: list[int] = []
    sources: list[list[int]] = []
    pending = [NO_NODE, root]  # Edges, as the number of the source and then the target.
    while pending:
        node = pending.pop()
        source = pending.pop()
        if number[node] != NO_NODE:
            sources[number[node]].append(source)
            continue
        number[node] = len(nodes)
        for target in successors[node]:
            pending.append(len(nodes))
            pending.append(target)
        nodes.append(node)
        parent.append(source)
        sources.append([source])
    count = len(nodes)
    forest = _Forest(parent)
    semi = forest.semi
    above = [0] * count
    first_waiting = [NO_NODE] * count  # For each node, a linked list of those that it semidominates.
    next_waiting = [NO_NODE] * count
    for node in range(count - 1, -1, -1):
        waiting = first_waiting[node]
        while waiting != NO_NODE:
            lowest = forest.lowest(waiting, node)
            above[waiting] = lowest if semi[lowest] < node else node
            waiting = next_waiting[waiting]
        if node:
            best = node
            for source in sources[node]:
                best = min(best, source if source <= node else semi[forest.lowest(source, node)])
            semi[node] = best
            next_waiting[node] = first_waiting[best]
            first_waiting[best] = node
    result = [NO_NODE] * len(successors)
    for node in range(1, count):
        if above[node] != semi[node]:
            above[node] = above[above[node]]
        result[nodes[node]] = nodes[above[node]]
    return result


@final
class _Forest:
    """The depth-first tree, with its paths compressed as they are searched."""

    def __init__(self, parent: list[int]) -> None:
        self.ancestor = parent
        self.semi = [0] * len(parent)
        self.label = list(range(len(parent)))

    def lowest(self, node: int, limit: int) -> int:
        """The node with the least semidominator among `node` and its ancestors numbered above `limit`."""
        ancestor, label = self.ancestor, self.label
        if ancestor[node] > limit:
            path: list[int] = []
            top = node
            while ancestor[top] > limit:
                path.append(top)
                top = ancestor[top]
            while path:
                below = path.pop()
                if self.semi[label[top]] < self.semi[label[below]]:
                    label[below] = label[top]
                ancestor[below] = ancestor[top]
                top = below
        return label[node]
