"""Dominance between the blocks of a function.

Where every loop is entered through its header, back edges do not matter, and a block's dominator is the nearest common
one of its other predecessors. That takes one walk and one object for each block. Other graphs get the general method.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, mypyc_attr

from wavec.analysis.cfg import cfg_of
from wavec.analysis.graph import DominatorTree
from wavec.ir.core import NO_BLOCKS, Block, Function


@final
@mypyc_attr(acyclic=True)
class _Node:
    """It dominates those whose place in a preorder walk of the tree lies in [`place`, `place` + `size`).

    It names others by the index of their block, since freeing a long chain of references would recurse.
    """

    __slots__ = ("depth", "index", "jump", "parent", "place", "placed", "size")

    def __init__(self, index: i32, parent: i32, jump: i32, depth: i32) -> None:
        self.index = index
        self.parent = parent
        self.jump = jump  # An ancestor, chosen as in a skew-binary list, so that any other is a few steps away.
        self.depth = depth
        self.place: i32 = 0
        self.size: i32 = 1 if depth >= 0 else 0
        self.placed: i32 = 1  # How much of the range is given out.


_UNREACHED: Final = _Node(-1, -1, -1, -1)


@final
class Dominators:
    """An unreachable block dominates nothing, not even itself, and nothing dominates it."""

    def __init__(self, function: Function) -> None:
        self._order = cfg_of(function).order
        self._blocks = list(function.blocks)
        self._nodes = [_UNREACHED] * len(self._blocks)
        self._frontiers: list[list[Block]] | None = None
        if not all(self.dominates(target, source) for source, target in self._build_without_back_edges()):
            self._build_for_any_graph()

    def reaches(self, block: Block) -> bool:
        return self._nodes[block.index] is not _UNREACHED

    def dominates(self, above: Block, below: Block) -> bool:
        top, bottom = self._nodes[above.index], self._nodes[below.index]
        return bottom is not _UNREACHED and 0 <= bottom.place - top.place < top.size

    def parent(self, block: Block) -> Block | None:
        node = self._nodes[block.index]
        return self._blocks[node.parent] if node.depth > 0 else None

    def preorder(self) -> list[Block]:
        """The reachable blocks, each directly followed by all that it dominates."""
        blocks = self._order[:]
        for block in self._order:
            blocks[self._nodes[block.index].place] = block
        return blocks

    def frontier(self, block: Block) -> list[Block]:
        """The blocks where the dominance of `block` ends."""
        if self._frontiers is None:
            self._frontiers = self._find_frontiers()
        return self._frontiers[block.index]

    def _build_without_back_edges(self) -> list[tuple[Block, Block]]:
        """Gives the edges that it left out."""
        nodes = self._nodes
        later: list[tuple[Block, Block]] = []
        for block in self._order:
            parent = _UNREACHED
            for source in block.predecessors:
                node = nodes[source.index]
                if node is _UNREACHED:
                    later.append((source, block))
                else:
                    parent = node if parent is _UNREACHED else self._common(parent, node)
            self._add(block, parent)
        self._place()
        return [edge for edge in later if self.reaches(edge[0])]

    def _build_for_any_graph(self) -> None:
        edges = [[target.index for target in block.successors] for block in self._blocks]
        parents = DominatorTree(edges, [block.index for block in self._order]).parent
        for block in self._order:
            self._add(block, _UNREACHED if block is self._order[0] else self._nodes[parents[block.index]])
        self._place()

    def _add(self, block: Block, parent: _Node) -> None:
        nodes, index = self._nodes, block.index
        if parent is _UNREACHED:
            nodes[index] = _Node(index, index, index, 0)
            return
        near = nodes[parent.jump]
        far = nodes[near.jump]
        jump = far.index if parent.depth - near.depth == near.depth - far.depth else parent.index
        nodes[index] = _Node(index, parent.index, jump, parent.depth + 1)

    def _common(self, first: _Node, second: _Node) -> _Node:
        nodes = self._nodes
        if first.depth < second.depth:
            first, second = second, first
        while first.depth > second.depth:
            jump = nodes[first.jump]
            first = jump if jump.depth >= second.depth else nodes[first.parent]
        while first is not second:
            if first.jump == second.jump:
                first, second = nodes[first.parent], nodes[second.parent]
            else:
                first, second = nodes[first.jump], nodes[second.jump]
        return first

    def _place(self) -> None:
        nodes, order = self._nodes, self._order
        for position in range(len(order) - 1, 0, -1):
            node = nodes[order[position].index]
            nodes[node.parent].size += node.size
        for position in range(1, len(order)):
            node = nodes[order[position].index]
            above = nodes[node.parent]
            node.place = above.place + above.placed
            above.placed += node.size

    def _find_frontiers(self) -> list[list[Block]]:
        nodes = self._nodes
        frontiers = [NO_BLOCKS] * len(nodes)
        for join in self._blocks:
            if len(join.predecessors) < 2 or not self.reaches(join):
                continue
            stop = nodes[nodes[join.index].parent]
            for predecessor in join.predecessors:
                node = nodes[predecessor.index]
                while node is not stop and node is not _UNREACHED:
                    frontier = frontiers[node.index]
                    if frontier is NO_BLOCKS:
                        frontiers[node.index] = [join]
                    elif frontier[-1] is join:
                        break
                    else:
                        frontier.append(join)
                    node = nodes[node.parent]
        return frontiers


def dominators_of(function: Function) -> Dominators:
    cached = function.cached_dominators
    if isinstance(cached, Dominators):
        return cached
    dominators = function.cached_dominators = Dominators(function)
    return dominators
