"""`loop-unroll`: replace a loop by its trips, or with `=N` by a loop whose body is N trips.

for (i = 0; i < 3; i++) f(i);    becomes    f(0); f(1); f(2);

The copies run in the order of the trips. An exit test is dropped from a copy only where the trip count, found in the
counter's own width and signedness, decides it.
"""

from functools import partial
from typing import Final, final

from wavec.analysis.liveness import Liveness
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.modular import NEVER
from wavec.analysis.loops.nest import Loop, entry_value
from wavec.analysis.loops.trips import Trips
from wavec.analysis.pressure import VECTOR, Pressure
from wavec.ir import effects
from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import Inst
from wavec.ir.operands import base_of, condition_of, content_type, first_index, storage_of
from wavec.ir.pointers import DESCRIPTOR_CLASSES, indexed_arrays, is_access_chain, is_private_storage, root_of
from wavec.ir.summary import count_instructions
from wavec.passes.context import PassContext
from wavec.passes.loops.budget import register_budget, register_steps
from wavec.passes.loops.copies import Copies, Known, copy_size, known_exits, settle
from wavec.passes.loops.detach import copying_obstacle, has_continue
from wavec.passes.loops.obstacles import FEEDS_INVARIANT
from wavec.passes.loops.rewrite import Rewrite
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import LoopControl

# The instructions that the tuned policy lets one loop become.
_TO_SAVE_BRANCHES: Final = 400
_TO_FREE_AN_ARRAY: Final = 2000
_LEAST_SPARE: Final = 16
_MOST_TRIPS_TO_LEGALIZE: Final = 1024  # In HLSL, the hint may be what makes a resource or an offset known.
_WOULD_GROW: Final = "it has no Unroll hint, and the code would grow"


def unroll_loops(context: PassContext, options: Options) -> bool:
    return Rounds(context, options).run(_Chooser().choose)


