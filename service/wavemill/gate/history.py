"""Find steps and creep in the times that runs recorded, and shaders that are slow for their size.

Those times are unpaired and noisy, so they never fail a gate. They show what many small changes add up to.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, stats

from wavemill.gate.records import ChangePoint, HistoryPoint, Outlier

TOTAL = "total"

_FALSE_ALARMS = 0.01
_MIN_CHANGE = math.log(1.1)
_MIN_POINTS = 5
_MIN_SHARE = 0.01
_MIN_NOISE = 0.01
_OUTLIER_FACTOR = 5
_OUTLIER_SHARE = 0.2
_OUTLIER_SECONDS = 0.002
_MIN_PEERS = 10
_OUTLIERS_SHOWN = 20

Floats = NDArray[np.float64]


class Timed(NamedTuple):
    """One job's recorded times."""

    name: str
    target: str | None
    result_key: str
    input_digest: str
    seconds: dict[str, float]
    """By phase, and the `TOTAL`."""
    sizes: dict[str, int]
    """By phase: the instructions that it worked on, or else the module's bytes."""


class _Shift(NamedTuple):
    kind: Literal["step", "creep"]
    since: int
    until: int
    log_ratio: float


def step_between(before: Sequence[Timed], after: Sequence[Timed]) -> dict[str, float] | None:
    """The ratio of each phase's time, over the unchanged shaders that were compiled anew. None if there are none."""
    earlier = {(job.name, job.target, job.input_digest): job for job in before}
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for job in after:
        if (old := earlier.get((job.name, job.target, job.input_digest))) and old.result_key != job.result_key:
            # Weighed by size alone, a few large shaders would bring all their noise.
            weight = 1 / math.sqrt(max(job.sizes[TOTAL], 1))
            for side, times in enumerate((old.seconds, job.seconds)):
                for phase, seconds in times.items():
                    sums[phase][side] += seconds * weight
    return {phase: new / old for phase, (old, new) in sums.items() if old and new} or None


def change_points(points: Sequence[HistoryPoint], latest: Sequence[Timed]) -> list[ChangePoint]:
    """A pass is judged against the median pass of the same run, which cancels the speed of the machine."""
    fresh = [point for point in points if point.fresh]
    if len(fresh) < _MIN_POINTS:
        return []
    spent = {phase: sum(job.seconds.get(phase, 0) for job in latest) for phase in fresh[-1].levels}
    phases = [phase for phase, seconds in spent.items() if phase != TOTAL and seconds >= _MIN_SHARE * spent[TOTAL]]
    levels = np.log([[point.levels.get(phase, 1) for point in fresh] for phase in (TOTAL, *phases)])
    if len(phases) > 2:
        levels[1:] -= np.median(levels[1:], axis=0)
    return [
        ChangePoint(
            phase=phase,
            kind=shift.kind,
            run_id=fresh[shift.until].run_id,
            commit=fresh[shift.until].commit,
            since_commit=fresh[shift.since].commit,
            ratio=math.exp(shift.log_ratio),
        )
        for phase, series in zip((None, *phases), levels, strict=True)
        for shift in sorted(_shifts(series, _FALSE_ALARMS / len(levels)), key=lambda shift: shift.until)
    ]


def _shifts(series: Floats, level: float) -> Iterator[_Shift]:
    """Binary segmentation. A stretch that a line fits better than its best step is a creep."""
    # From neighbours' differences, which steps hardly touch. The median filter drops single disturbed runs.
    noise = max(_MIN_NOISE, stats.median_abs_deviation(np.diff(series), scale="normal") / math.sqrt(2))
    smooth = ndimage.median_filter(series, size=3, mode="mirror")
    pending = [(0, len(series))]
    while pending:
        start, end = pending.pop()
        values = smooth[start:end]
        if (count := len(values)) < _MIN_POINTS:
            continue
        cut = min(range(2, count - 1), key=lambda cut: _scatter(values[:cut]) + _scatter(values[cut:]))
        scatter = _scatter(values[:cut]) + _scatter(values[cut:])
        line = stats.linregress(np.arange(count), series[start:end])
        if _scatter(values - line.slope * np.arange(count)) < scatter:
            rise = stats.theilslopes(values).slope * (count - 1)
            if line.pvalue < level and abs(rise) >= _MIN_CHANGE:
                yield _Shift("creep", start, end - 1, rise)
            continue
        sides = [(part.mean(), noise, len(part)) for part in (values[:cut], values[cut:])]
        if stats.ttest_ind_from_stats(*sides[0], *sides[1]).pvalue < level / count:
            near = _MIN_POINTS
            jump = float(np.median(values[cut : cut + near]) - np.median(values[max(0, cut - near) : cut]))
            if abs(jump) >= _MIN_CHANGE:
                yield _Shift("step", start + cut - 1, start + cut, jump)
            pending += [(start, start + cut), (start + cut, end)]


def _scatter(values: Floats) -> float:
    return float(values.var() * len(values))


def outliers(jobs: Sequence[Timed]) -> list[Outlier]:
    """Against the phase's 90th percentile of time for its size, since most passes have little to do on most shaders."""
    rates: Mapping[str, list[float]] = defaultdict(list)
    for job in jobs:
        for phase, seconds in job.seconds.items():
            rates[phase].append(seconds / max(job.sizes[phase], 1))
    usual = {phase: np.quantile(found, 0.9) for phase, found in rates.items() if len(found) >= _MIN_PEERS}
    found = [
        Outlier(shader=job.name, target=job.target, phase=phase, seconds=seconds, expected_seconds=expected)
        for job in jobs
        for phase, seconds in job.seconds.items()
        if phase != TOTAL
        and (expected := float(usual.get(phase, 0) * job.sizes[phase]))
        and seconds >= max(_OUTLIER_FACTOR * expected, _OUTLIER_SHARE * job.seconds[TOTAL], _OUTLIER_SECONDS)
    ]
    return sorted(found, key=lambda outlier: outlier.expected_seconds - outlier.seconds)[:_OUTLIERS_SHOWN]
