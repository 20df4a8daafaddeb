"""Reports with a line for each figure or shader: CSV, and the lines that shader-db's `report.py` reads."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator

from wavec import Stats
from wavemill.model.comparisons import Comparison
from wavemill.model.jobs import Job
from wavemill.model.policy import STATISTICS, TIME
from wavemill.model.runs import Run
from wavemill.model.text import printable

JobsOf = Callable[[int], Iterable[Job]]
"""Gives the jobs of a run."""

_COLUMNS = ("shader", "target", "entry_point", "scope", "metric", "phase", "base", "head", "status", "detail")
_FORMULA_STARTS = ("=", "+", "-", "@")
_STAGES = {
    "vertex": "VS",
    "tessellation-control": "TCS",
    "tessellation-evaluation": "TES",
    "geometry": "GS",
    "fragment": "FS",
    "compute": "CS",
}


def as_csv(comparison: Comparison, jobs_of: JobsOf) -> Iterator[str]:
    for row in _rows(comparison, jobs_of):
        line = io.StringIO()
        csv.writer(line).writerow(_as_cell(value) if isinstance(value, str) else value for value in row)
        yield line.getvalue()


def as_shader_db(run: Run, jobs_of: JobsOf) -> Iterator[str]:
    for job in jobs_of(run.id):
        for entry in job.entry_points if job.status == "ok" else ():
            if not (stats := entry.stats):
                continue
            name = f"{job.name}:{job.target}" if len(run.targets) > 1 else job.name
            if len(job.entry_points) > 1:
                name += f":{entry.name}"
            stage = _STAGES.get(entry.stage) or entry.stage.upper().replace("-", "_")
            rest = (
                f"{getattr(stats, metric)} {metric}" for metric in STATISTICS if metric not in ("instructions", "loops")
            )
            # Its reader takes a name to end at the first space.
            name = printable(name).replace(" ", "%20")
            yield f"{name} - {stage} shader: {stats.instructions} inst, {stats.loops} loops, {', '.join(rest)}\n"


def _rows(comparison: Comparison, jobs_of: JobsOf) -> Iterator[tuple[object, ...]]:
    """The regressions, the tests of time, the shaders not timed, and then every other statistic that changed."""
    yield _COLUMNS
    listed = set()
    for found in comparison.regressions:
        place = found.shader, found.target, found.entry_point
        listed.add((*place, found.metric))
        status = ("accepted", found.accepted) if found.accepted else ("regression", found.change)
        yield *place, found.scope, found.metric, found.phase, found.base, found.head, *status
    for change in comparison.times:
        seconds = change.base_seconds, change.base_seconds * change.ratio
        interval = f"ratio {change.low:.4f} to {change.high:.4f}"
        yield None, None, None, change.scope, TIME, change.phase, *seconds, change.status, interval
    for item in comparison.measurement.untimed if comparison.measurement else ():
        yield item.shader, item.target, None, None, TIME, None, None, None, "untimed", item.reason
    base = dict(_statistics(jobs_of(comparison.base.id)))
    for place, after in _statistics(jobs_of(comparison.head.id)):
        for metric in STATISTICS if base.get(place, after) != after else ():
            values = getattr(base[place], metric), getattr(after, metric)
            if values[0] != values[1] and (*place, metric) not in listed:
                yield *place, None, metric, None, *values, "changed", None


def _statistics(jobs: Iterable[Job]) -> Iterator[tuple[tuple[str | None, str | None, str | None], Stats]]:
    for job in jobs:
        for entry in job.entry_points if job.status == "ok" else ():
            if entry.stats:
                yield (job.name, job.target, f"{entry.stage} {entry.name}"), entry.stats


def _as_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
