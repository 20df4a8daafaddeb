"""Whether two loops count alike: the same start, step, condition and bound, for counters of any kind."""

from typing import Final, final

from wavec.analysis.loops.components import constant_bits
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop, back_edge_value, entry_value
from wavec.analysis.loops.trips import Exit
from wavec.ir import effects
from wavec.ir.core import Inst
from wavec.ir.types import UNKNOWN, bit_width, lane_count
from wavec.spirv import op

_MOST_STEPS: Final = 64


@final
class Twins:
    def __init__(self, facts: LoopFacts, first: Loop, second: Loop) -> None:
        self._facts = facts
        self._first = first
        self._second = second
        self.phis: dict[Inst, Inst] = {}  # Of the second loop, each with the phi of the first that always equals it.
        self._steps = 0

    def count_alike(self, first: Exit, second: Exit) -> bool:
        ours, theirs = first.test, second.test
        if ours is None or theirs is None or ours.kind != theirs.kind or ours.relation != theirs.relation:
            return False
        if ours.left[1] != theirs.left[1] or ours.right[1] != theirs.right[1]:
            return False
        return self._are_equal(ours.left[0], theirs.left[0]) and self._are_equal(ours.right[0], theirs.right[0])

    def _are_equal(self, ours: Inst, theirs: Inst) -> bool:
        """In trips of the same number. Two phis are taken to be equal while what they become is compared."""
        evolution = self._facts.evolution
        self._steps += 1
        if ours is theirs:
            return evolution.is_invariant(ours, self._first)
        if constant_bits((ours, 0)) != UNKNOWN:
            is_alike = bit_width(ours.type) == bit_width(theirs.type) and lane_count(ours.type) == lane_count(
                theirs.type
            )
            return is_alike and constant_bits((ours, 0)) == constant_bits((theirs, 0))
        if self._steps > _MOST_STEPS or ours.op != theirs.op or ours.type is not theirs.type or ours.block is None:
            return False
        if ours.op == op.Phi:
            return self._are_equal_phis(ours, theirs)
        if ours.literals != theirs.literals or len(ours.args) != len(theirs.args) or not ours.args:
            return False
        if ours.op == op.Load:  # Only the loops themselves are known to leave memory alone.
            nest = self._facts.nest
            if not nest.defines(self._first, ours) or not nest.defines(self._second, theirs):
                return False
            if not evolution.depends_only_on_operands(ours, self._first):
                return False
            if not evolution.depends_only_on_operands(theirs, self._second):
                return False
        elif effects.effect_of(self._facts.nest.module, ours) > effects.PURE:
            return False
        return all(self._are_equal(ours.args[slot], theirs.args[slot]) for slot in range(len(ours.args)))

    def _are_equal_phis(self, ours: Inst, theirs: Inst) -> bool:
        if ours.block is not self._first.header or theirs.block is not self._second.header:
            return False
        if theirs in self.phis:
            return self.phis[theirs] is ours
        self.phis[theirs] = ours
        our_start, their_start = entry_value(self._first, ours), entry_value(self._second, theirs)
        if our_start is None or their_start is None or not self._are_equal(our_start, their_start):
            return False
        return self._are_equal(back_edge_value(self._first, ours), back_edge_value(self._second, theirs))
