"""`loop-fission=N`: split a loop that needs more than N registers into loops that each run some of its statements.

for (i) { a[i] = f(i); b[i] = g(i); }    becomes    for (i) a[i] = f(i); for (i) b[i] = g(i);

Statements on a cycle of dependences stay in one loop, and the loops are ordered so that every dependence still runs
forwards. Each repeats the counter and the exit test, so all make the same trips.
"""

from functools import partial
from typing import Final, final

from wavec.analysis.loops.dependence import MOST_PAIRS, accesses_of, dependence
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.forecast import Forecast
from wavec.analysis.loops.nest import Loop, LoopNest
from wavec.analysis.loops.subscripts import EARLIER, LATER, SAME
from wavec.analysis.pressure import VECTOR, Pressure
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import first_after_phis
from wavec.ir.operands import merge_block, merge_label
from wavec.passes.context import PassContext
from wavec.passes.debug_values import assignments_in, instance_of, is_debug_value, mark_unknown
from wavec.passes.loops.budget import register_steps
from wavec.passes.loops.obstacles import reordering_obstacle
from wavec.passes.loops.rewrite import Rewrite, keep_unroll_hints
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.loops.slices import Slices
from wavec.passes.options import Options

_MOST_STATEMENTS: Final = 128
_MOST_INSTRUCTIONS: Final = 5000
_TUNED_EXTRA_WORK: Final = 0.25


def split_loops(context: PassContext, options: Options) -> bool:
    return Rounds(context, options).run(_choose)


def _choose(rounds: Rounds, facts: LoopFacts) -> list[Edit]:
    context, nest, edits = rounds.context, facts.nest, list[Edit]()
    loops = [loop for loop in reversed(nest.loops) if loop.parent is None or not loop.has_inner_loops]
    if rounds.is_tuning:  # Pressure takes a while to find, so first see whether any loop could be split.
        loops = [loop for loop in loops if not reordering_obstacle(facts, loop, allows_continue=True)]
    if not loops:
        return edits
    forecast = Forecast(nest, rounds.needs(), rounds.is_tuning)
    steps = register_steps(rounds.target)
    peaks: list[tuple[int, int]] = []  # Of the blocks, with their positions, highest first.
    if rounds.is_tuning:
        blocks = Pressure(forecast.liveness, rounds.needs()).blocks
        peaks = sorted([(figures[VECTOR], nest.position(block)) for block, figures in blocks.items()], reverse=True)
    for loop in loops:
        if not rounds.is_free(loop):
            continue
        limits = [steps[0] if rounds.options.number is None else rounds.options.number]
        if rounds.is_tuning:  # Only a gain in waves pays, and the rest of the function must allow it.
            elsewhere = next((peak for peak, position in peaks if not loop.start <= position < loop.stop), 0)
            limits = [step for step in steps if elsewhere <= step < peaks[0][0]]
            if not limits:
                rounds.decline(loop, "fewer registers in it would not raise the occupancy")
        if not limits or not nest.is_reachable(loop.header):
            continue
        split = _Split(facts, forecast, loop)
        reason = split.plan(limits, rounds.is_tuning)
        if reason:
            rounds.decline(loop, reason)
        elif rounds.spend(loop, len(split.parts) * 2 * (loop.stop - loop.start) + split.extra_work()):
            rounds.claim(loop)
            needs = ", ".join([str(pressure) for pressure in split.pressures])
            context.did(loop.header.label, f"split into {len(split.parts)} loops that need {needs} registers")
            edits.append(partial(_Split.apply, split))
    return edits


