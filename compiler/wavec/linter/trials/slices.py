"""The part of a function that decides which barriers an invocation reaches."""

from __future__ import annotations

from typing import final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import Construct, constructs_of
from wavec.ir.core import Block, Function, Inst
from wavec.spirv import op


@final
class Slice:
    """A construct that is not `live` decides nothing, and always ends at its merge block, so a run may skip it."""

    def __init__(self, function: Function, barriers: list[Inst]) -> None:
        self.function = function
        self.constructs = constructs = constructs_of(function)
        self.position = {block: position for position, block in enumerate(constructs.order)}
        self.live: set[Construct | None] = set()
        self.needed: set[Inst] = set(barriers)
        self._pending: list[Inst] = list(barriers)
        self._members: dict[Construct | None, list[Block]] = {}
        self._leaky = self._leaky_constructs()
        for block in constructs.order:
            self._members.setdefault(constructs.around(block), []).append(block)
        self._enliven(None)
        for block in cfg_of(function).order:
            for inst in block.instructions():
                if inst.op == op.FunctionCall or (inst is block.last and not block.successors):
                    self._need(inst)
        while self._pending:
            self._follow(self._pending.pop())
        self.code = {
            block: [inst for inst in block.instructions() if inst in self.needed and inst is not block.last]
            for block in constructs.order
        }

    def _need(self, inst: Inst) -> None:
        if inst.block is not None and inst not in self.needed:
            self.needed.add(inst)
            self._pending.append(inst)

    def _follow(self, inst: Inst) -> None:
        block = inst.parent()
        headed = self.constructs.headed_by(block) if inst is block.last else None
        self._enliven(headed or self.constructs.controlling(block))
        for arg in inst.args:
            if arg.op != op.Label:
                self._need(arg)
            elif inst.op == op.Phi:
                self._need(arg.parent().terminator())

    def _enliven(self, construct: Construct | None) -> None:
        while construct not in self.live:
            self.live.add(construct)
            for block in self._members.get(construct, []):
                inner = self.constructs.headed_by(block)
                if inner is None or inner in self._leaky:
                    self._need(block.terminator())
            if construct is not None:
                self._need(construct.header.terminator())
                construct = construct.parent

    def _leaky_constructs(self) -> set[Construct]:
        """Those that a `break` or a `continue` leaves for one further out, and those that never end."""
        constructs, position = self.constructs, self.position
        reachable = cfg_of(self.function).reachable
        farthest: dict[Construct | None, int] = {}
        for block in constructs.order:
            own = constructs.headed_by(block) or constructs.around(block)
            farthest[own] = max([farthest.get(own, 0), *[position[target] for target in block.successors]])
        for construct in reversed(constructs.all):
            farthest[construct.parent] = max(farthest.get(construct.parent, 0), farthest[construct])
        return {
            each for each in constructs.all if farthest[each] > position[each.merge] or not reachable[each.merge.index]
        }
