"""Follow one regression from comparison to comparison, whatever else they show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wavemill.gate.acceptance import identity, picks
from wavemill.model.comparisons import Comparison, Regression
from wavemill.model.policy import FAULTS, PEAK_BYTES, TIME, Policy, RegressionFilter

_SLOWDOWNS = (TIME,)
_MEASURED = (*_SLOWDOWNS, PEAK_BYTES)


def leading(comparison: Comparison, wanted: RegressionFilter) -> Regression | None:
    """The gravest of those that are wanted and new in the head. One that is accepted comes after all others."""
    for found in comparison.regressions:
        rule = replace(wanted, metric=None) if {wanted.metric, found.metric} <= {*_SLOWDOWNS} else wanted
        names = [name for name in _shaders_of(found) if picks(rule, replace(found, shader=name))]
        if names and not found.also_in_base:
            return replace(found, examples=names) if found.examples else found
    return None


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
        return self.regression.metric in _MEASURED

    def policy(self, policy: Policy) -> Policy:
        """It measures nothing else."""
        metric = self.regression.metric
        thresholds = policy.thresholds if metric == PEAK_BYTES else {**policy.thresholds, PEAK_BYTES: False}
        return replace(policy, thresholds=thresholds, time=replace(policy.time, enabled=metric == TIME))

    def sightings(self, comparison: Comparison) -> list[Regression]:
        """Accepted or not. Those of its own metric, if there are any."""
        seen = [found for found in comparison.regressions if self._is_same(found)]
        return [found for found in seen if found.metric == self.regression.metric] or seen

    def share(self, comparison: Comparison, whole: Comparison) -> float:
        """How much it shows of what the `whole` range does. What has no size is all there, or not at all."""
        seen, reference = self.sightings(comparison), self.sightings(whole)
        if seen and seen[0].metric == reference[0].metric and (loss := _loss(reference)):
            return _loss(seen) / loss
        return float(bool(seen))

    def why_hidden(self, comparison: Comparison) -> str | None:
        """Why a comparison that does not show it may not rule it out."""
        hiding = ("failed", "missing") if self.is_measured else FAULTS
        for found in comparison.regressions:
            is_timed_anyway = self.is_measured and found.also_in_base
            if found.metric in hiding and found.shader in self.shaders and not is_timed_anyway:
                return f"{found.shader}: {found.change}"
        doubts = comparison.doubts
        if self.is_measured and comparison.shaders.still_failing == comparison.shaders.shared:
            del doubts[:1]  # It says only that they all failed.
        return next(iter(doubts), None)

    def _is_same(self, found: Regression) -> bool:
        followed = self.regression
        if found.also_in_base:
            return False
        if {followed.metric, found.metric} <= {*_SLOWDOWNS}:
            # A pass may have another name in the other metric, and noise decides between a shader and its scope.
            is_same_pass = found.metric != followed.metric or followed.phase in (None, found.phase)
            return is_same_pass and followed.shader in (None, *_shaders_of(found))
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
