"""Follow one regression from comparison to comparison, whatever else they show."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from wavemill.gate.acceptance import identity, picks
from wavemill.model.comparisons import Comparison, Regression
from wavemill.model.memory_metrics import MEMORY
from wavemill.model.policy import EXECUTED, FAULTS, SPEEDS, TIME, Policy, RegressionFilter

LEAST_SHARE = 0.1
"""Of the whole range's loss. A commit that has less is not bad for it."""
_GLARING = 4
"""A slowdown by this factor needs only the fewest rounds."""
_FEWEST_ROUNDS = 5
_SLOW_TO_COUNT = 5e9
"""Instructions. Valgrind takes about half a minute for them."""


def leading(comparison: Comparison, wanted: RegressionFilter) -> Regression | None:
    """The gravest of those that are wanted and new in the head. One that is accepted comes after all others."""
    return next(_wanted(comparison, wanted), None)


def _wanted(comparison: Comparison, wanted: RegressionFilter) -> Iterator[Regression]:
    for found in comparison.regressions:
        rule = replace(wanted, metric=None) if {wanted.metric, found.metric} <= {*SPEEDS} else wanted
        names = [name for name in _shaders_of(found) if picks(rule, replace(found, shader=name))]
        if names and not found.also_in_base:
            yield replace(found, examples=names) if found.examples else found


def hurried(policy: Policy) -> Policy:
    """A gate measures on until all else is settled too, which a search for one regression does not need."""
    return replace(policy, time=replace(policy.time, max_rounds=_FEWEST_ROUNDS))


def filter_for(regression: Regression) -> RegressionFilter:
    return RegressionFilter(metric=regression.metric, phase=regression.phase, shader=regression.shader)


@dataclass(frozen=True)
class Trail:
    regression: Regression
    is_narrow: bool = True
    """Whether its own few shaders are enough to show it."""

    @property
    def shaders(self) -> list[str]:
        return _shaders_of(self.regression)

    @property
    def is_measured(self) -> bool:
        """Then both compilers get the head's modules, so a commit's toolchain is all that matters of it."""
        return self.regression.metric in (*SPEEDS, *MEMORY)

    @property
    def changes_to_the_clock(self) -> bool:
        """For a glaring slowdown the clock is far quicker, and it may name a pass where the counts have none."""
        found = self.regression
        is_worth_counting = found.phase is not None and (found.head or 0) < _SLOW_TO_COUNT
        return found.metric == EXECUTED and self._is_glaring and not is_worth_counting

    @property
    def _is_glaring(self) -> bool:
        found = self.regression
        return found.metric in SPEEDS and (found.head or 0) > _GLARING * (found.base or 0)

    def policy(self, policy: Policy) -> Policy:
        """It measures nothing else."""
        metric, policy = self.regression.metric, hurried(policy) if self._is_glaring else policy
        time = replace(policy.time, enabled=metric in SPEEDS)
        counts = replace(policy.counts, enabled=metric == EXECUTED and not self.changes_to_the_clock)
        off: dict[str, Literal[False]] = {other: False for other in MEMORY if other != metric}
        return replace(policy, thresholds={**policy.thresholds, **off}, time=time, counts=counts)

    def sightings(self, comparison: Comparison) -> list[Regression]:
        """Accepted or not. Those of its own metric, if there are any."""
        seen = [found for found in comparison.regressions if self._is_same(found, comparison)]
        return [found for found in seen if found.metric == self.regression.metric] or seen

    def share(self, comparison: Comparison, whole: Comparison) -> float:
        """How much it shows of what the `whole` range does. What has no size is all there, or not at all."""
        seen, reference = self.sightings(comparison), self.sightings(whole)
        if seen and seen[0].metric == reference[0].metric and (loss := _loss(reference)):
            return _loss(seen) / loss
        return float(bool(seen))

    def why_hidden(self, comparison: Comparison, whole: Comparison) -> str | None:
        """Why a comparison that does not show it may not rule it out."""
        hiding = ("failed", "missing") if self.is_measured else FAULTS
        for found in comparison.regressions:
            is_timed_anyway = self.is_measured and found.also_in_base
            if found.metric in hiding and found.shader in self.shaders and not is_timed_anyway:
                return f"{found.shader}: {found.change}"
        if self._is_counted(comparison) or self._is_beyond_noise(comparison, whole):
            return None
        is_only_that_all_failed = self.is_measured and comparison.shaders.still_failing == comparison.shaders.shared
        return next(iter(comparison.doubts[is_only_that_all_failed:]), None)

    def _is_counted(self, comparison: Comparison) -> bool:
        """Then the clock, which still runs as a check, has nothing to add."""
        counted = comparison.counts.shaders if comparison.counts else 0
        return self.regression.metric == EXECUTED and counted >= min(len(self.shaders), comparison.shaders.shared)

    def _is_beyond_noise(self, comparison: Comparison, whole: Comparison) -> bool:
        """Whether even the worst that noise leaves open is too little to be it."""
        reference = self.sightings(whole)
        if reference[0].metric != TIME or not comparison.measurement or comparison.measurement.untimed:
            return False
        worst = [change.base_seconds * (change.high - 1) for change in comparison.times if change.phase is None]
        return bool(worst) and max(worst) < LEAST_SHARE * _loss(reference)

    def _is_same(self, found: Regression, comparison: Comparison) -> bool:
        followed = self.regression
        if found.also_in_base:
            return False
        if {followed.metric, found.metric} <= {*SPEEDS}:
            if followed.shader not in (None, *_shaders_of(found)):  # One shader may be reported as its scope.
                return False
            if found.metric != followed.metric:  # A pass may have another name in the other metric.
                return not self._is_counted(comparison)
            judged = comparison.counts.changes if comparison.counts and found.metric == EXECUTED else comparison.times
            is_in_the_total = found.phase is None and all(change.phase != followed.phase for change in judged)
            return is_in_the_total or followed.phase in (None, found.phase)
        if followed.metric == "failed" and _cause(found) != _cause(followed):
            return False
        return identity(found) == identity(followed)


def _shaders_of(regression: Regression) -> list[str]:
    return [regression.shader] if regression.shader else regression.examples


def _cause(failure: Regression) -> str:
    """Without the lines and ids, which any edit moves."""
    return re.sub(r"\d+", "", failure.change)


def _loss(seen: Sequence[Regression]) -> float:
    """A scope's loss includes that of its shaders."""
    losses = [(bool(found.shader), abs((found.head or 0) - (found.base or 0))) for found in seen]
    return max(sum(loss for is_single, loss in losses if is_single == kind) for kind in (False, True))
