"""The times of an experiment, and the statistics that its tests share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from wavemill.model.figures import JobKey
from wavemill.model.policy import TimePolicy

ROUNDS_TO_FAIL = 5
_FALSE_ALARMS = 0.05
"""Shared out over all tests and all looks at them. A failure must also pass its threshold, which makes it far rarer."""
_MIN_TICKS = 3
_WAKE_SECONDS = 0.00025
_WAKE_SHARE = 0.02
"""The phase after a slow pass starts with cold caches. It is forgiven this share of the added time."""

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class PairedTimes:
    shaders: Sequence[JobKey]
    phases: Sequence[str | None]
    """A phase's place here is its column. Column 0 is the whole compile."""
    policy: TimePolicy
    tick: float
    base: Floats
    """By round, shader and column; NaN where it was not measured."""
    head: Floats
    successions: frozenset[tuple[str, str]] = frozenset()
    """Phases, each with one that comes right after it."""
    is_a_check: bool = False
    """Whether counts have judged the corpus, so that the clock need not rule out what it does not show."""

    @cached_property
    def typical(self) -> tuple[Floats, Floats]:
        """The base's and the head's median over the rounds, by shader and column."""
        return median(self.base, axis=0), median(self.head, axis=0)

    @property
    def least_pass_seconds(self) -> float:
        return _MIN_TICKS * self.tick

    def level(self, share_of_alarms: float) -> float:
        return _FALSE_ALARMS * share_of_alarms / (self.policy.max_rounds - ROUNDS_TO_FAIL + 1)

    def without(self, cells: Sequence[tuple[int | slice, int]]) -> "PairedTimes":
        """Those shaders' columns read 0 on both sides, and their totals as if those passes had not got slower."""
        if not cells:
            return self
        base, head = self.base.copy(), self.head.copy()
        added = self.typical[1] - self.typical[0]
        # A phase that grew less may only share in a slowdown of everything, which must stay in the total.
        stands_out = np.where(added > self.typical[0] * self.policy.pass_percent / 100, added, 0)
        for shaders, column in cells:
            head[:, shaders, 0] -= head[:, shaders, column] - base[:, shaders, column]
            for side in (base, head):
                side[:, shaders, column or slice(None)] *= 0
            for follower, phase in enumerate(self.phases):
                if (self.phases[column], phase) in self.successions:
                    limit = (added[shaders, column] * _WAKE_SHARE).clip(0, _WAKE_SECONDS)
                    wake = np.fmin(stands_out[shaders, follower], limit) * (head[:, shaders, follower] > 0)
                    head[:, shaders, follower] -= wake
                    head[:, shaders, 0] -= wake
        return replace(self, base=base, head=head.clip(0))  # Ticks can add up to more than the whole.

    def scaled(self, shaders: Sequence[int], column: int, factor: float) -> "PairedTimes":
        """With the head's time in one pass, or in all for column 0, multiplied for those shaders."""
        head = self.head.copy()
        if column:
            head[:, shaders, 0] += head[:, shaders, column] * (factor - 1)
            head[:, shaders, column] *= factor
        else:
            head[:, shaders] *= factor
        return replace(self, head=head.clip(0))


def median(values: Floats, axis: int) -> Floats:
    """Of those that are not NaN. Unlike NumPy's, it is quick on short axes, and quiet where there are none."""
    ordered = np.sort(values, axis=axis)
    count = np.isfinite(values).sum(axis=axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, place, axis) for place in ((count - 1) // 2, count // 2))
    middle: Floats = ((low + high) / 2).squeeze(axis)
    return middle


def interval(observed: Floats, level: float) -> tuple[float, float]:
    """The mean, and the margin that it passes on one side with probability `level`, by Student's t."""
    widest = math.log(1000)
    count, mean = len(observed), float(observed.mean())
    if count < 2:
        return mean, widest
    return mean, min(widest, float(-stdtrit(count - 1, level) * observed.std(ddof=1) / math.sqrt(count)))


def culprit(base: Floats, head: Floats) -> int:
    """The phase that has most of the added time and grew far more than the rest, or else 0 for the whole compile."""
    added = head - base
    if len(added) == 1:
        return 0
    column = 1 + int(added[1:].argmax())
    outgrew = added[column] * (base[0] - base[column]) > 2 * (added[0] - added[column]) * base[column]
    return column if outgrew and added[column] >= added[0] / 2 > 0 else 0