@final
class _Split:
    """A part is a set of statements, as their bits in `Slices.needed_by`."""

    def __init__(self, facts: LoopFacts, forecast: Forecast, loop: Loop) -> None:
        self._facts = facts
        self._forecast = forecast
        self._loop = loop
        self._slices = Slices(facts, loop)
        self._live_after = forecast.live_after(loop)
        self.parts: list[int] = []
        self.pressures: list[int] = []

    def plan(self, limits: list[int], must_pay: bool) -> str:
        """Choose the parts, or say why there are none."""
        slices, loop = self._slices, self._loop
        whole = self._forecast.pressure([loop], slices.instructions, self._live_after)
        if whole <= limits[0]:
            return f"it needs {whole} registers, which is within {limits[0]}"
        if reason := reordering_obstacle(self._facts, loop, allows_continue=True):
            return reason
        if self._facts.nest.constructs.in_continue(loop.merge):
            return "it is in a continue construct"
        if len(slices.statements) > _MOST_STATEMENTS or loop.size > _MOST_INSTRUCTIONS:
            return "it is too large to search"
        slices.trace()
        groups = self._ordered_groups()
        if len(groups) < 2:
            return "dependences tie all its statements together"
        for limit in limits:
            self._pack(groups, limit)
            pays = max(self.pressures) <= limit and self.extra_work() <= _TUNED_EXTRA_WORK * loop.size
            if len(self.parts) > 1 and (pays or not must_pay):
                return ""
        return "its parts would not need enough fewer registers to pay for the work that they repeat"

    def extra_work(self) -> int:
        return sum([len(self._body(part)) for part in self.parts]) - len(self._slices.instructions)

    def _ordered_groups(self) -> list[int]:
        """The cycles of dependences between statements, in an order that they can run in."""
        slices = self._slices
        count = len(slices.statements)
        everyone = (2 << count) - 2
        earlier = [2 << number for number in range(count)]  # For each statement, those that cannot come after it.
        owners = {inst: everyone if mask & slices.control else mask for inst, mask in slices.needed_by.items()}

        def order(first: int, second: int) -> None:
            for number in range(count):
                if second >> number + 1 & 1:
                    earlier[number] |= first

        accesses = accesses_of(self._facts, self._loop)
        pairs = 0
        for position, source in enumerate(accesses):
            for sink in accesses[position + 1 :]:
                if source.may_conflict(sink):
                    pairs += 1
                if pairs > MOST_PAIRS or len(accesses) > 1000:
                    return [everyone]
                levels = dependence(self._facts, source, sink)
                directions = 0 if levels is None else levels[0].directions
                shares_inner_loop = levels is not None and len(levels) > 1
                if directions & (EARLIER | SAME):
                    order(owners[source.inst], owners[sink.inst])
                if directions & LATER or (directions & SAME and shares_inner_loop):
                    order(owners[sink.inst], owners[source.inst])
        for phi in self._loop.header.phis():  # State that two statements share would be computed twice.
            if (
                not slices.needed_by[phi] & slices.control
                and self._facts.evolution.counter(self._loop, (phi, 0)) is None
            ):
                order(owners[phi], owners[phi])
        for middle in range(count):
            for number in range(count):
                if earlier[number] >> middle + 1 & 1:
                    earlier[number] |= earlier[middle]
        groups: list[int] = []
        placed = 0
        while placed != everyone:  # The first statement whose turn has come, with its cycle.
            waiting = [mask & ~placed for number, mask in enumerate(earlier) if not placed >> number + 1 & 1]
            ready = next(mask for mask in waiting if all(other == mask or other & ~mask for other in waiting))
            groups.append(ready)
            placed |= ready
        return groups

    def _pack(self, groups: list[int], limit: int) -> None:
        """Each part takes the next groups for as long as they fit."""
        self.parts, self.pressures = [], []
        done = 0
        for group in groups:
            if self.parts:
                pressure = self._pressure(done, self.parts[-1] | group)
                if pressure <= limit:
                    self.parts[-1] |= group
                    self.pressures[-1] = pressure
                    continue
                done |= self.parts[-1]
            self.parts.append(group)
            self.pressures.append(self._pressure(done, group))

    def _body(self, part: int) -> list[Inst]:
        slices = self._slices
        return [inst for inst, mask in slices.needed_by.items() if mask & (part | slices.control)]

    def _pressure(self, done: int, part: int) -> int:
        """A part also holds the results of earlier ones, and the inputs of later ones."""
        slices, nest, loop = self._slices, self._facts.nest, self._loop
        held = [value for value in self._live_after if not nest.defines(loop, value) or slices.needed_by[value] & done]
        for inst, mask in slices.needed_by.items():
            if mask & ~(done | part | slices.control):
                held += [arg for arg in self._forecast.liveness.operands(inst) if not nest.defines(loop, arg)]
        return self._forecast.pressure([loop], self._body(part), held)

    def apply(self, rewrite: Rewrite) -> None:
        loop, slices, nest = self._loop, self._slices, rewrite.nest
        after = first_after_phis(merge_block(loop.header.body_end()))
        entry, exit_block = rewrite.preheader(loop), rewrite.own_merge(loop)
        if nest.module.has_debug_info:
            rewrite.reordered.hide(nest.instructions(loop), first_after_phis(loop.header), after)
        blocks = nest.blocks(loop)
        results: dict[Inst, Inst] = {}
        assignments = assignments_in(nest.module, blocks)  # Each part starts with these variables unknown.
        end = entry
        entry.terminator().remove()
        for part in self.parts:
            following = rewrite.block()
            copies = {entry.label: end.label, exit_block.label: following.label}
            self._copy_part(rewrite, blocks, part, copies)
            mark_unknown(rewrite.context, assignments, rewrite.branch(end, copies[loop.header.label].parent()))
            end = following
            results |= {inst: copies[inst] for inst in slices.results if inst in copies}
        rewrite.branch(end, exit_block)
        for inst, copy in results.items():
            inst.replace_uses(copy)
        rewrite.erase(blocks)

    def _descriptions(self, nest: LoopNest, blocks: list[Block], kept: set[Block], wanted: set[Inst]) -> list[Inst]:
        """The debug instructions of a part. It describes a variable only if it has all that the loop assigns to it."""
        found = [inst for block in blocks for inst in block.instructions() if is_debug(nest.module, inst)]
        missing = {
            inst
            for inst in found
            if inst.block not in kept or any(arg not in wanted and nest.defines(self._loop, arg) for arg in inst.args)
        }
        partial = {instance_of(inst) for inst in missing if is_debug_value(nest.module, inst)}
        found = [inst for inst in found if inst not in missing]
        return [inst for inst in found if not is_debug_value(nest.module, inst) or instance_of(inst) not in partial]

    def _copy_part(self, rewrite: Rewrite, blocks: list[Block], part: int, copies: dict[Inst, Inst]) -> None:
        nest, wanted = rewrite.nest, set(self._body(part))
        kept: list[Block] = []
        skipped: list[Block] = []  # Headers of constructs that the part has no use for.
        for block in blocks:
            around = nest.constructs.around(block)
            if block is self._loop.header or (around is not None and around.header.terminator() in wanted):
                kept.append(block)
                if block.terminator() not in wanted:
                    skipped.append(block)
        if nest.module.has_debug_info:
            wanted.update(self._descriptions(nest, blocks, set(kept), wanted))
        rewrite.copy_blocks(kept, copies, wanted)
        for block in skipped:
            rewrite.branch(copies[block.label].parent(), copies[merge_label(block.body_end())].parent())
        keep_unroll_hints(copies[self._loop.header.body_end()])
