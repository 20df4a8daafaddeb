"""`loop-peel=N`: take the first or last trips out of a loop, where that settles a branch in the rest.

for (i = 0; i < n; i++) { if (i == 0) a(); b(i); }    becomes    if (0 < n) { a(); b(0); for (i = 1; i < n; i++) b(i); }

Every copy keeps the exit tests whose outcome is not known, so the same trips run in the same order. A comparison is
settled only if the counter, with its wrap-around, changes the outcome just once.
"""

from functools import partial
from typing import Final, final

from wavec.analysis.loops.comparisons import EQUAL, FLOAT, GREATER, LESS, SIGNED, Comparison, comparison_of, conjuncts
from wavec.analysis.loops.evolution import Recurrence
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.modular import NEVER, first_failure, loosest_limit
from wavec.analysis.loops.nest import Loop
from wavec.analysis.loops.trips import Exit, Trips
from wavec.ir.core import Inst
from wavec.ir.operands import condition_of, control_mask
from wavec.ir.types import bit_width, lane_count
from wavec.passes.context import PassContext
from wavec.passes.loops.copies import Copies, Known, copy_size, known_exits, settle
from wavec.passes.loops.detach import copying_obstacle
from wavec.passes.loops.obstacles import FEEDS_INVARIANT
from wavec.passes.loops.rewrite import Rewrite
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.options import ALWAYS, HINTED, Options
from wavec.spirv import op
from wavec.spirv.enums import LoopControl

_EAGER_GROWTH: Final = 1000
_MODEST_GROWTH: Final = 150


def peel_loops(context: PassContext, options: Options) -> bool:
    if options.policy == HINTED and not _has_peel_hint(context):
        return False
    default = _EAGER_GROWTH if options.policy == ALWAYS else _MODEST_GROWTH
    return Rounds(context, options).run(_Chooser(default if options.number is None else options.number).choose)


def _has_peel_hint(context: PassContext) -> bool:
    for function in context.module.functions:
        for block in function.blocks:
            if block.is_loop_header() and control_mask(block.body_end()) & LoopControl.PeelCount:
                return True
    return False


@final
class _Turn:
    """A comparison that is `before` up to some trip, and the opposite from that trip to the end."""

    def __init__(self, comparison: Inst, before: bool, trip: int) -> None:
        self.comparison = comparison
        self.before = before
        self.trip = trip


@final
class _Chooser:
    def __init__(self, most_growth: int) -> None:
        self._most_growth = most_growth

    def choose(self, rounds: Rounds, facts: LoopFacts) -> list[Edit]:
        context, edits = rounds.context, list[Edit]()
        for loop in reversed(facts.nest.loops):
            if not rounds.is_free(loop) or not (
                rounds.is_eager or rounds.is_tuning or loop.hint(LoopControl.PeelCount)
            ):
                continue
            if facts.feeds_invariant(loop):
                rounds.decline(loop, FEEDS_INVARIANT)
                continue
            if copy_size(loop) > self._most_growth:
                rounds.decline(
                    loop, f"one copy of it would add more than the limit of {self._most_growth} instructions"
                )
                continue
            label, plan = loop.header.label, _plan(facts, loop)
            if plan is None:
                rounds.decline(loop, "peeling would settle no branch")
                continue
            edit, copies, message = plan
            growth = copies * copy_size(loop)
            if loop.control() & LoopControl.DontUnroll and not rounds.is_eager:
                rounds.decline(loop, "the loop is marked DontUnroll")
            elif growth > self._most_growth:
                rounds.decline(loop, f"the code would grow by about {growth}, and the limit is {self._most_growth}")
            elif reason := copying_obstacle(context, facts.nest, loop):
                rounds.decline(loop, reason)
            elif rounds.spend(loop, growth):
                rounds.claim(loop)
                if rounds.options.number is not None:  # N is for the whole module, and a default for each loop.
                    self._most_growth -= growth
                context.did(label, message)
                edits.append(edit)
        return edits


