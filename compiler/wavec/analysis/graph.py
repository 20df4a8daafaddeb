"""Depth-first order and dominance on any graph whose nodes are numbered from 0."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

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
@mypyc_attr(acyclic=True)
class _Vertex:
    """A reachable node. Its fields name other vertices by their `number`, the place in a depth-first walk."""

    def __init__(self, node: int, number: int, parent: int) -> None:
        self.node = node
        self.number = number
        self.edges_taken = 0
        self.parent = parent  # In the walk.
        self.other_sources: list[_Vertex] | None = None
        self.semi = parent
        self.dominator = parent
        self.ancestor = parent  # With `label`, the walk's tree as searches have compressed it.
        self.label = number
        self.first_waiting = NO_NODE  # A linked list of the vertices that this one semidominates.
        self.next_waiting = NO_NODE


@final
@mypyc_attr(acyclic=True)
class _Subtree:
    """A node dominates those whose place in a preorder walk of the tree lies in [`place`, `place` + `size`)."""

    def __init__(self) -> None:
        self.place = 0
        self.size = 1
        self.placed = 1  # How much of that range is given out.


@final
class DominatorTree:
    """Dominance by the method of Lengauer and Tarjan, with constant-time queries.

    `order` is a reverse postorder of the reachable nodes. Other nodes dominate nothing and have no dominator.
    """

    def __init__(self, successors: list[list[int]], order: list[int]) -> None:
        self.parent = parent = _immediate_dominators(successors, order[0])
        unreachable = _Subtree()
        unreachable.place, unreachable.size = NO_NODE, 0
        self._subtrees = subtrees = [unreachable] * len(successors)
        for node in order:
            subtrees[node] = _Subtree()
        for position in range(len(order) - 1, 0, -1):
            subtrees[parent[order[position]]].size += subtrees[order[position]].size
        for position in range(1, len(order)):
            subtree, above = subtrees[order[position]], subtrees[parent[order[position]]]
            subtree.place = above.place + above.placed
            above.placed += subtree.size

    def reaches(self, node: int) -> bool:
        return self._subtrees[node].place != NO_NODE

    def dominates(self, above: int, below: int) -> bool:
        subtree = self._subtrees[above]
        return 0 <= self._subtrees[below].place - subtree.place < subtree.size


def _immediate_dominators(successors: list[list[int]], root: int) -> list[int]:
    """The simpler iterative method is quadratic on a loop with many breaks."""
    vertices = _walk(successors, root)
    for number in range(len(vertices) - 1, -1, -1):
        vertex = vertices[number]
        waiting = vertex.first_waiting
        while waiting != NO_NODE:
            lowest = _lowest(vertices, vertices[waiting], number)
            vertices[waiting].dominator = lowest.number if lowest.semi < number else number
            waiting = vertices[waiting].next_waiting
        sources = vertex.other_sources
        if sources is not None and number:  # With one way in, a node's dominator is its parent.
            for source in sources:
                semi = source.number if source.number <= number else _lowest(vertices, source, number).semi
                vertex.semi = min(vertex.semi, semi)
            vertex.next_waiting = vertices[vertex.semi].first_waiting
            vertices[vertex.semi].first_waiting = number
        vertex.other_sources = None  # They can form cycles.
    result = [NO_NODE] * len(successors)
    for number in range(1, len(vertices)):
        vertex = vertices[number]
        if vertex.dominator != vertex.semi:
            vertex.dominator = vertices[vertex.dominator].dominator
        result[vertex.node] = vertices[vertex.dominator].node
    return result


def _walk(successors: list[list[int]], root: int) -> list[_Vertex]:
    vertex = _Vertex(root, 0, NO_NODE)
    vertices = [vertex]
    by_node: list[_Vertex | None] = [None] * len(successors)
    by_node[root] = vertex
    while True:
        targets = successors[vertex.node]
        if vertex.edges_taken == len(targets):
            if vertex.parent == NO_NODE:
                return vertices
            vertex = vertices[vertex.parent]
            continue
        node = targets[vertex.edges_taken]
        vertex.edges_taken += 1
        target = by_node[node]
        if target is None:
            vertex = by_node[node] = _Vertex(node, len(vertices), vertex.number)
            vertices.append(vertex)
        elif target.other_sources is None:
            target.other_sources = [vertex]
        else:
            target.other_sources.append(vertex)


def _lowest(vertices: list[_Vertex], vertex: _Vertex, limit: int) -> _Vertex:
    """The vertex with the least semidominator among `vertex` and its ancestors numbered above `limit`."""
    if vertex.ancestor > limit:
        path: list[_Vertex] = []
        top = vertex
        while top.ancestor > limit:
            path.append(top)
            top = vertices[top.ancestor]
        while path:
            below = path.pop()
            if vertices[top.label].semi < vertices[below.label].semi:
                below.label = top.label
            below.ancestor = top.ancestor
            top = below
    return vertices[vertex.label]
