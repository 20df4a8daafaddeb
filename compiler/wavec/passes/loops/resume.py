"""Lets a lane leave a trip of a loop at one point, and take it up there in the next trip.

loop { A; if (c) { B; HERE; C } D; continuing E }    becomes

loop { if (!resumes) A; if (c) { if (!resumes) B; HERE; resumes = ...; if (resumes) continue; C } D;
       continuing if (!resumes) E }

A lane that resumes skips all that lies between leaving and arriving, and takes each branch on the way as it did before.
So it runs the loop's own instructions in their old order, and each operand must hold what its definition last gave.
Phis on the way become variables, and so does each value whose definition no longer dominates a use. A phi of the header
that stays takes its own value in such a trip.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from wavec.analysis.constructs import constructs_of
from wavec.analysis.dominators import dominators_of
from wavec.analysis.loops.nest import Loop, LoopNest
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import first_after_phis, split_before
from wavec.ir.handles import is_data
from wavec.ir.operands import condition_of, control_mask, merge_block
from wavec.passes.debug_values import withdraw
from wavec.passes.loops.rewrite import Rewrite
from wavec.spirv import op
from wavec.spirv.enums import LoopControl

_DEEPEST: Final = 16  # Each level adds a branch to every trip, and a phi for each value.

Way = list[tuple[Inst, int]]
"""From the outside in, each branch on the way to a point, with the slot of the label that leads there."""


def way_to(nest: LoopNest, loop: Loop, goal: Block) -> Way | None:
    """From the header of `loop` to a block that no loop inside it holds. None if code on the way cannot be skipped."""
    if nest.constructs.in_continue(goal) or not nest.is_reachable(goal) or loop.continue_target.is_loop_header():
        return None
    way: Way = []
    end, construct = goal, nest.constructs.around(goal)
    while construct is not None and construct is not loop.construct and len(way) < _DEEPEST:
        branch, breakable = construct.header.terminator(), construct.breakable()
        slots = [slot for slot in range(1, len(branch.args)) if _is_only_entry(nest, branch, slot, end, goal)]
        if not slots or breakable is None:
            return None
        if not _can_skip(
            nest, branch.args[slots[0]].parent(), end, [loop.merge, loop.continue_target, breakable.merge]
        ):
            return None
        way.append((branch, slots[0]))
        end, construct = construct.header, construct.parent
    way.reverse()
    is_whole = construct is loop.construct and _can_skip(nest, loop.header, end, [loop.merge, loop.continue_target])
    return way if is_whole else None


def _is_only_entry(nest: LoopNest, branch: Inst, slot: int, end: Block, goal: Block) -> bool:
    entry = branch.args[slot].parent()
    if not nest.dominators.dominates(entry, end) or nest.position(entry) <= nest.position(branch.parent()):
        return False
    return len(entry.predecessors) == (2 if entry is goal and goal.is_loop_header() else 1)


def _can_skip(nest: LoopNest, start: Block, end: Block, exits: list[Block]) -> bool:
    """Whether the code from `start` up to `end` is left only as it could be from inside another `if`."""
    first, last = nest.position(start), nest.position(end)
    targets = [target for block in nest.order[first:last] for target in block.successors]
    return all(first <= nest.position(target) <= last or target in exits for target in targets)


@final
class Resumption:
    """Afterwards a lane that resumes arrives at `point`, which is then the first instruction of its block."""

    def __init__(self, rewrite: Rewrite, loop: Loop, way: Way, point: Inst, skipped: int) -> None:
        """The blocks of the nest ahead of the position `skipped` lie before the point."""
        self._rewrite = rewrite
        self._continue_target = loop.continue_target
        self.header = header = loop.header
        self.entry = rewrite.preheader(loop)
        self._resumes = self.variable(rewrite.context.pool().boolean(False))
        loop_merge, back_edge = header.body_end(), loop.latch.terminator()
        loop_merge.literals, loop_merge.layout = [control_mask(loop_merge) & LoopControl.DontUnroll], None
        body = first_after_phis(header)
        for phi in header.phis():
            if all(self._is_early(user, loop, skipped) for user in phi.users()):  # It needs no register in the wait.
                phi.move_before(body)
                rewrite.begin_life(rewrite.to_load(phi), body)
        start = self._split(first_after_phis(header))
        loop_merge.unlink()
        header.append(loop_merge)
        rewrite.branch(header, start)
        for branch, slot in way:
            self._skip(start, branch.parent().body_end(), slot)
            start = branch.args[slot].parent()
        self._skip(start, point, 0)
        last = self._skip(loop.continue_target, back_edge, back_edge.args.index(header.label))
        latch = back_edge.parent()
        for phi in header.phis():  # A lane that resumes keeps its value.
            slot = phi.args.index(latch.label) - 1
            choice = rewrite.module.clone(phi, [phi.args[slot], last.label, phi, loop.continue_target.label])
            phi.set_arg(slot, choice.insert_before(first_after_phis(latch)))

    def variable(self, first: Inst) -> Inst:
        """One that is `first` as the loop starts."""
        variable = self._rewrite.variable(first)
        self._rewrite.store_at_end(self.entry, variable, first)
        return variable

    def leave_if(self, condition: Inst, position: Inst) -> None:
        """Ahead of `position`, which must lie beyond the point. Every lane that passes the point must come here."""
        module, block = self._rewrite.module, position.parent()
        module.new_before(position, op.Store, None, [self._resumes, condition])
        labels = [self._continue_target.label, self._split(position).label]
        self._rewrite.branch(block, self._continue_target).rewrite(op.BranchConditional, [condition, *labels])

    def _is_early(self, user: Inst, loop: Loop, skipped: int) -> bool:
        position = -1 if user.block is None else self._rewrite.nest.position(user.block)
        return is_debug(self._rewrite.module, user) or (user.op != op.Phi and loop.start <= position < skipped)

    def _skip(self, start: Block, end: Inst, slot: int) -> Block:
        """Guard the code from `start` up to `end`, and give its last block.

        With a `slot`, the lanes that skip it then take that side of the branch.
        """
        rewrite, module, pool = self._rewrite, self._rewrite.module, self._rewrite.context.pool()
        for phi in start.phis():
            rewrite.to_load(phi)
        body = self._split(first_after_phis(start))
        last = end.parent()
        landing = self._split(end)
        rewrite.branch(last, landing)
        guard = rewrite.branch(start, body)
        guard.location = end.location
        resumes = module.new_before(guard, op.Load, pool.bool_type(), [self._resumes])
        module.new_before(guard, op.SelectionMerge, None, [landing.label], [0])
        guard.rewrite(op.BranchConditional, [resumes, landing.label, body.label])
        branch = landing.terminator()
        if slot and branch.op == op.BranchConditional:
            choices = [condition_of(branch), last.label, pool.boolean(slot == 1), start.label]
            branch.set_arg(0, module.new_before(end, op.Phi, pool.bool_type(), choices))
        return last

    def _split(self, first: Inst) -> Block:
        block = split_before(self._rewrite.module, first)
        self._rewrite.function.blocks.append(block)
        return block


def resume_all(edits: list[Callable[[Rewrite], Resumption]], rewrite: Rewrite) -> None:
    """Make the edits, whose loops lie apart, and then bring each value to the uses that it no longer dominates."""
    entries: dict[Block, Block] = {}
    for edit in edits:
        known = len(rewrite.variables)
        resumption = edit(rewrite)
        entries[resumption.header] = resumption.entry
        for variable in rewrite.variables[known:]:
            rewrite.begin_life(variable, first_after_phis(resumption.entry))
    rewrite.function.control_flow_changed()
    _Carrier(rewrite, entries).run()


@final
class _Carrier:
    def __init__(self, rewrite: Rewrite, entries: dict[Block, Block]) -> None:
        self._rewrite = rewrite
        self._variables: dict[Inst, Inst] = {}
        self._entries: dict[Block, Block] = {}  # For each block of an edited loop, the block before that loop.
        entry: Block | None = None
        merge: Block | None = None
        for block in constructs_of(rewrite.function).order:
            if block in entries:
                entry, merge = entries[block], merge_block(block.body_end())
            elif block is merge:
                entry = None
            if entry is not None:
                self._entries[block] = entry

    def run(self) -> None:
        module, dominators = self._rewrite.module, dominators_of(self._rewrite.function)
        pending = [inst for block in dominators.preorder() for inst in block.instructions()]
        while pending:
            user = pending.pop()
            for slot, value in enumerate(user.args):
                if value.type is None or value.block not in self._entries:
                    continue
                place = user.args[slot + 1].parent() if user.op == op.Phi else user.parent()
                if not dominators.reaches(place) or dominators.dominates(value.parent(), place):
                    continue
                if is_debug(module, user):
                    withdraw(self._rewrite.context, user)
                    break
                copy = self._copy(value, place.body_end() if user.op == op.Phi or user is place.last else user)
                user.set_arg(slot, copy)
                pending.append(copy)

    def _copy(self, value: Inst, position: Inst) -> Inst:
        rewrite, module = self._rewrite, self._rewrite.module
        if not is_data(value.result_type()):
            return module.clone(value, list(value.args)).insert_before(position)
        if value not in self._variables:
            self._variables[value] = rewrite.keep(value, self._entries[value.parent()].terminator())
        return rewrite.reload(value, self._variables[value], position)