def _plan(facts: LoopFacts, loop: Loop) -> tuple[Edit, int, str] | None:
    """The edit, how many copies of the loop it adds, and a remark."""
    trips = facts.trips(loop)
    if hinted := loop.hint(LoopControl.PeelCount):
        hinted = min(hinted, trips.latest)
        return (
            (partial(_peel_front, trips, hinted, []), hinted, f"peeled {hinted} trips, as hinted") if hinted else None
        )
    comparisons = _branch_comparisons(facts, trips)
    turns = [turn for turn in [_turn(facts, trips, inst) for inst in comparisons] if turn is not None]
    test = trips.sole_test()
    if test is not None and not (test.block is loop.latch or trips.is_at_top(test)):
        test = None
    if turns:
        trip = min([turn.trip for turn in turns])
        turns = [turn for turn in turns if turn.trip == trip]
        counter = _plain_counter(facts, trips)
        if test is not None and test.block is not loop.latch:  # The first loop ends by running its top once more.
            counter = counter if all(facts.follows(loop, test, turn.comparison.parent()) for turn in turns) else None
        if trip > 1 and test is not None and test.is_exact and test.latest != NEVER and counter is not None:
            rest = (trips.count() or 0) - trip
            what = (
                "the last trip" if rest == 1 else f"the last {rest} trips" if rest < trip else f"the first {trip} trips"
            )
            return partial(_split, trips, test, counter, turns), 1, f"peeled {what}"
        return (
            partial(_peel_front, trips, trip, turns),
            trip,
            f"peeled the first {f'{trip} trips' if trip > 1 else 'trip'}",
        )
    if test is not None and test.block is not loop.latch:
        turns = [turn for turn in [_last_turn(facts, trips, test, inst) for inst in comparisons] if turn is not None]
        if turns:
            return partial(_peel_last, trips, test, turns), 1, "peeled the last trip"
    return None


def _branch_comparisons(facts: LoopFacts, trips: Trips) -> list[Inst]:
    """The scalar comparisons of the loop that its branches and selects go by, apart from its exit tests."""
    nest, loop = facts.nest, trips.loop
    tests = [exit_.block.terminator() for exit_ in trips.exits if exit_.latest == trips.latest != NEVER]
    tests += [exit_.block.terminator() for exit_ in trips.exits if exit_.counter is not None]
    found: dict[Inst, None] = {}
    for inst in nest.instructions(loop):
        if (inst.op == op.BranchConditional or inst.op == op.Select) and inst not in tests:
            for (part, _), _ in conjuncts(condition_of(inst), True) + conjuncts(condition_of(inst), False):
                if lane_count(part.type) == 1 and nest.defines(loop, part):
                    found[part] = None
    return list(found)


def _sides(facts: LoopFacts, loop: Loop, inst: Inst) -> tuple[Comparison, Recurrence, Recurrence] | None:
    """A comparison of a counter, on the left, with something that the loop does not change."""
    comparison = comparison_of((inst, 0))
    if comparison is None or comparison.kind == FLOAT:
        return None
    left = facts.evolution.recurrence(comparison.left, loop.header, loop)
    right = facts.evolution.recurrence(comparison.right, loop.header, loop)
    if left is None or right is None or bool(left.strides) == bool(right.strides):
        return None
    return (comparison, left, right) if left.strides else (comparison.swapped(), right, left)


def _turn(facts: LoopFacts, trips: Trips, inst: Inst) -> _Turn | None:
    sides = _sides(facts, trips.loop, inst)
    if sides is None:
        return None
    comparison, left, right = sides
    start, limit, stride = left.base, right.base, left.strides[trips.loop]
    if not comparison.is_ordering():  # Equality does not care what is added to both sides.
        start, limit = start.plus(limit, -1), limit.times(0)
    if start.terms or limit.terms:
        return None
    before = first_failure(comparison, start.constant, stride, limit.constant) > 0
    comparison = comparison if before else comparison.negated()
    trip = first_failure(comparison, start.constant, stride, limit.constant)
    back = trip + first_failure(comparison.negated(), start.constant + stride * trip, stride, limit.constant)
    return _Turn(inst, before, trip) if trip <= facts.last_trip(trips.loop, inst.parent()) < back else None


def _last_turn(facts: LoopFacts, trips: Trips, test: Exit, inst: Inst) -> _Turn | None:
    """A comparison such as `i == n - 1` or `i + 1 < n`, in a loop that runs while `i < n`."""
    loop, stays, counter, count = trips.loop, test.test, test.counter, test.symbolic
    sides = _sides(facts, loop, inst)
    if sides is None or stays is None or counter is None or count is None or counter.base.terms:
        return None
    comparison, left, right = sides
    stride = counter.strides[loop]
    onward = LESS if stride > 0 else GREATER
    is_plain = (
        lane_count(stays.left[0].type) == 1 == lane_count(stays.right[0].type) and stays.width == comparison.width
    )
    if not is_plain or stays.relation != onward or left.strides[loop] != stride:
        return None
    if (counter.base.constant - loosest_limit(stays)) % (1 << stays.width) == 0:
        return None  # One step on, the counter would wrap.
    if not facts.follows(loop, test, inst.parent()):
        return None
    meeting = right.base.plus(left.base, -1).times(stride).plus(count, -1)  # The trip of equal sides, less the count.
    lead = (left.base.constant - counter.base.constant) * stride
    if meeting.terms or meeting.constant != -1:
        return None
    if comparison.is_ordering() and (comparison.kind != stays.kind or left.base.terms or not 0 <= lead <= 1):
        return None
    before, at_last = comparison.relation & onward != 0, comparison.relation & EQUAL != 0
    return _Turn(inst, before, NEVER) if before != at_last else None


