"""The exits of a loop, and how many trips it makes."""

from typing import Final, final

from wavec.analysis.float_rules import FloatRules
from wavec.analysis.loops.comparisons import (
    EQUAL,
    FLOAT,
    GREATER,
    LESS,
    UNSIGNED,
    Comparison,
    comparison_of,
    conjuncts,
    constant_limits,
)
from wavec.analysis.loops.components import Component, component_of, constant_bits
from wavec.analysis.loops.evolution import Evolution, Recurrence
from wavec.analysis.loops.linear import Linear
from wavec.analysis.loops.modular import NEVER, first_failure, latest_failure, loosest_limit
from wavec.analysis.loops.nest import Loop
from wavec.analysis.loops.stepping import Stepper
from wavec.ir import effects
from wavec.ir.arithmetic import NO_RESULT
from wavec.ir.core import Block
from wavec.ir.operands import condition_of
from wavec.ir.pointers import indexed_arrays
from wavec.ir.types import UNKNOWN
from wavec.spirv import op

MOST_STEPPED_TRIPS: Final = 4096


@final
class Exit:
    """An edge after which the loop does not repeat. Trips count from 0."""

    def __init__(self, block: Block, target: Block) -> None:
        self.block = block
        self.target = target
        self.leaves_if = target.label in block.terminator().args[1:2]  # The value of a conditional branch's condition.
        self.stay: Block | None = None  # The other way, if the branch is a test that every trip makes.
        self.latest = NEVER  # The trip in which the exit is taken, at the latest.
        self.bound = NEVER  # The same, also counting on the range of the counter's type.
        self.is_exact = False  # Whether it is taken in trip `latest` and not before.
        self.test: Comparison | None = None  # What holds while the loop stays, if one comparison says it all.
        self.counter: Recurrence | None = None  # The left side of `test`.
        self.symbolic: Linear | None = None  # The trip in which it is taken, unless that is the first.


