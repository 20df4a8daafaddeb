"""The nest of structured selections, switches and loops of a valid function."""

from __future__ import annotations

from typing import final

from wavec.analysis.cfg import blocks_in_order, cfg_of
from wavec.ir.core import Block, Function
from wavec.ir.operands import continue_target, merge_block
from wavec.spirv import op


@final
class Construct:
    """The blocks between a header and its merge block."""

    def __init__(self, header: Block, merge: Block, parent: Construct | None) -> None:
        self.header = header
        self.merge = merge
        self.parent = parent
        self.depth: int = 1 if parent is None else parent.depth + 1
        self.continue_target: Block | None = None  # Set for loops alone.
        self.is_switch = header.terminator().op == op.Switch
        self.outer_loop: Construct | None = None if parent is None else parent.loop()
        self.outer_breakable: Construct | None = None if parent is None else parent.breakable()

    def is_loop(self) -> bool:
        return self.continue_target is not None

    def loop(self) -> Construct | None:
        """This construct if it is a loop, else the innermost loop around it."""
        return self if self.is_loop() else self.outer_loop

    def breakable(self) -> Construct | None:
        """This construct if it is a loop or a switch, else the innermost of those around it."""
        return self if self.is_switch or self.is_loop() else self.outer_breakable


@final
class Constructs:
    """Follows merge and continue declarations as well as branches, so it covers the unreachable blocks they name."""

    def __init__(self, function: Function) -> None:
        blocks = function.blocks
        cfg_of(function)
        # Each construct is one run of this order: header, body, continue construct, and then its merge block.
        self.order = blocks_in_order(function, follows_merges=True)
        self.all: list[Construct] = []  # Outer before inner.
        self._around: list[Construct | None] = [None] * len(blocks)
        self._headed: list[Construct | None] = [None] * len(blocks)
        self._in_continue = [False] * len(blocks)
        self._nest()

    def _nest(self) -> None:
        current: Construct | None = None
        continuing: Construct | None = None  # The outermost loop whose continue construct we are in.
        for block in self.order:
            if current is not None and block is current.merge:
                if current is continuing:
                    continuing = None
                current = current.parent
            if continuing is None and current is not None and block is current.continue_target:
                continuing = current
            self._around[block.index] = current
            merge = block.merge()
            if merge is not None:
                current = Construct(block, merge_block(merge), current)
                self._headed[block.index] = current
                self.all.append(current)
                if merge.op == op.LoopMerge:
                    current.continue_target = continue_target(merge)
                    if continuing is None and current.continue_target is block:
                        continuing = current
            self._in_continue[block.index] = continuing is not None

    def around(self, block: Block) -> Construct | None:
        """The innermost construct that holds `block`, leaving aside one that it heads."""
        return self._around[block.index]

    def headed_by(self, block: Block) -> Construct | None:
        return self._headed[block.index]

    def controlling(self, block: Block) -> Construct | None:
        """The innermost construct that decides whether, and how often, `block` runs."""
        headed = self._headed[block.index]
        return headed if headed is not None and headed.is_loop() else self._around[block.index]

    def loop_of(self, block: Block) -> Construct | None:
        construct = self.controlling(block)
        return None if construct is None else construct.loop()

    def in_continue(self, block: Block) -> bool:
        """Whether `block` is in the continue construct of any loop."""
        return self._in_continue[block.index]


def constructs_of(function: Function) -> Constructs:
    cached = function.cached_constructs
    if isinstance(cached, Constructs):
        return cached
    constructs = function.cached_constructs = Constructs(function)
    return constructs


def put_in_order(function: Function) -> None:
    """Lay the blocks out in structured order, after a pass has appended some in any order."""
    function.control_flow_changed()
    function.blocks = list(constructs_of(function).order)
    function.control_flow_changed()
