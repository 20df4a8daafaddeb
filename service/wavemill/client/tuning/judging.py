"""Sets the figures of a job against those of its input."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping

from wavemill.model.gpu_figures import GpuFigures
from wavemill.model.jobs import Job
from wavemill.model.tuning import Gain

_NEVER_MORE = ("spilled_vgprs", "spilled_sgprs", "scratch_bytes")
_THROUGHPUT_SLACK = 1.01


def is_usable(figures: GpuFigures) -> bool:
    return figures.values.keys() >= {"cycles", "occupancy"} and not figures.unknown_instructions


def pairs(before: Job, after: Job) -> Iterator[tuple[GpuFigures, GpuFigures]]:
    """For each entry point, GPU and captured pipeline in which the input has figures and the job was measured."""
    known = _by_place(before)
    return (
        (known[place], new) for place, new in _by_place(after).items() if place in known and is_usable(known[place])
    )


def _by_place(job: Job) -> Mapping[tuple[str | None, ...], GpuFigures]:
    return {(e.stage, e.name, each.gpu, each.pipeline): each for e in job.entry_points for each in e.figures}


def is_measured(before: Job, after: Job) -> bool:
    found = [is_usable(new) for _, new in pairs(before, after)]
    return after.status == "ok" and bool(found) and all(found)


def is_worse(old: GpuFigures, new: GpuFigures, *, in_time: bool) -> bool:
    """A shorter wait is no gain if the SIMD is then busy for longer."""
    before, after = old.values, new.values
    if not is_usable(new) or after["occupancy"] < before["occupancy"]:
        return True
    if any(after.get(name, 0) > before.get(name, 0) for name in _NEVER_MORE):
        return True
    is_busier = after.get("inverse_throughput", 0) > before.get("inverse_throughput", 0) * _THROUGHPUT_SLACK
    return in_time and (is_busier or after["cycles"] > before["cycles"])


def does_no_harm(before: Job, after: Job, *, in_time: bool) -> bool:
    """A driver guesses eight trips for any loop, so one that it no longer unrolls can look faster and be slower."""
    if not is_measured(before, after) or (in_time and loops(after) > loops(before)):
        return False
    return not any(is_worse(old, new, in_time=in_time) for old, new in pairs(before, after))


def loops(job: Job) -> int:
    """Those that the model expects a driver to keep."""
    return sum(entry.stats.loops for entry in job.entry_points if entry.stats)


def ratio(before: Job, after: Job, figure: str) -> float:
    return statistics.geometric_mean(
        max(new.values[figure], 1) / max(old.values[figure], 1) for old, new in pairs(before, after)
    )


def gains(before: Job, after: Job) -> list[Gain]:
    by_gpu = defaultdict(list)
    for old, new in pairs(before, after):
        if is_usable(new):
            by_gpu[new.gpu, new.version].append((old.values, new.values))
    return [
        Gain(
            gpu=gpu,
            version=version,
            input_cycles=sum(old["cycles"] for old, _ in both),
            cycles=sum(new["cycles"] for _, new in both),
            input_occupancy=min(old["occupancy"] for old, _ in both),
            occupancy=min(new["occupancy"] for _, new in both),
        )
        for (gpu, version), both in by_gpu.items()
    ]
