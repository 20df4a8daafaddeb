"""Dominance between the blocks of a function."""

from __future__ import annotations

from typing import final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.graph import NO_NODE, DominatorTree
from wavec.ir.core import Block, Function


@final
class Dominators:
    """An unreachable block dominates nothing, not even itself, and nothing dominates it."""

    def __init__(self, function: Function) -> None:
        cfg = cfg_of(function)
        self._blocks = list(function.blocks)
        self.tree = DominatorTree(cfg.edges, cfg.index_order)
        self._frontiers: list[list[Block]] | None = None

    def dominates(self, above: Block, below: Block) -> bool:
        return self.tree.dominates(above.index, below.index)

    def parent(self, block: Block) -> Block | None:
        index = self.tree.parent[block.index]
        return None if index == NO_NODE else self._blocks[index]

    def preorder(self) -> list[Block]:
        """The reachable blocks, each directly followed by all that it dominates."""
        return [self._blocks[index] for index in self.tree.preorder]

    def frontier(self, block: Block) -> list[Block]:
        """The blocks where the dominance of `block` ends."""
        frontiers = self._frontiers
        if frontiers is None:
            frontiers = self._frontiers = self._find_frontiers()
        return frontiers[block.index]

    def _find_frontiers(self) -> list[list[Block]]:
        tree = self.tree
        frontiers: list[list[Block]] = [[] for _ in self._blocks]
        for join in self._blocks:
            if len(join.predecessors) < 2 or not tree.reaches(join.index):
                continue
            stop = tree.parent[join.index]
            for predecessor in join.predecessors:
                node = predecessor.index
                while node != stop and tree.reaches(node):
                    frontier = frontiers[node]
                    if frontier and frontier[-1] is join:
                        break
                    frontier.append(join)
                    node = tree.parent[node]
        return frontiers


def dominators_of(function: Function) -> Dominators:
    dominators = function.cached_dominators
    if dominators is None:
        dominators = function.cached_dominators = Dominators(function)
    return dominators
