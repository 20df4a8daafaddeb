"""Decide from paired times whether the head is slower, and what to measure next. docs/gating.md has the method.

Two processes with the same code differ in speed for as long as they live, by where their memory happens to lie. So
each round has a fresh pair, and gives every test one observation: more shaders cannot average that difference out.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from wavemill.gate.exact import JobKey
from wavemill.gate.policy import TIME, TimePolicy
from wavemill.gate.records import Evidence, Regression, TimeChange, TimeStatus
from wavemill.gate.wording import counted, listed, movement, percent

_FALSE_ALARMS = 0.05
"""Shared out over all tests and all looks at them. A failure must also pass its threshold, which makes it far rarer."""
_MISSES = 0.05
_ROUNDS_TO_CLEAR = 3
_ROUNDS_TO_FAIL = 5
_ROUNDS_AFTER_FAILING = 3
_CLEAR_BELOW = 1.5
"""Times the threshold: a test is cleared once a change of this size is ruled out."""
_SPIKE = 0.3
"""No shader's log ratio counts as further than this from the round's median."""
_HEAVY = 10
"""A shader that takes this many times the median's time would drown the others, and make each round slow."""
_PANEL_SHADERS = 300
_MIN_CLASS_SHADERS = 5
_MAJOR_SHARE = 0.03
_MIN_ADDED_SHARE = 0.005
_MIN_SHADER_SECONDS = 0.0005
_MIN_SHADER_SHARE = 0.1
_MAX_SUSPECTS = 100
_MIN_TICKS = 3
_EXAMPLES = 5

CORPUS, SUM = "corpus", "sum"
_SCOPE_WORDS = {CORPUS: "the corpus", SUM: "the sum of all shaders"}

Times = Mapping[str | None, float]
"""CPU seconds by phase. None is the whole compile."""
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Plan:
    """The shaders of the next round, by index. Suspects are compiled once before they are timed."""

    shaders: list[int]
    suspects: list[int]


@dataclass(frozen=True)
class _Test:
    change: TimeChange
    members: list[int]
    allowed: float

    @property
    def is_open(self) -> bool:
        return self.change.status == "unclear"

    @property
    def is_over(self) -> bool:
        return self.change.ratio > 1 + self.allowed


