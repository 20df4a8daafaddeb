"""Steers inputs until each comparison has come out less, equal and greater, and so each branch has gone both ways."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Final

from wavec.simulator.code import Code
from wavec.simulator.engine import isa
from wavec.simulator.number_types import is_float
from wavec.verifier.cases import Case, Settings
from wavec.verifier.hints import Hints
from wavec.verifier.runs import Parameter, Run, sources_in
from wavec.verifier.styles import ANY_FLOATS, ANY_INTEGERS, Draw

_RECORD: Final = struct.Struct("2Q2d2Qd3Q")
_GAPS: Final = {isa.LESS: -1, isa.EQUAL: 0, isa.GREATER: 1}
_BATCH: Final = 6


@dataclass
class Goal:
    """A comparison that lacks some outcome, as the run that came closest saw it."""

    run: Run
    left: float
    right: float
    left_taint: int
    right_taint: int
    is_float: bool
    wants_another_trip: bool
    outcomes: int = 0
    tries: int = 0

    @property
    def urgency(self) -> int:
        """The lowest goes first. With one outcome alone, a branch has most likely gone one way."""
        if self.wants_another_trip and self.run.has_result:
            return -1
        return self.tries + (0 if self.outcomes.bit_count() == 1 else 2)


class Steering:
    def __init__(self, code: Code, random: Random, patience: int) -> None:
        self.hints = Hints(code.tested)
        self._types = code.watch_types
        self._masks = sorted({bits for number_type, bits in code.tested if bits and not is_float(number_type)})
        self._random = random
        self._patience = patience
        self._goals: dict[int, Goal] = {}
        self._seen = 0  # The outcomes of all comparisons, eight bits for each.

    def learn(self, run: Run) -> bool:
        """Gives whether the run has shown a new outcome."""
        records = run.outcome.readings.watches
        outcomes = records[isa.OUTCOMES :: _RECORD.size]
        seen = int.from_bytes(outcomes, "little")
        is_new, self._seen = bool(seen & ~self._seen), self._seen | seen
        for watch, known in enumerate(self._seen.to_bytes(len(outcomes), "little") if is_new else b""):
            if known == isa.ALL_OUTCOMES and watch in self._goals:
                del self._goals[watch]
            elif outcomes[watch] and (watch not in self._goals or known != self._goals[watch].outcomes):
                self._aim(run, watch, known, _RECORD.unpack_from(records, watch * _RECORD.size)[2:7])
        return is_new

    def _aim(self, run: Run, watch: int, known: int, record: tuple[float, float, int, int, float]) -> None:
        left, right, left_taint, right_taint, gap = record
        for taint, other_taint, other in ((left_taint, right_taint, right), (right_taint, left_taint, left)):
            if not other_taint & ~isa.SITUATION & (1 << isa.PARAMETER_SHIFT) - 1:
                for source in sources_in(taint):
                    self.hints.add(source, other)
        if known != isa.ALL_OUTCOMES and (left_taint | right_taint) & ~isa.SITUATION:
            self._goals[watch] = Goal(run, *record[:4], is_float(self._types[watch]), gap < 0, known)

    @property
    def has_short_loop(self) -> bool:
        return any(goal.urgency < 0 for goal in self._goals.values())

    def next_case(self, may_change: Callable[[Parameter], bool]) -> Case | None:
        """One that works towards the most urgent goal, and towards a few others that do not get in its way."""
        while goals := sorted(
            (goal for goal in self._goals.values() if goal.tries < self._patience_with(goal)),
            key=lambda goal: goal.urgency,
        ):
            run, used = goals[0].run, 0
            if goals[0].urgency < 0:
                goals[0].wants_another_trip = False
                if longer := _longer(goals[0], may_change):
                    return run.with_settings(longer)
                continue
            case = run.case
            for goal in [goal for goal in goals if goal.run is run][: _BATCH if goals[0].tries == 0 else 1]:
                taint = (goal.left_taint | goal.right_taint) & ~isa.SITUATION
                if not taint & used:
                    changed = self._towards(goal, case, may_change)
                    goal.tries += 1 if changed is not None else self._patience_with(goal)
                    case, used = changed or case, used | (taint if changed else 0)
            if used:
                return case
        return None

    def _patience_with(self, goal: Goal) -> int:
        return self._patience * (3 if goal.outcomes.bit_count() == 1 else 1)

    def _towards(self, goal: Goal, case: Case, may_change: Callable[[Parameter], bool]) -> Case | None:
        taint, random = goal.left_taint | goal.right_taint, self._random
        suspects = [parameter for parameter in goal.run.parameters if parameter.taint & taint and may_change(parameter)]
        sources = sources_in(taint)
        if sources and (not suspects or random.random() < 0.6):
            draws = list(case.draws)
            for source in sources if goal.tries == 0 else random.sample(sources, random.randint(1, len(sources))):
                other = Draw(random.choice(ANY_INTEGERS), random.choice(ANY_FLOATS), random.choice((0, 0.3, 0.9)))
                draws[source] = replace(draws[source], hinted=0.6) if goal.tries == 0 else other
            return replace(case, draws=tuple(draws), hints=self.hints.packed)
        if not suspects:
            return None
        direct = [parameter for parameter in suspects if parameter.value in (goal.left, goal.right)]
        settings = self._setting(goal, random.choice(direct if direct and goal.tries < 2 else suspects))
        return replace(case, settings=case.settings | settings)

    def _setting(self, goal: Goal, parameter: Parameter) -> Settings:
        """It guesses that the operand moves with the parameter, by the same amount or in proportion."""
        random, value = self._random, parameter.value
        gap = _GAPS[random.choice([outcome for outcome in _GAPS if not goal.outcomes & outcome])]
        is_left = parameter.taint & goal.left_taint and (value == goal.left or not parameter.taint & goal.right_taint)
        own, other = (goal.left, goal.right) if is_left else (goal.right, goal.left)
        unit = max(abs(other), 1) * random.choice((0.01, 0.5)) if goal.is_float else 1
        wanted = other + (gap if is_left else -gap) * unit
        if parameter.type == isa.BOOL:
            return parameter.setting(not value)
        if value == own:
            return parameter.setting(wanted if wanted >= 0 or parameter.type & (isa.IS_SIGNED | isa.IS_FLOAT) else 0)
        guesses = [value + wanted - own, value * wanted / own if own else value * 64, value * 4 + 1, value / 4]
        if not parameter.is_float and self._masks and math.isfinite(wanted - own):
            guesses += [parameter.bits ^ random.choice(self._masks), parameter.bits ^ int(abs(wanted - own) % 2**31)]
            guesses = guesses[-2:] if goal.tries == 2 else guesses
        guess = guesses[goal.tries if own else 1 - goal.tries] if goal.tries < 2 else random.choice(guesses)
        return parameter.setting(guess if parameter.is_float else abs(guess))


def _longer(goal: Goal, may_change: Callable[[Parameter], bool]) -> Settings:
    """A bound is often the least of several sizes, and the stride of something else, so its equals grow with it."""
    bound, passed = sorted((goal.left, goal.right))
    taint, settings = goal.left_taint | goal.right_taint, Settings()
    counts = [each for each in goal.run.parameters if may_change(each) and each.is_integer]
    sizes = {each.value for each in counts if each.taint & taint and 0 < each.value < max(passed, bound + 1)}
    for parameter in counts:
        if parameter.value in sizes:
            settings |= parameter.setting(max(parameter.value * (passed + 1) / max(bound, 1), passed + 1))
    return settings