@final
class Trips:
    def __init__(self, evolution: Evolution, float_rules: FloatRules, loop: Loop, horizon: int) -> None:
        """`horizon` is how many trips are run one by one where no formula applies."""
        self.loop = loop
        self._evolution = evolution
        self._float_rules = float_rules
        self._horizon = horizon
        nest = evolution.nest
        self.exits = [Exit(block, target) for block, target in nest.exit_edges(loop)]
        self.deciding: Exit | None = None  # The exit with the earliest `latest`.
        self.latest = self.bound = NEVER if loop.repeats else 0
        self.is_exact = loop.ending is None or not loop.has_inner_loops or not loop.repeats
        for exit_ in self.exits if loop.repeats else []:
            if exit_.block.terminator().op == op.BranchConditional and nest.runs_every_trip(loop, exit_.block):
                self._count(exit_)
            if exit_.latest < self.latest:
                self.deciding, self.latest = exit_, exit_.latest
            self.bound = min(self.bound, exit_.bound)
            self.is_exact = self.is_exact and exit_.is_exact
        self.is_exact = self.is_exact and self.latest != NEVER

    def count(self) -> int | None:
        """How often the body runs, at most. A test at the top makes no trip of its own."""
        if self.latest == NEVER:
            return None
        return self.latest if self.deciding is not None and self.is_at_top(self.deciding) else self.latest + 1

    def sole_test(self) -> Exit | None:
        """The only exit, if it is a test that leads straight to the merge block."""
        if len(self.exits) != 1 or self.loop.ending is not None or self.exits[0].stay is None:
            return None
        return self.exits[0] if self.exits[0].target is self.loop.merge else None

    def is_at_top(self, exit_: Exit) -> bool:
        """Whether the exit is a test with no effect or inner loop before it, and with a body after it."""
        nest = self._evolution.nest
        if exit_.stay is None or exit_.stay is self.loop.header or exit_ is not self.exits[0]:
            return False
        for block in nest.order[self.loop.start : nest.position(exit_.block) + 1]:
            if nest.loop_of(block) is not self.loop:
                return False
            end = block.body_end()
            inst = block.first
            while inst is not None and inst is not end:
                effect = effects.effect_of(nest.module, inst)
                if effect == effects.WRITES or (effect == effects.READS and nest.memory.must_read(inst)):
                    return False
                inst = inst.next
        return True

    def guess(self) -> int | None:
        """The trips for which the arrays that a counter indexes have room. Nothing may rely on it."""
        guesses: list[int] = []
        nest = self._evolution.nest
        for block in nest.blocks(self.loop):
            for inst in block.instructions() if nest.loop_of(block) is self.loop else []:
                for index, length in indexed_arrays(inst):
                    found = self._evolution.recurrence(component_of(index), block, self.loop)
                    if found is not None and found.strides:
                        stride, first = found.strides[self.loop], found.base.constant
                        is_known = not found.base.terms and 0 <= first < length
                        room = length if not is_known else length - first if stride > 0 else first + 1
                        guesses.append(-(-room // abs(stride)))
        return min(guesses) if guesses else None

    def _count(self, exit_: Exit) -> None:
        branch = exit_.block.terminator()
        exit_.stay = branch.args[2 if exit_.leaves_if else 1].parent()
        parts = conjuncts(condition_of(branch), not exit_.leaves_if)
        exit_.is_exact = True
        for component, wanted in parts:
            exit_.is_exact &= self._count_part(exit_, component, wanted)
        exit_.bound = min(exit_.bound, exit_.latest)
        if len(parts) > 1:
            exit_.test = exit_.counter = exit_.symbolic = None

    def _count_part(self, exit_: Exit, component: Component, wanted: bool) -> bool:
        """Lower the exit's limits by one part of its condition, and say whether that is all there is to the part."""
        if constant_bits(component) != UNKNOWN:
            exit_.latest = exit_.latest if constant_bits(component) == int(wanted) else 0
            return True
        test = comparison_of(component)
        if test is None:
            return False
        test = test if wanted else test.negated()
        left, right = self._recurrence(test, test.left), self._recurrence(test, test.right)
        if self._is_limit(test.left, left) or (left is None and right is not None and right.strides):
            test, left, right = test.swapped(), right, left
        exit_.test = test
        if left is not None and left.strides:
            exit_.counter = left
            if self._solve(exit_, test, left, right):
                return True
            if left.base.terms or right is None or right.base.terms:
                return False
        return self._run(exit_, test)

    def _recurrence(self, test: Comparison, side: Component) -> Recurrence | None:
        return None if test.kind == FLOAT else self._evolution.recurrence(side, self.loop.header, self.loop)

    def _is_limit(self, side: Component, found: Recurrence | None) -> bool:
        return self._evolution.is_invariant(side[0], self.loop) if found is None else not found.strides

    def _solve(self, exit_: Exit, test: Comparison, left: Recurrence, right: Recurrence | None) -> bool:
        stride, modulus = left.strides[self.loop], 1 << test.width
        limits = constant_limits(self._evolution.nest.module, test)
        if right is not None and not right.strides and not right.base.terms:
            limits = [right.base.constant % modulus]
            if not left.base.terms:
                exit_.latest = min(exit_.latest, self._failure(test, left, limits[0]))
                return True
        if right is not None:
            gap = left.base.plus(right.base, -1)
            closing = stride - right.strides.get(self.loop, 0)
            if not right.strides and abs(stride) == 1 and test.relation & (LESS if stride > 0 else GREATER):
                exit_.symbolic = gap.times(-stride).shifted(1 if test.relation & EQUAL else 0)
            if not gap.terms and (test.relation == EQUAL or not test.relation & EQUAL):
                # Whatever the unknowns are, a strict comparison fails when its sides meet.
                relation = EQUAL if test.relation == EQUAL else LESS | GREATER
                meeting = first_failure(Comparison(UNSIGNED, relation, test.left, test.right), gap.constant, closing, 0)
                if relation == test.relation or meeting * abs(closing) < modulus // 4:
                    exit_.latest = min(exit_.latest, meeting)
                if relation == test.relation:
                    return True
        for limit in limits:
            failure = self._failure(test, left, limit)
            exit_.bound = min(exit_.bound, failure)
            if not left.base.terms or failure * abs(stride) < modulus // 4:  # Else it says no more than the type does.
                exit_.latest = min(exit_.latest, failure)
        if test.is_ordering():
            exit_.bound = min(exit_.bound, self._failure(test, left, loosest_limit(test)))
        return False

    def _failure(self, test: Comparison, counter: Recurrence, limit: int) -> int:
        if counter.base.terms:
            return latest_failure(test, counter.strides[self.loop], limit)
        return first_failure(test, counter.base.constant, counter.strides[self.loop], limit)

    def _run(self, exit_: Exit, test: Comparison) -> bool:
        module = self._evolution.nest.module
        stepper = Stepper(module, self._float_rules, self.loop, [test.left, test.right])
        moving = 0
        if stepper.value(0) == NO_RESULT:
            test, moving = test.swapped(), 1
        is_whole = stepper.value(1 - moving) != NO_RESULT
        limits = [] if is_whole else constant_limits(module, test)
        for trip in range(self._horizon + 1 if is_whole or limits else 0):
            value = stepper.value(moving)
            if is_whole:
                limits = [stepper.value(1 - moving)]
            if value == NO_RESULT or NO_RESULT in limits:
                return False
            for limit in limits:
                if not test.holds(value, limit):
                    exit_.latest = min(exit_.latest, trip)
                    return is_whole
            if not stepper.advance():
                return is_whole
        return False
