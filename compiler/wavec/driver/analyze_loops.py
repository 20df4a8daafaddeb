"""What the loop analyses find, as plain records."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Literal

from wavec.analysis.divergence.affine import is_integer
from wavec.analysis.loops.components import Component, component_of, operands_of
from wavec.analysis.loops.dependence import MOST_PAIRS, Access, accesses_of, dependence
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.linear import Linear
from wavec.analysis.loops.modular import NEVER
from wavec.analysis.loops.nest import Loop, back_edge_value, entry_value
from wavec.analysis.loops.subscripts import EARLIER, LATER, SAME, Level
from wavec.ir.core import Inst
from wavec.ir.operands import pointer_of
from wavec.ir.types import lane_count
from wavec.spirv import op

_DIRECTIONS = {EARLIER: "<", SAME: "=", LATER: ">", EARLIER | SAME: "<=", LATER | SAME: ">=", EARLIER | LATER: "<>"}


@dataclass(frozen=True)
class TripCount:
    kind: Literal["exact", "maximum", "guess", "unknown"]
    count: int | None

    def __str__(self) -> str:
        return "trips: unknown" if self.count is None else f"trips: {self.count} ({self.kind})"


@dataclass(frozen=True)
class CounterFacts:
    value: str
    start: str | None
    step: str

    def __str__(self) -> str:
        return f"counter {self.value}: starts at {self.start or 'one of several values'}, steps by {self.step}"


@dataclass(frozen=True)
class ExitFacts:
    block: str
    target: str
    trip: int | None
    """The trip, from 0, in which it is taken at the latest."""
    exact: bool

    def __str__(self) -> str:
        when = "" if self.trip is None else f", {'in' if self.exact else 'by'} trip {self.trip}"
        return f"exit from {self.block} to {self.target}{when}"


@dataclass(frozen=True)
class DependenceFacts:
    """The vectors have an entry for each of `loops`. A distance is the sink's trip less the source's."""

    source: str
    sink: str
    loops: list[str]
    directions: list[str]
    distances: list[int | None]
    irrelevant: list[bool]

    def __str__(self) -> str:
        entries = [
            f"{loop} irrelevant" if irrelevant else f"{loop} {direction}" + ("" if distance is None else f" {distance}")
            for loop, direction, distance, irrelevant in zip(
                self.loops, self.directions, self.distances, self.irrelevant, strict=True
            )
        ]
        return f"dependence between {self.source} and {self.sink}: {', '.join(entries)}"


class LoopReport:
    def __init__(self, facts: LoopFacts, name: Callable[[Inst], str]) -> None:
        self._facts = facts
        self._name = name
        self._own_values: dict[Loop | None, list[Inst]] = {}
        for block in facts.nest.order:
            self._own_values.setdefault(facts.nest.loop_of(block), []).extend(block.instructions())

    def trips(self, loop: Loop) -> TripCount:
        trips = self._facts.trips(loop)
        if (count := trips.count()) is not None:
            return TripCount("exact" if trips.is_exact else "maximum", count)
        guess = trips.guess()
        return TripCount("unknown" if guess is None else "guess", guess)

    def counters(self, loop: Loop) -> list[CounterFacts]:
        components = [(phi, lane) for phi in loop.header.phis() for lane in range(lane_count(phi.type))]
        return [counter for component in components if (counter := self._counter(loop, component))]

    def _counter(self, loop: Loop, component: Component) -> CounterFacts | None:
        evolution, (phi, lane) = self._facts.evolution, component
        if counter := evolution.counter(loop, component):
            start = None if counter.start is None else self._sum(counter.start, [])
            return CounterFacts(self._component(component), start, self._sum(counter.step, []))
        following = component_of(back_edge_value(loop, phi), lane)
        if following[0].op not in (op.FAdd, op.FSub):
            return None
        left, right = operands_of(following)
        if right == component and following[0].op == op.FAdd:
            left, right = right, left
        if left != component or not evolution.is_invariant(right[0], loop):
            return None
        first = entry_value(loop, phi)
        start = None if first is None else self._component(component_of(first, lane))
        sign = "-" if following[0].op == op.FSub else ""
        return CounterFacts(self._component(component), start, sign + self._component(right))

    def exits(self, loop: Loop) -> list[ExitFacts]:
        return [
            ExitFacts(
                self._name(each.block.label),
                self._name(each.target.label),
                None if each.latest == NEVER else each.latest,
                each.is_exact and each.latest != NEVER,
            )
            for each in self._facts.trips(loop).exits
        ]

    def evolutions(self, loop: Loop) -> dict[str, str]:
        """The scalar integers of the loop's own blocks that are linear in trip numbers."""
        found: dict[str, str] = {}
        outermost = loop
        while outermost.parent is not None:
            outermost = outermost.parent
        for inst in self._own_values[loop]:
            if is_integer(inst) and lane_count(inst.type) == 1:
                evolve, component = self._facts.evolution.recurrence, component_of(inst)
                recurrence = evolve(component, inst.parent(), outermost) or evolve(component, inst.parent(), loop)
                if recurrence is not None and recurrence.strides:
                    trips = [(f"trip({self._name(k.header.label)})", n) for k, n in recurrence.strides.items()]
                    found[self._name(inst)] = self._sum(recurrence.base, trips[::-1])
        return found

    def dependences(self, loop: Loop) -> list[DependenceFacts] | None:
        accesses = [] if loop.parent else accesses_of(self._facts, loop)
        if len(accesses) ** 2 > 2 * MOST_PAIRS:
            return None
        return [
            self._dependence(source, sink, levels)
            for source, sink in combinations_with_replacement(accesses, 2)
            if (levels := dependence(self._facts, source, sink))
            and (source is not sink or any(level.directions != SAME for level in levels))
        ]

    def _dependence(self, source: Access, sink: Access, levels: list[Level]) -> DependenceFacts:
        return DependenceFacts(
            source=self._access(source),
            sink=self._access(sink),
            loops=[self._name(loop.header.label) for loop in source.loops[: len(levels)]],
            directions=[_DIRECTIONS.get(level.directions, "*") for level in levels],
            distances=[level.distance() for level in levels],
            irrelevant=[not level.is_relevant for level in levels],
        )

    def _access(self, access: Access) -> str:
        inst = access.inst
        return f"the store to {self._name(pointer_of(inst))}" if access.is_store else f"the load {self._name(inst)}"

    def _component(self, component: Component) -> str:
        value, lane = component
        return self._name(value) + (f"[{lane}]" if lane_count(value.type) > 1 else "")

    def _sum(self, form: Linear, more: list[tuple[str, int]]) -> str:
        terms = [(self._component(symbol), factor) for symbol, factor in form.terms.items()] + more
        parts = [str(form.constant)] if form.constant or not terms else []
        parts += [name if factor == 1 else f"{factor} * {name}" for name, factor in terms]
        return " + ".join(parts).replace("+ -", "- ")
