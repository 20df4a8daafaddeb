"""The trips of loops, for the cycle estimate. Without them, unrolling a long loop would seem to slow it down."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.float_rules import FloatRules
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import LoopNest
from wavec.analysis.memory import MemoryFacts
from wavec.ir.core import Block, Function
from wavec.ir.module import Module

_MOST_TRIPS: Final = 64


@final
class TripCounts:
    def __init__(self, module: Module, memory: MemoryFacts) -> None:
        self._module = module
        self._memory = memory
        self._facts: dict[Function, LoopFacts] = {}

    def of(self, header: Block) -> int | None:
        """A large maximum says little about the usual count, so it counts as unknown."""
        facts = self._facts.get(header.function)
        if facts is None:
            nest = LoopNest(self._module, self._memory, header.function)
            facts = self._facts[header.function] = LoopFacts(nest, FloatRules(self._module, False), _MOST_TRIPS)
        loop = facts.nest.loop_of(header)
        assert loop is not None
        trips = facts.trips(loop)
        count = trips.count()
        return (
            None if count is None or (count > _MOST_TRIPS and not trips.is_exact) else max(min(count, _MOST_TRIPS), 1)
        )
