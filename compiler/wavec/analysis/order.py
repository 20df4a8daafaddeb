"""The order in which a wave runs the blocks of a function."""

from typing import final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import constructs_of
from wavec.ir.core import Function


@final
class Order:
    """The reachable blocks of a function."""

    def __init__(self, function: Function) -> None:
        self.constructs = constructs_of(function)
        reachable = cfg_of(function).reachable
        self.blocks = [block for block in self.constructs.order if reachable[block.index]]
        self.place = {block: place for place, block in enumerate(self.blocks)}
        self.latches = {  # By the place of a loop's header.
            self.place[target]: place
            for place, block in enumerate(self.blocks)
            for target in block.successors
            if self.place[target] <= place
        }