@final
class _Chooser:
    def __init__(self) -> None:
        self._pressure: Pressure | None = None
        self._budget = 0
        self._spare = -1

    def choose(self, rounds: Rounds, facts: LoopFacts) -> list[Edit]:
        context, asked, edits = rounds.context, rounds.options.number, list[Edit]()
        self._pressure = None
        for loop in reversed(facts.nest.loops):
            if not rounds.is_free(loop):
                continue
            label = loop.header.label
            if loop.control() & LoopControl.DontUnroll:
                rounds.decline(loop, "the loop is marked DontUnroll")
                continue
            trips = facts.trips(loop)
            count = trips.count()
            factor = loop.hint(LoopControl.PartialCount) if asked is None else asked
            is_partial = factor is not None and (count is None or factor < count)
            copies = factor if factor is not None and is_partial else trips.latest + 1
            if factor is None:
                reason = self._objection(rounds, facts, trips)
            elif is_partial and (factor < 2 or (loop.has_inner_loops and asked is not None)):
                reason = "a factor below 2 changes nothing" if factor < 2 else "a factor applies to innermost loops"
            else:
                reason = ""
            growth = 0 if reason else copies * copy_size(loop)
            if not reason and rounds.can_spend(growth):  # Else the search is in vain, and slow on a deep nest.
                reason = copying_obstacle(context, facts.nest, loop)
            if reason:
                rounds.decline(loop, reason)
            elif rounds.spend(loop, growth):
                rounds.claim(loop)
                context.did(label, f"unrolled by {factor}" if is_partial else f"unrolled {_all_trips(trips)}")
                edits.append(partial(_unroll_by, trips, copies) if is_partial else partial(unroll_fully, trips))
        return edits

    def _objection(self, rounds: Rounds, facts: LoopFacts, trips: Trips) -> str:
        loop, count, limit = trips.loop, trips.count(), rounds.target.unroll_limit
        if rounds.context.is_legalizing and loop.control() & LoopControl.Unroll:
            limit = _MOST_TRIPS_TO_LEGALIZE
        if count is None:
            return "its trip count is not known"
        if count > max(limit, 1):
            return f"it makes {'' if trips.is_exact else 'up to '}{count} trips, and the limit is {limit}"
        if rounds.is_eager or count == 0:
            return ""
        if loop.control() & LoopControl.Unroll:
            if rounds.context.is_legalizing or (rounds.is_tuning and not _only_copies_loops(facts, loop)):
                return ""
            reason = _why_copies_gain_little(facts, trips, count)
            # Invariant code must get one shape in every shader.
            if not reason or facts.feeds_invariant(loop) or self._can_spare(rounds, facts, trips, count):
                return ""
            return f"{reason}, so its hint is left to the driver"
        if count == 1:
            return ""
        if facts.feeds_invariant(loop):
            return FEEDS_INVARIANT
        if loop.has_inner_loops:  # Decided from the totals where possible, or a deep nest would be read at each level.
            if not rounds.is_tuning:
                return _WOULD_GROW
            if loop.size > _TO_FREE_AN_ARRAY:
                return f"it has inner loops, and {loop.size} instructions already"
        constants = _constant_in_each_trip(facts, loop)
        before, size = _sizes(facts, trips, count, constants)
        if size <= before and not loop.has_inner_loops:
            return ""
        if not rounds.is_tuning:
            return _WOULD_GROW
        arrays = _arrays_indexed_by(facts, loop, constants)
        if not arrays and (loop.has_inner_loops or not trips.is_exact):
            return "the branches that would stay leave too little to gain"
        if size > (_TO_FREE_AN_ARRAY if arrays else _TO_SAVE_BRANCHES):
            return f"it would become about {size} instructions"
        if arrays and not self._has_room(rounds, facts, loop, arrays):
            return "its arrays would not fit the register budget"
        return ""

    def _can_spare(self, rounds: Rounds, facts: LoopFacts, trips: Trips, count: int) -> bool:
        """Hints that gain little are followed until their copies have added a quarter to the module."""
        loop = trips.loop
        is_copied_again = loop.parent is not None and loop.parent.control() & LoopControl.Unroll != 0
        if loop.has_inner_loops or is_copied_again:
            return False
        if self._spare < 0:
            self._spare = max(_LEAST_SPARE, count_instructions(rounds.context.module) // 4)
        before, after = _sizes(facts, trips, count, _constant_in_each_trip(facts, loop))
        if after - before > self._spare:
            return False
        self._spare -= after - before
        return True

    def _has_room(self, rounds: Rounds, facts: LoopFacts, loop: Loop, arrays: list[Inst]) -> bool:
        """Scratch memory is so slow that getting rid of it is worth half the waves."""
        pressure = self._pressure
        if pressure is None:
            pressure = self._pressure = Pressure(Liveness(facts.nest.module, facts.nest.function), rounds.needs())
            self._budget = min(2 * register_budget(rounds.target, pressure), register_steps(rounds.target)[-1])
        added = sum([rounds.needs().size_of(content_type(array)) for array in arrays])
        return pressure.loops[loop.construct][VECTOR] + added <= self._budget


def _sizes(facts: LoopFacts, trips: Trips, count: int, constants: dict[Inst, None]) -> tuple[int, int]:
    """About how many instructions the loop has, and how many its trips would have once folded."""
    loop = trips.loop
    branches = len([block for block in facts.nest.blocks(loop) if len(block.successors) > 1])
    branches -= len([exit_ for exit_ in trips.exits if exit_.is_exact])
    # A branch that stays has its labels and a merge instruction. A loop has those too, and its phis.
    kept = loop.size - len([inst for inst in constants if inst.op != op.Phi]) - len(loop.header.phis())
    return loop.size + 5 * branches + 7, count * (kept + 5 * branches)


def _why_copies_gain_little(facts: LoopFacts, trips: Trips, count: int) -> str:
    """Copies pay where they run on as straight code, or make indexes constant. Others save only the loop's own test."""
    nest, loop = facts.nest, trips.loop
    outer = loop.parent
    if loop.has_inner_loops and count > 1:
        return "it has an inner loop that stays"
    if outer is not None and outer.control() & LoopControl.Unroll and facts.trips(outer).count() is None:
        reason = "each copy would keep a branch, in a hinted loop that stays"
    elif count == 1:
        return ""
    elif not trips.is_exact or has_continue(nest, loop):
        reason = "each copy would keep a break or a continue"
    elif loop.effect is not None and any(inst.op == op.ControlBarrier for inst in nest.instructions(loop)):
        reason = "each copy would keep a barrier and a branch"
    else:
        return ""
    constants = _constant_in_each_trip(facts, loop)
    ends = [block.terminator() for block in nest.blocks(loop) if len(block.successors) > 1]
    if all(condition_of(end) in constants for end in ends):
        return ""
    # Each element of an array that is kept in registers would need a phi at every break.
    frees_array = trips.is_exact and len(_arrays_indexed_by(facts, loop, constants)) > 0
    return "" if frees_array or _picks_descriptors(facts, loop, constants) else reason


def _only_copies_loops(facts: LoopFacts, loop: Loop) -> bool:
    """Whether its inner loops stay even in a driver, and no index becomes constant to make up for their copies."""
    if not loop.has_inner_loops:
        return False
    for block in facts.nest.blocks(loop)[1:]:
        inner = facts.nest.loop_of(block)
        if inner is not None and inner.header is block:
            test = facts.trips(inner).sole_test()
            if test is None or any(arg.block is None for arg in condition_of(test.block.terminator()).args):
                return False  # Its limit may be a specialisation constant.
    constants = _constant_in_each_trip(facts, loop)
    return not _arrays_indexed_by(facts, loop, constants) and not _picks_descriptors(facts, loop, constants)


def _picks_descriptors(facts: LoopFacts, loop: Loop, constants: dict[Inst, None]) -> bool:
    for inst in facts.nest.instructions(loop):
        if is_access_chain(inst) and len(inst.args) > 1 and first_index(inst) in constants:
            base = base_of(inst)
            if base.op == op.Variable and storage_of(base) in DESCRIPTOR_CLASSES:
                return True
    return False


def _all_trips(trips: Trips) -> str:
    extent = "all" if trips.is_exact else "up to"
    return f"{extent} 1 trip" if trips.count() == 1 else f"{extent} {trips.count()} trips"


def _constant_in_each_trip(facts: LoopFacts, loop: Loop) -> dict[Inst, None]:
    """An estimate of what would fold: counters that start at a constant, and all that is made of them alone."""
    nest = facts.nest
    starts = [(phi, entry_value(loop, phi)) for phi in loop.header.phis()]
    phis = [phi for phi, first in starts if first is not None and IS_KNOWN[first.op]]
    body = [inst for inst in nest.instructions(loop) if effects.effect_of(nest.module, inst) <= effects.PURE]
    constants: dict[Inst, None] = {}
    for _ in range(2):  # The second time without the phis that take something else in their next trip.
        constants = dict.fromkeys(phis)
        for inst in body:
            if all(IS_KNOWN[arg.op] or arg in constants or arg.op == op.ExtInstImport for arg in inst.args):
                constants[inst] = None
        phis = [phi for phi in phis if all(IS_KNOWN[arg.op] or arg in constants for arg in phi.args[::2])]
    return constants


def _arrays_indexed_by(facts: LoopFacts, loop: Loop, constants: dict[Inst, None]) -> list[Inst]:
    arrays: dict[Inst, None] = {}
    for inst in facts.nest.instructions(loop):
        if any(index in constants for index, _ in indexed_arrays(inst)):
            root = root_of(inst)
            if root.op == op.Variable and is_private_storage(storage_of(root)):
                arrays[root] = None
    return list(arrays)


def unroll_fully(trips: Trips, rewrite: Rewrite) -> None:
    copies = Copies(rewrite, trips.loop)
    for trip in range(trips.latest + 1):
        copies.add_trip(known_exits(trips, trip))
    copies.finish()


def _unroll_by(trips: Trips, factor: int, rewrite: Rewrite) -> None:
    """An exit whose trip is known stays in one copy alone, so no loop is needed for the remainder."""
    bodies: list[Known] = [{} for _ in range(factor)]
    for exit_ in trips.exits:
        for position in range(factor if exit_.is_exact and exit_.latest != NEVER else 0):
            if position != exit_.latest % factor:
                settle(bodies[position], exit_, False)
    copies = Copies(rewrite, trips.loop)
    copies.add_unrolled_loop(bodies)
    copies.finish()