def _plain_counter(facts: LoopFacts, trips: Trips) -> tuple[Inst, int, int] | None:
    """A scalar phi that has a different, known value in each trip, with its start and step."""
    for phi in trips.loop.header.phis():
        counter = facts.evolution.counter(trips.loop, (phi, 0)) if lane_count(phi.type) == 1 else None
        if counter is not None and counter.start is not None and not counter.start.terms and not counter.step.terms:
            if 0 < abs(counter.step.constant) * (trips.latest + 1) < 1 << counter.step.width:
                return phi, counter.start.constant, counter.step.constant
    return None


def _known(turns: list[_Turn], is_before: bool) -> Known:
    return {turn.comparison: turn.before == is_before for turn in turns}


def _peel_front(trips: Trips, count: int, turns: list[_Turn], rewrite: Rewrite) -> None:
    copies = Copies(rewrite, trips.loop)
    for trip in range(count):
        copies.add_trip(_known(turns, True) | known_exits(trips, trip))
    copies.add_loop(_known(turns, False))
    copies.finish()


def _split(trips: Trips, test: Exit, counter: tuple[Inst, int, int], turns: list[_Turn], rewrite: Rewrite) -> None:
    """Two loops, which cost one copy however many trips the first takes."""
    phi, start, step = counter
    pool, trip, branch = rewrite.context.pool(), turns[0].trip, test.block.terminator()
    mask = (1 << bit_width(phi.type)) - 1
    last = trip - 1 if test.block is trips.loop.latch else trip  # The trip in which the first loop is left.
    rest = (trips.count() or 0) - trip
    copies = Copies(rewrite, trips.loop)
    first = copies.add_loop(_known(turns, True))
    operands = [first[phi], pool.scalar(phi.result_type(), start + step * last & mask)]
    _set_test(rewrite, first[branch], op.IEqual if test.leaves_if else op.INotEqual, operands)
    copies.assign(phi, pool.scalar(phi.result_type(), start + step * trip & mask))
    if rest > 1:
        copies.add_loop(_known(turns, False))
    else:
        for later in range(trip, trips.latest + 1):
            copies.add_trip(_known(turns, False) | known_exits(trips, later))
    copies.finish()


def _peel_last(trips: Trips, test: Exit, turns: list[_Turn], rewrite: Rewrite) -> None:
    """The loop runs while `i + 1 < n`, and one more trip follows if `i < n`."""
    stays, counter, branch = test.test, test.counter, test.block.terminator()
    assert stays is not None and counter is not None
    pool, (index, _), (limit, _) = rewrite.context.pool(), stays.left, stays.right
    stride = counter.strides[trips.loop]
    copies = Copies(rewrite, trips.loop)
    first = copies.add_loop(_known(turns, True))
    end = first[branch].parent().body_end()
    operands = [first[index], pool.scalar(index.result_type(), 1)]
    ahead = rewrite.module.new_before(end, op.IAdd if stride > 0 else op.ISub, index.type, operands)
    bound = first.get(limit, limit)
    operands = [ahead, bound] if stride > 0 else [bound, ahead]
    if stays.kind == SIGNED:
        _set_test(rewrite, first[branch], op.SGreaterThanEqual if test.leaves_if else op.SLessThan, operands)
    else:
        _set_test(rewrite, first[branch], op.UGreaterThanEqual if test.leaves_if else op.ULessThan, operands)
    copies.add_trip(_known(turns, False))
    leaving: Known = {}
    settle(leaving, test, True)
    copies.add_trip(leaving)
    copies.finish()


def _set_test(rewrite: Rewrite, branch: Inst, opcode: int, operands: list[Inst]) -> None:
    end = branch.parent().body_end()
    branch.set_arg(0, rewrite.module.new_before(end, opcode, rewrite.context.pool().bool_type(), operands))
