"""Time and memory of -O on generated shaders of growing size."""

import itertools
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import wavec
from benchmarks import shapes
from benchmarks.report import Check, show_table
from support import tools
from support.counting import count_instructions

_PEER_SECONDS = 20
_OWN_SECONDS = 120
_GOAL_SIZE = 40_000
_TENFOLD_SHAPES = ("branches", "loops", "calls")


@dataclass(frozen=True)
class _Cost:
    seconds: float
    peak_megabytes: float
    grown_megabytes: float


@dataclass(frozen=True)
class _Point:
    """Each side has a cost, or the reason why it has none."""

    shape: str
    debug: bool
    size: int
    instructions: int
    ours: _Cost | str
    peer: _Cost | str

    @property
    def name(self) -> str:
        return self.shape + " + debug" * self.debug


def run(names: Sequence[str], sizes: Sequence[int]) -> list[Check]:
    curves = [list(_measure_curve(name, debug, sizes)) for name in names for debug in (False, True)]
    points = list(itertools.chain(*curves))
    headings = ("shape", "instructions", "wavec s", "peak MB", "peer s", "peak MB", "speed-up")
    show_table("Validate, -O, write and free large shaders", headings, map(_row, points))
    failures = [f"{point.name} at {point.size:,}: {point.ours}" for point in points if isinstance(point.ours, str)]
    target = Check("-O handles every large shader", "; ".join(failures) or "all pass", not failures)
    return [target, *_speed_goals(points), *_growth_goals(curves)]


def _measure_curve(shape: str, debug: bool, sizes: Sequence[int]) -> Iterator[_Point]:
    previous: _Point | None = None
    for size in sizes:
        print(f"Measuring {shape} at {size:,} instructions{' with debug information' * debug}", file=sys.stderr)
        spirv = shapes.build(shape, size, debug=debug)
        ours = _measure("wavec", spirv, _OWN_SECONDS)
        # spirv-val is quadratic on some shapes too, so it judges only the smallest.
        if previous is None and isinstance(ours, _Cost):
            ours = tools.validate(wavec.optimize(spirv, env=shapes.ENV), shapes.ENV) or ours
        hopeless = previous is not None and (
            isinstance(previous.peer, str) or previous.peer.seconds * size / previous.size > _PEER_SECONDS
        )
        peer = "not run" if hopeless else _measure("peer", spirv, _PEER_SECONDS)
        previous = _Point(shape, debug, size, count_instructions(spirv), ours, peer)
        yield previous


def _measure(side: str, spirv: bytes, seconds_cap: int) -> _Cost | str:
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.one_module", side, str(seconds_cap)],
        input=spirv,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    if done.returncode == 0:
        return _Cost(**json.loads(done.stdout))
    if done.returncode == -signal.SIGXCPU:
        return f"over {seconds_cap} s"
    if b"bad_alloc" in done.stderr or b"MemoryError" in done.stderr:
        return "over 4 GiB"
    return done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"ended with status {done.returncode}"


def _speedup(point: _Point) -> float | None:
    """A lower bound where the peer ran out of time."""
    if isinstance(point.ours, str):
        return None
    if isinstance(point.peer, _Cost):
        return point.peer.seconds / point.ours.seconds
    return _PEER_SECONDS / point.ours.seconds if point.peer == f"over {_PEER_SECONDS} s" else None


def _row(point: _Point) -> list[str]:
    row = [point.name, f"{point.instructions:,}"]
    for cost in (point.ours, point.peer):
        row += [cost, ""] if isinstance(cost, str) else [f"{cost.seconds:.3f}", f"{cost.peak_megabytes:,.0f}"]
    speedup = _speedup(point)
    return [*row, "" if speedup is None else f"{'over ' * isinstance(point.peer, str)}{speedup:.1f}x"]


def _speed_goals(points: Sequence[_Point]) -> Iterator[Check]:
    points = [point for point in points if point.size == _GOAL_SIZE]
    speedups = [(speedup, point) for point in points if (speedup := _speedup(point)) is not None]
    at = f"at {_GOAL_SIZE:,} instructions"
    if tenfold := [(speedup, point.name) for speedup, point in speedups if point.shape in _TENFOLD_SHAPES]:
        yield _goal(f"{at}, 10 times as fast on {', '.join(_TENFOLD_SHAPES)}", min(tenfold), min(tenfold)[0] >= 10)
    if every := [(speedup, point.name) for speedup, point in speedups]:
        yield _goal(f"{at}, slower on no shape", min(every), min(every)[0] >= 1)
    if peaks := [(point.ours.peak_megabytes, point.name) for point in points if isinstance(point.ours, _Cost)]:
        yield _goal(f"{at}, under 150 MB", max(peaks), max(peaks)[0] < 150)


def _growth_goals(curves: Sequence[Sequence[_Point]]) -> Iterator[Check]:
    times, memories = [], []
    for curve in curves:
        for small, large in itertools.pairwise(curve):
            if large.size == 10 * small.size and isinstance(small.ours, _Cost) and isinstance(large.ours, _Cost):
                step = f"{large.name} up to {large.size:,}"
                times.append((large.ours.seconds / small.ours.seconds, step))
                # Below a megabyte, resident size says more about the allocator than about the job.
                memories.append((large.ours.grown_megabytes / max(small.ours.grown_megabytes, 1), step))
    if times:
        yield _goal("10 times the size takes at most 20 times the time", max(times), max(times)[0] <= 20)
        yield _goal("10 times the size takes at most 12 times the memory", max(memories), max(memories)[0] <= 12)


def _goal(claim: str, worst: tuple[float, str], met: bool) -> Check:
    return Check(claim, f"{worst[0]:.1f} at worst ({worst[1]})", met, is_goal=True)
