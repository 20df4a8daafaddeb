"""Measures the generated shaders at growing sizes, and draws the curves."""

import json
import math
import os
import resource
import signal
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import wavec
from benchmarks import shapes
from benchmarks.one_module import MEMORY_CAP_GIB
from support import tools
from support.counting import count_instructions

_ROUNDS = 5
_OWN_SECONDS = 180
_PEER_SECONDS = 6
_PEER_MARGIN = 1.2  # The peer runs at least this much longer than it takes to show that a target is met.


@dataclass(frozen=True)
class Cost:
    times: list[float]
    peak_megabytes: float
    grown_megabytes: float

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


@dataclass(frozen=True)
class Stopped:
    """A job without a result. If a cap stopped it, `seconds` is a lower bound on its time."""

    reason: str
    seconds: float | None = None


@dataclass(frozen=True)
class Point:
    shape: str
    debug: bool
    size: int
    instructions: int
    optimizing: Cost | Stopped
    compiling: Cost | Stopped
    peer: Cost | Stopped

    @property
    def name(self) -> str:
        return self.shape + " + debug" * self.debug


def measure_curve(shape: str, debug: bool, sizes: Sequence[int], speedup_to_show: float) -> Iterator[Point]:
    print(f"Measuring {shape}{' with debug information' * debug}", file=sys.stderr)
    modules = {size: shapes.build(shape, size, debug=debug) for size in sizes}
    optimized, compiled = _measure_in_turn("optimize", modules), _measure_in_turn("compile", modules)
    previous: Point | None = None
    for size, spirv in modules.items():
        optimizing = optimized[size]
        # spirv-val is quadratic on some shapes too, so it judges only the smallest.
        if previous is None and isinstance(optimizing, Cost):
            if fault := tools.validate(wavec.optimize(spirv, env=shapes.ENV), shapes.ENV):
                optimizing = Stopped(fault)
        peer: Cost | Stopped = Stopped("not run")
        if isinstance(optimizing, Cost) and (size <= shapes.USUAL_SIZE or _peer_may_finish(previous, size)):
            needed = math.ceil(_PEER_MARGIN * speedup_to_show * optimizing.seconds) + 1
            peer = _measure("peer", spirv, max(_PEER_SECONDS, needed))
        previous = Point(shape, debug, size, count_instructions(spirv), optimizing, compiled[size], peer)
        yield previous


def _measure_in_turn(job: str, modules: dict[int, bytes]) -> dict[int, Cost | Stopped]:
    """A shared machine's speed drifts, so the sizes take turns. The longest jobs average that out in one run."""
    runs: dict[int, list[Cost | Stopped]] = {size: [] for size in modules}
    for number in range(_ROUNDS):
        for size, spirv in modules.items():
            if size <= shapes.USUAL_SIZE or number == _ROUNDS // 2:
                runs[size].append(_measure(job, spirv, _OWN_SECONDS))
    return {size: _pooled(costs) for size, costs in runs.items()}


def _pooled(runs: Sequence[Cost | Stopped]) -> Cost | Stopped:
    if stopped := [run for run in runs if isinstance(run, Stopped)]:
        return stopped[0]
    return replace(max(runs, key=lambda run: run.peak_megabytes), times=[run.seconds for run in runs])


def _peer_may_finish(previous: Point | None, size: int) -> bool:
    if previous is None:
        return True
    return isinstance(previous.peer, Cost) and previous.peer.seconds * size / previous.size < _PEER_SECONDS


def _measure(job: str, spirv: bytes, seconds_cap: int) -> Cost | Stopped:
    before = _seconds_of_children()
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.one_module", job, str(seconds_cap)],
        input=spirv,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    lines = done.stdout.splitlines()
    if done.returncode == 0:
        return Cost(**json.loads(lines[1]))
    if done.returncode == -signal.SIGXCPU:
        seconds = seconds_cap - float(lines[0])
        return Stopped(f"over {seconds:.1f} s", seconds)
    if lines and (b"bad_alloc" in done.stderr or b"MemoryError" in done.stderr):
        return Stopped(f"over {MEMORY_CAP_GIB} GiB", _seconds_of_children() - before - float(lines[0]))
    last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return Stopped(last_words or f"ended with status {done.returncode}")


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def draw(points: Sequence[Point], path: Path) -> None:
    """A column for each shape, with time above memory."""
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(point.shape for point in points))
    figure = Figure(figsize=(1 + 3.2 * len(names), 7), layout="constrained")
    grid = figure.subplots(2, len(names), sharex=True, sharey="row", squeeze=False)
    sides = {"optimizing": "wavec.optimize", "compiling": "wavec.compile", "peer": "spirv-opt -O"}
    for name, (time_axes, memory_axes) in zip(names, grid.T, strict=True):
        for colour, (side, label) in enumerate(sides.items()):
            for debug in (False, True):
                curve = [(p.instructions, getattr(p, side)) for p in points if (p.shape, p.debug) == (name, debug)]
                costs = {size: cost for size, cost in curve if isinstance(cost, Cost)}
                bounds = {size: cost.seconds for size, cost in curve if isinstance(cost, Stopped) and cost.seconds}
                style = f"C{colour}o{'--' if debug else '-'}"
                time_axes.loglog(
                    list(costs), [cost.seconds for cost in costs.values()], style, label=label * (not debug)
                )
                time_axes.loglog(list(bounds), list(bounds.values()), f"C{colour}^")
                memory_axes.loglog(list(costs), [cost.peak_megabytes for cost in costs.values()], style)
        time_axes.set_title(name)
        memory_axes.set_xlabel("instructions")
    grid[0, 0].set_ylabel("CPU seconds")
    grid[1, 0].set_ylabel("peak resident MB")
    grid[0, 0].legend()
    figure.suptitle("Dashed: with debug information. Triangles: stopped by a cap.")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)
