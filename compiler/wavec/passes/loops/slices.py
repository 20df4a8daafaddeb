"""The instructions that each statement of a loop needs. A statement is a store, or a value that later code uses."""

from typing import final

from wavec.analysis.constructs import Construct
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.spirv import op


@final
class Slices:
    """`needed_by` has a bit for each statement, and one more, `control`, for what every part needs to count its trips.

    An inner construct is needed when its header's terminator is.
    """

    def __init__(self, facts: LoopFacts, loop: Loop) -> None:
        nest = self._nest = facts.nest
        self._loop = loop
        self.instructions = [inst for inst in nest.instructions(loop) if not is_debug(nest.module, inst)]
        self.needed_by: dict[Inst, int] = dict.fromkeys(self.instructions, 0)
        self.control = 1
        self.results = [inst for inst in self.instructions if self._is_used_later(inst)]
        self._branches: dict[Inst, list[Inst]] = {}  # By a header's terminator, those that come with it.
        for block in nest.blocks(loop):
            self._note_branch(block)
        self._spread(loop.header.terminator(), self.control)
        self.statements = [
            inst for inst in self.instructions if inst.op == op.Store and not facts.is_unread_store(inst)
        ]
        self.statements += [inst for inst in self.results if not self.needed_by[inst]]

    def trace(self) -> None:
        for number in range(len(self.statements)):
            self._spread(self.statements[number], 2 << number)

    def _is_used_later(self, inst: Inst) -> bool:
        nest = self._nest
        return any(not nest.defines(self._loop, user) and not is_debug(nest.module, user) for user in inst.users())

    def _note_branch(self, block: Block) -> None:
        constructs, terminator = self._nest.constructs, block.terminator()
        own = constructs.headed_by(block) or constructs.around(block)
        assert own is not None
        followers = self._branches.setdefault(own.header.terminator(), [])
        followers.append(terminator if own.header is not block else block.body_end())
        if own.header is block and not self._nest.is_reachable(own.merge):
            self._branches.setdefault(self._loop.header.terminator(), []).append(terminator)
        for left in (own.outer_breakable, own.outer_loop):  # A break or continue matters if what it leaves does.
            if left is not None and self._nest.contains(self._loop, left.header) and _ends_at(left, block.successors):
                self._branches.setdefault(left.header.terminator(), []).append(terminator)

    def _spread(self, first: Inst, bit: int) -> None:
        constructs, pending = self._nest.constructs, [first]
        while pending:
            inst = pending.pop()
            mask = self.needed_by.get(inst)
            if mask is None or mask & (bit | self.control):
                continue
            self.needed_by[inst] = mask | bit
            pending += inst.args
            if inst.op == op.Phi:
                pending += [label.parent().terminator() for label in inst.args[1::2]]
            pending += self._branches.get(inst, [])
            block = inst.parent()
            around = constructs.around(block)
            if around is not None:
                pending.append(around.header.terminator())
            if block.is_loop_header():
                pending.append(block.terminator())


def _ends_at(construct: Construct, targets: list[Block]) -> bool:
    return construct.merge in targets or construct.continue_target in targets
