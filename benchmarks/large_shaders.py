"""The targets for time and memory on generated shaders of growing size."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import scaling
from benchmarks.report import Check, show_table
from benchmarks.scaling import Cost, Point, Stopped
from benchmarks.shapes import USUAL_SIZE

_CHART = Path(".build/scaling.svg")
_SPEEDUPS = {"branches": 10, "loops": 10, "calls": 10}  # On the other shapes, 1.
_MOST_MEGABYTES = 150
_SLACK_MEGABYTES = 2  # About this much of a job fits in memory that the process already holds, and shows no growth.


@dataclass(frozen=True)
class _Step:
    """What ten times the instructions costs one job."""

    job: str
    name: str
    small: Cost
    large: Cost

    @property
    def time(self) -> float:
        return self.large.seconds / self.small.seconds

    @property
    def memory(self) -> float:
        return (self.large.grown_megabytes + _SLACK_MEGABYTES) / (self.small.grown_megabytes + _SLACK_MEGABYTES)


def run(names: Sequence[str], sizes: Sequence[int]) -> list[Check]:
    points = [
        point
        for name, debug in itertools.product(names, (False, True))
        for point in scaling.measure_curve(name, debug, sizes, _SPEEDUPS.get(name, 1))
    ]
    headings = ("shape", "size", "-O s", "MB", "compile s", "MB", "peer s", "MB", "range", "speed-up")
    show_table("Validate, -O, write and free large shaders", headings, map(_row, points))
    if steps := list(_steps(points)):
        rows = [(s.name, s.job, _spread(s.large, s.small), f"{s.time:.1f}x", f"{s.memory:.1f}x") for s in steps]
        show_table("The cost of 10 times the instructions", ("shape", "job", "range", "time", "memory"), rows)
    if len(sizes) > 1:
        scaling.draw(points, _CHART)
        print(f"The curves are in {_CHART}.")
    return judge(points)


def judge(points: Sequence[Point]) -> list[Check]:
    failures = [
        f"{point.name} at {point.size:,}: {cost.reason}"
        for point in points
        for cost in (point.optimizing, point.compiling)
        if isinstance(cost, Stopped)
    ]
    return [
        Check("every large shader compiles, within the stack", "; ".join(failures) or "all do", not failures),
        *_targets_at_usual_size([point for point in points if point.size == USUAL_SIZE]),
        *_growth_targets(list(_steps(points))),
    ]


def _speedup(point: Point) -> float | None:
    """A lower bound where a cap stopped the peer."""
    if isinstance(point.optimizing, Stopped) or point.peer.seconds is None:
        return None
    return point.peer.seconds / point.optimizing.seconds


def _spread(above: Cost, below: Cost) -> str:
    """The least and the greatest ratio of any two of their runs."""
    if len(above.times) == len(below.times) == 1:
        return "one run"
    return f"{min(above.times) / max(below.times):.1f} to {max(above.times) / min(below.times):.1f}"


def _row(point: Point) -> list[str]:
    row = [point.name, f"{point.instructions:,}"]
    for cost in (point.optimizing, point.compiling, point.peer):
        row += [f"{cost.seconds:.3f}", f"{cost.peak_megabytes:,.0f}"] if isinstance(cost, Cost) else [cost.reason, ""]
    if isinstance(point.optimizing, Cost) and isinstance(point.peer, Cost):
        return [*row, _spread(point.peer, point.optimizing), f"{_speedup(point):.1f}x"]
    return [*row, "", "" if _speedup(point) is None else f"over {_speedup(point):.1f}x"]


def _steps(points: Sequence[Point]) -> Iterator[_Step]:
    for small, large in itertools.pairwise(points):
        if large.name == small.name and large.size == 10 * small.size:
            for job, before, after in (
                ("-O", small.optimizing, large.optimizing),
                ("compile", small.compiling, large.compiling),
            ):
                if isinstance(before, Cost) and isinstance(after, Cost):
                    yield _Step(job, f"{large.name} up to {large.size:,}", before, after)


def _targets_at_usual_size(points: Sequence[Point]) -> Iterator[Check]:
    at = f"at {USUAL_SIZE:,} instructions"
    for least, claim in ((10, f"10 times as fast on {', '.join(_SPEEDUPS)}"), (1, "slower on no shape")):
        # A point without a ratio shows nothing, so it misses.
        if found := [(_speedup(p) or 0, p.name) for p in points if _SPEEDUPS.get(p.shape, 1) >= least]:
            ratio, name = min(found)
            yield Check(f"{at}, {claim}", f"at least {ratio:.1f}x ({name})", ratio >= least)
    if peaks := [(p.optimizing.peak_megabytes, p.name) for p in points if isinstance(p.optimizing, Cost)]:
        peak, name = max(peaks)
        yield Check(f"{at}, -O under {_MOST_MEGABYTES} MB", f"at most {peak:.0f} MB ({name})", peak < _MOST_MEGABYTES)


def _growth_targets(steps: Sequence[_Step]) -> Iterator[Check]:
    for job in dict.fromkeys(step.job for step in steps):
        for figure, most in (("time", 20), ("memory", 12)):
            ratio, name = max((getattr(step, figure), step.name) for step in steps if step.job == job)
            claim = f"10 times the size takes {job} at most {most} times the {figure}"
            yield Check(claim, f"at most {ratio:.1f}x ({name})", ratio <= most)
