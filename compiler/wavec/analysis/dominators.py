"""Dominance between the blocks of a function."""

from typing import final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.graph import NO_NODE, DominatorTree
from wavec.ir.core import NO_BLOCKS, Block, Function


@final
class Dominators:
    """An unreachable block dominates nothing, not even itself, and nothing dominates it."""

    def __init__(self, function: Function) -> None:
        self._order = cfg_of(function).order
        self._blocks = list(function.blocks)
        edges = [[target.index for target in block.successors] for block in function.blocks]
        self.tree = DominatorTree(edges, [block.index for block in self._order])
        self._frontiers: list[list[Block]] | None = None

    def dominates(self, above: Block, below: Block) -> bool:
        return self.tree.dominates(above.index, below.index)

    def parent(self, block: Block) -> Block | None:
        index = self.tree.parent[block.index]
        return None if index == NO_NODE else self._blocks[index]

    def preorder(self) -> list[Block]:
        """The reachable blocks, each directly followed by all that it dominates."""
        blocks = self._order[:]
        for block in self._order:
            blocks[self.tree.place(block.index)] = block
        return blocks

    def frontier(self, block: Block) -> list[Block]:
        """The blocks where the dominance of `block` ends."""
        if self._frontiers is None:
            self._frontiers = self._find_frontiers()
        return self._frontiers[block.index]

    def _find_frontiers(self) -> list[list[Block]]:
        tree = self.tree
        frontiers = [NO_BLOCKS] * len(self._blocks)
        for join in self._blocks:
            if len(join.predecessors) < 2 or not tree.reaches(join.index):
                continue
            stop = tree.parent[join.index]
            for predecessor in join.predecessors:
                node = predecessor.index
                while node != stop and tree.reaches(node):
                    frontier = frontiers[node]
                    if frontier is NO_BLOCKS:
                        frontiers[node] = [join]
                    elif frontier[-1] is join:
                        break
                    else:
                        frontier.append(join)
                    node = tree.parent[node]
        return frontiers


def dominators_of(function: Function) -> Dominators:
    cached = function.cached_dominators
    if isinstance(cached, Dominators):
        return cached
    dominators = function.cached_dominators = Dominators(function)
    return dominators
