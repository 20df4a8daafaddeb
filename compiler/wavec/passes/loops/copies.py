"""Puts a sequence of single trips and whole loops in the place of a loop."""

from typing import final

from wavec.analysis.loops.nest import Loop
from wavec.analysis.loops.trips import Exit, Trips
from wavec.ir.core import Block, Inst
from wavec.passes.loops.detach import detach, open_breakable
from wavec.passes.loops.rewrite import Rewrite, keep_unroll_hints, retarget
from wavec.spirv import op
from wavec.spirv.enums import LoopControl

Known = dict[Inst, bool]
"""Comparisons and conditional branches of the loop, with the way that they go in one copy."""


@final
class Copies:
    """The sequence stands in a switch without cases, which a `break` of a single trip leaves."""

    def __init__(self, rewrite: Rewrite, loop: Loop) -> None:
        self._rewrite = rewrite
        self._loop = detach(rewrite, loop)
        self._end = rewrite.block()  # Of the sequence so far. It has no terminator yet.
        self._loop.entry.terminator().remove()
        open_breakable(rewrite, self._loop.entry, self._end, self._loop.exit)

    def add_trip(self, known: Known) -> None:
        self._trip(known, self._loop.exit)

    def add_loop(self, known: Known) -> dict[Inst, Inst]:
        """Gives the copy of each instruction. After any of its breaks, the sequence goes on."""
        following = self._rewrite.block()
        copies = self._copy(known, following)
        self._end = following
        return copies

    def add_unrolled_loop(self, trips: list[Known]) -> None:
        rewrite = self._rewrite
        header, first, merge = rewrite.block(), rewrite.block(), rewrite.block()
        rewrite.branch(self._end, header)
        self._end = first
        for known in trips:
            self._trip(known, merge)
        original = self._loop.header.body_end()
        loop_merge = rewrite.module.new(op.LoopMerge, None, [merge.label, self._end.label], [LoopControl.DontUnroll])
        loop_merge.location = original.location
        header.append(loop_merge)
        rewrite.branch(header, first)
        rewrite.branch(self._end, header)
        self._end = merge

    def assign(self, phi: Inst, value: Inst) -> None:
        """Say what a phi of the header is known to be at this point."""
        self._end.append(self._rewrite.module.new(op.Store, None, [self._loop.variables[phi], value]))

    def finish(self) -> None:
        self._rewrite.branch(self._end, self._loop.exit)
        self._rewrite.erase(self._loop.blocks)

    def _trip(self, known: Known, break_target: Block) -> None:
        copies = self._copy(known, break_target)
        header = copies[self._loop.header.label].parent()
        header.body_end().remove()
        self._end = self._rewrite.block()
        retarget(copies[self._loop.latch.label].parent().terminator(), header, self._end)

    def _copy(self, known: Known, break_target: Block) -> dict[Inst, Inst]:
        pool = self._rewrite.context.pool()
        copies = {inst: pool.boolean(truth) for inst, truth in known.items() if inst.op != op.BranchConditional}
        copies[self._loop.exit.label] = break_target.label
        self._rewrite.copy_blocks(self._loop.blocks, copies)
        for inst, truth in known.items():
            if inst.op == op.BranchConditional:
                copies[inst].set_arg(0, pool.boolean(truth))
        header = copies[self._loop.header.label].parent()
        keep_unroll_hints(header.body_end())
        self._rewrite.branch(self._end, header)
        return copies


def copy_size(loop: Loop) -> int:
    """About how many instructions a copy adds, with its labels, branches and the block that joins it to the next."""
    return loop.size + 3 * (loop.stop - loop.start + 2)


def known_exits(trips: Trips, trip: int) -> Known:
    """The exits that are sure to be taken, or not to be, in one trip."""
    known: Known = {}
    for exit_ in trips.exits:
        if exit_.latest == trip or (exit_.is_exact and trip < exit_.latest):
            settle(known, exit_, exit_.latest == trip)
    return known


def settle(known: Known, exit_: Exit, is_taken: bool) -> None:
    known[exit_.block.terminator()] = exit_.leaves_if == is_taken
