"""The loop analyses of one function, each made when first asked for."""

from typing import final

from wavec.analysis.float_rules import FloatRules
from wavec.analysis.loops.evolution import Evolution
from wavec.analysis.loops.linear import Linear
from wavec.analysis.loops.nest import Loop, LoopNest
from wavec.analysis.loops.trips import Exit, Trips
from wavec.ir.core import Block, Inst
from wavec.ir.operands import pointer_of, storage_of
from wavec.ir.pointers import is_read
from wavec.spirv import op
from wavec.spirv.enums import StorageClass


@final
class LoopFacts:
    def __init__(self, nest: LoopNest, float_rules: FloatRules, horizon: int) -> None:
        self.nest = nest
        self.evolution = Evolution(nest)
        self._float_rules = float_rules
        self._horizon = horizon
        self._trips: dict[Loop, Trips] = {}
        self._unread: dict[Inst, bool] = {}

    def trips(self, loop: Loop) -> Trips:
        trips = self._trips.get(loop)
        if trips is None:
            trips = self._trips[loop] = Trips(self.evolution, self._float_rules, loop, self._horizon)
        return trips

    def feeds_invariant(self, loop: Loop) -> bool:
        """Reshaping such a loop in only one of two shaders would let a driver fold constants in only one."""
        return self._float_rules.feeds_invariant(loop.header.terminator())

    def is_unread_store(self, inst: Inst) -> bool:
        """A rewrite into SSA form may leave the stores to a counter's variable behind."""
        variable = pointer_of(inst) if inst.op == op.Store else inst
        if inst.op != op.Store or variable.op != op.Variable or storage_of(variable) != StorageClass.Function:
            return False
        if variable not in self._unread:
            self._unread[variable] = not is_read(variable)
        return self._unread[variable] and self.nest.memory.is_plain(inst)

    def last_trip(self, loop: Loop, block: Block) -> int:
        """No later trip runs `block`."""
        trips = self.trips(loop)
        last = trips.bound
        for exit_ in trips.exits:
            if exit_.bound == last and self.follows(loop, exit_, block):
                return last - 1
        return last

    def symbolic_count(self, loop: Loop, block: Block) -> Linear | None:
        """How many trips could run `block`, if any does."""
        test = self.trips(loop).sole_test()
        return test.symbolic if test is not None and self.follows(loop, test, block) else None

    def follows(self, loop: Loop, exit_: Exit, block: Block) -> bool:
        """Whether `block` runs only in trips that have passed the exit."""
        stay = exit_.stay
        return stay is not None and stay is not loop.header and self.nest.dominators.dominates(stay, block)