class Experiment:
    def __init__(self, shaders: Sequence[JobKey], policy: TimePolicy, *, by_phase: bool, tick: float = 0) -> None:
        """`shaders` go from small to large. `tick` is the resolution of the phases' times, if it is coarse."""
        self._shaders = shaders
        self._policy = policy
        self._by_phase = by_phase
        self._tick = tick
        self.rounds = 0
        self._phases: list[str | None] = [None]
        self._times = np.empty((0, 2, 0, 0))
        """By round, side, shader and phase; NaN where it was not measured."""
        self._scopes: dict[str, list[int]] = {}
        self._observed: dict[tuple[str, int], list[float]] = defaultdict(list)
        """By scope and phase: the log ratio of each round."""
        self._base_seconds: dict[str, list[float]] = {}
        self._tests: list[_Test] = []
        self._suspects: list[int] = []
        self._blow_ups: list[Regression] = []

    def plan(self) -> Plan | None:
        """None once the answer is clear, or the rounds are spent."""
        if not self.rounds:
            return Plan(list(range(len(self._shaders))), [])
        scopes = {test.change.scope for test in self._tests if test.is_open}
        if blamed := self._blamed():  # The verdict stands, so only another culprit is worth a little more time.
            others = [test for test in self._tests if test.change.phase not in {None, *blamed}]
            scopes = {test.change.scope for test in others if test.is_open and test.is_over}
            if self.rounds >= _ROUNDS_TO_FAIL + _ROUNDS_AFTER_FAILING:
                return None
        if self.rounds >= self._policy.max_rounds or not (scopes or self._suspects):
            return None
        wanted = self._scopes[SUM if SUM in scopes else CORPUS] if scopes else []
        return Plan(sorted({*wanted, *self._suspects}), self._suspects)

    def add_round(self, pairs: Mapping[int, tuple[Times, Times]]) -> None:
        """`pairs` has the base's and the head's times for the planned shaders that compiled."""
        self.rounds += 1
        if self.rounds == 1 and self._by_phase:
            self._phases = list(dict.fromkeys(phase for pair in pairs.values() for side in pair for phase in side))
            self._phases.sort(key=lambda phase: phase is not None)
        times = np.full((1, 2, len(self._shaders), len(self._phases)), np.nan)
        for shader, pair in pairs.items():
            times[0, :, shader] = [[side.get(phase, 0.0) for phase in self._phases] for side in pair]
        if self.rounds == 1:
            self._times = times
            self._scopes = _choose_scopes(times[0, 0, :, 0], sorted(pairs))
        else:
            self._times = np.concatenate([self._times, times])
        if not self._scopes[SUM]:
            return
        self._observe(times[0])
        self._tests = [self._test(*case) for case in self._observed]
        # A pass that one side lacks may have been renamed. What it costs shows in the total.
        self._examine_shaders(np.flatnonzero((np.nansum(self._times, axis=(0, 2)) > 0).all(axis=0)).tolist())

    def evidence(self) -> Evidence:
        doubts = []
        if not self._tests:
            doubts.append("no shader could be timed with both toolchains")
        elif unclear := [test.change for test in self._tests if test.is_open]:
            first = unclear[0]
            doubts.append(
                f"after {self.rounds} rounds, noise leaves the time of {first.phase or 'whole compiles'} over "
                f"{self._scope_words(first.scope)} anywhere from {percent(1, first.low)} to {percent(1, first.high)}"
            )
        if self._suspects:
            names = listed([self._shaders[shader][0] for shader in self._suspects])
            doubts.append(f"{names} seemed much slower, but noise kept that from being confirmed")
        regressions = [*self._blow_ups, *self._slow_scopes()]
        return Evidence(regressions=regressions, times=[test.change for test in self._tests], doubts=doubts)

    def _blamed(self) -> set[str | None]:
        slower = {test.change.phase for test in self._tests if test.change.status == "slower"}
        return slower | {found.phase for found in self._blow_ups}

    def _observe(self, times: Floats) -> None:
        """`times` are one round's, by side, shader and phase."""
        was_timed = np.isfinite(times[0, :, 0])
        for scope, members in self._scopes.items():
            # A round for suspects says nothing of a scope, but one shader that failed does not spoil it.
            if was_timed[members].mean() < (1 if scope == SUM else 0.9):
                continue
            base, head = times[:, [shader for shader in members if was_timed[shader]]]
            self._base_seconds.setdefault(scope, base.sum(axis=0).tolist())
            if scope == SUM:
                self._observed[scope, 0].append(math.log(head[:, 0].sum() / base[:, 0].sum()))
                continue
            for column in range(len(self._phases)):
                floor = _MIN_TICKS * self._tick * bool(column)
                if (ratio := _typical_log_ratio(base[:, column], head[:, column], floor)) is not None:
                    self._observed[scope, column].append(ratio)

    def _test(self, scope: str, column: int) -> _Test:
        members, observed = self._scopes[scope], self._observed[scope, column]
        is_main = scope == CORPUS and not column
        share_of_alarms = 0.5 if is_main else 0.25 / len(self._observed)
        mean, margin = _interval(observed, self._level(share_of_alarms))
        base_seconds = self._base_seconds[scope][column]
        share = base_seconds / self._base_seconds[scope][0]
        if column:
            allowed = max(self._policy.pass_percent / 100, _MIN_ADDED_SHARE / max(share, 1e-9))
        else:
            allowed = self._policy.total_percent / 100 * {CORPUS: 1, SUM: 3}.get(scope, 2)
        status: TimeStatus
        if mean > math.log1p(allowed):
            status = "slower" if len(observed) >= _ROUNDS_TO_FAIL and mean > margin else "unclear"
        elif scope == CORPUS and share >= _MAJOR_SHARE and not (column and self._tick):
            is_ruled_out = mean + _interval(observed, _MISSES)[1] < math.log1p(allowed * _CLEAR_BELOW)
            status = "ok" if len(observed) >= _ROUNDS_TO_CLEAR and is_ruled_out else "unclear"
        else:
            status = "ok"
        change = TimeChange(
            phase=self._phases[column],
            scope=scope,
            shaders=len(members),
            rounds=len(observed),
            base_seconds=base_seconds,
            ratio=math.exp(mean),
            low=math.exp(mean - margin),
            high=math.exp(mean + margin),
            status=status,
        )
        return _Test(change, members, allowed)

    def _level(self, share_of_alarms: float) -> float:
        return _FALSE_ALARMS * share_of_alarms / (self._policy.max_rounds - _ROUNDS_TO_FAIL + 1)

    def _typical_times(self, shaders: Sequence[int]) -> Floats:
        """By side, shader and phase: the median over the rounds."""
        typical: Floats = np.nanmedian(self._times[:, :, shaders], axis=0)
        return typical

    def _examine_shaders(self, columns: list[int]) -> None:
        timed = self._scopes[SUM]
        base, head = self._typical_times(timed)
        added = head - base
        allowed = np.full(len(self._phases), self._policy.shader_pass_percent / 100)
        allowed[0] = self._policy.shader_percent / 100
        least = np.full(len(self._phases), np.inf)
        least[columns] = max(_MIN_SHADER_SECONDS, _MIN_TICKS * self._tick)
        least[0] = _MIN_SHADER_SECONDS
        is_over = (added > base * allowed) & (added > least) & (added > base[:, :1] * _MIN_SHADER_SHARE)
        places = sorted(np.flatnonzero(is_over.any(axis=1)).tolist(), key=lambda place: -added[place].max())
        places = places[:_MAX_SUSPECTS]
        self._suspects, self._blow_ups = [], []
        for place in places:
            over = sorted(
                np.flatnonzero(is_over[place]).tolist(), key=lambda column: (not column, -added[place, column])
            )
            level = self._level(0.25 / len(places) / len(over))
            column = next((column for column in over if self._is_confirmed(timed[place], column, level)), None)
            if column is None:
                self._suspects.append(timed[place])
            else:
                self._blow_ups.append(self._blow_up(timed[place], column, base[place], head[place]))

    def _is_confirmed(self, shader: int, column: int, level: float) -> bool:
        """The first round picked the shader from many, so only later ones count."""
        base, head = self._times[1:, :, shader, column].T + max(self._tick * bool(column), 1e-7)
        observed = np.log(head / base)
        observed = observed[np.isfinite(observed)]
        if len(observed) < _ROUNDS_TO_FAIL - 1:
            return False
        mean, margin = _interval(observed.tolist(), level)
        return mean > margin

    def _blow_up(self, shader: int, column: int, base: Floats, head: Floats) -> Regression:
        column = column or _culprit(base, head)
        change = movement(TIME, base[column], head[column])
        if column:
            change += f", {head[column] / head[0]:.0%} of its compile"
        name, target = self._shaders[shader]
        before, after = float(base[column]), float(head[column])
        return Regression(
            metric=TIME, phase=self._phases[column], shader=name, target=target, base=before, head=after, change=change
        )

    def _slow_scopes(self) -> Iterator[Regression]:
        """One for each phase: passes come before totals, and the whole corpus before its parts.

        A scope that is slower only by the shaders that blew up is left out, so that the verdict names just those.
        """
        slower = [test for test in self._tests if test.change.status == "slower"]
        blown_up = {(found.shader, found.target) for found in self._blow_ups}
        reported = set()
        for test in sorted(slower, key=lambda test: test.change.phase is None):
            change = test.change
            base, head = self._typical_times(test.members)
            column = self._phases.index(change.phase)
            phase = self._phases[column or _culprit(base.sum(axis=0), head.sum(axis=0))]
            rest = [place for place, shader in enumerate(test.members) if self._shaders[shader] not in blown_up]
            is_explained = bool(blown_up) and head[rest, column].sum() < base[rest, column].sum() * (1 + test.allowed)
            if phase in reported or is_explained:
                continue
            reported.add(phase)
            added = head[:, column] - base[:, column]
            worst = [
                place for place in np.argsort(-added)[:_EXAMPLES] if added[place] >= min(added.max(), added.max() / 10)
            ]
            yield Regression(
                metric=TIME,
                phase=phase,
                scope=change.scope,
                base=change.base_seconds,
                head=change.base_seconds * change.ratio,
                change=f"{percent(1, change.ratio)} ({percent(1, change.low)} to {percent(1, change.high)})"
                f"{' in whole compiles' * (phase != change.phase)} over {self._scope_words(change.scope)}",
                examples=list(dict.fromkeys(self._shaders[test.members[place]][0] for place in worst)),
            )

    def _scope_words(self, scope: str) -> str:
        return _SCOPE_WORDS.get(scope) or counted(len(self._scopes[scope]), f"{scope} shader")


