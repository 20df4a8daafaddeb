"""The control-flow graph of a function."""

from __future__ import annotations

from typing import final

from wavec.analysis.graph import reverse_postorder
from wavec.ir.core import Block, Function


@final
class Cfg:
    """Numbers the blocks in layout order, and sets their `index`, `predecessors` and `successors`.

    Each neighbour is listed once however many edges lead to it, and unreachable predecessors are listed too.
    Every branch target must be a label of this function.
    """

    def __init__(self, function: Function) -> None:
        blocks = function.blocks
        for index in range(len(blocks)):
            blocks[index].index = index
            blocks[index].predecessors = []
        self.edges: list[list[int]] = []
        for block in blocks:
            successors: list[Block] = []
            for target in block.targets():
                predecessors = target.predecessors
                if not predecessors or predecessors[-1] is not block:
                    predecessors.append(block)
                    successors.append(target)
            block.successors = successors
            self.edges.append([target.index for target in successors])
        self.index_order = reverse_postorder(self.edges, 0)
        self.order = [blocks[index] for index in self.index_order]  # The reachable blocks, in reverse postorder.
        self.reachable = [False] * len(blocks)
        for index in self.index_order:
            self.reachable[index] = True


def cfg_of(function: Function) -> Cfg:
    cfg = function.cached_cfg
    if cfg is None:
        cfg = function.cached_cfg = Cfg(function)
    return cfg