def _choose_scopes(base_seconds: Floats, timed: list[int]) -> dict[str, list[int]]:
    if not timed:
        return {CORPUS: [], SUM: []}
    limit = _HEAVY * np.median(base_seconds[timed])
    light = [shader for shader in timed if base_seconds[shader] <= limit]
    count = min(len(light), _PANEL_SHADERS)
    panel = [light[place * len(light) // count] for place in range(count)]
    half, most = count // 2, count * 9 // 10
    classes = {"small": panel[:half], "medium": panel[half:most], "large": panel[most:]}
    return {
        CORPUS: panel,
        **{name: part for name, part in classes.items() if len(part) >= _MIN_CLASS_SHADERS},
        SUM: timed,
    }


def _typical_log_ratio(base: Floats, head: Floats, floor: float) -> float | None:
    """Shaders weigh as their time does, but an interrupted compile cannot carry the round."""
    weights = np.minimum(base, head)
    usable = weights > floor
    if not usable.any():
        return None
    ratios = np.log(head[usable] / base[usable])
    middle = np.median(ratios)
    return float(np.average(ratios.clip(middle - _SPIKE, middle + _SPIKE), weights=weights[usable]))


def _interval(observed: Sequence[float], level: float) -> tuple[float, float]:
    """The mean, and the margin that it passes on one side with probability `level`, by Student's t."""
    widest = math.log(1000)
    count, mean = len(observed), float(np.mean(observed))
    if count < 2:
        return mean, widest
    return mean, min(widest, float(-stdtrit(count - 1, level) * np.std(observed, ddof=1) / math.sqrt(count)))


def _culprit(base: Floats, head: Floats) -> int:
    """The phase that has most of the added time and grew far more than the rest, or else 0 for the whole compile."""
    added = head - base
    if len(added) == 1:
        return 0
    column = 1 + int(added[1:].argmax())
    outgrew = added[column] * (base[0] - base[column]) > 2 * (added[0] - added[column]) * base[column]
    return column if outgrew and added[column] >= added[0] / 2 else 0
