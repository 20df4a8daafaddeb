"""What the charts need of each run, kept apart from its jobs so that it is quick to read and outlives them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pydantic_core import from_json

from wavemill.operations.trends.budget import Budget
from wavemill.operations.trends.rollups import roll_up
from wavemill.operations.trends.steps import Step, read_steps
from wavemill.store.database import Database
from wavemill.store.trends.lineups import (
    PORTABLE,
    ChartedRun,
    charted_run,
    for_target,
    neighbourhood,
    on_branch,
)
from wavemill.store.trends.sums import stored_sums


class TrendPoint(NamedTuple):
    run: ChartedRun
    shaders: int
    hosts: list[str]
    totals: dict[str, float]
    highest_resident_bytes: int
    step: Step | None
    """From the last point before it that has shaders. None if it is the first, or has none itself."""


def keep_trend(database: Database, run_id: int) -> None:
    """Record a finished run's trend, and its steps from and to its neighbours, which are exact only before pruning."""
    if run := charted_run(database, run_id):
        for target in run.targets or [PORTABLE]:
            line = neighbourhood(database, run, for_target(target)) or [run]
            read_trend(database, line, target, Budget())
            if run.branch is not None:
                line = neighbourhood(database, run, for_target(target), on_branch(run.branch)) or [run]
                read_trend(database, line, target, Budget())


def read_trend(database: Database, line: Sequence[ChartedRun], target: str, budget: Budget) -> list[TrendPoint]:
    """Fills in what is missing while the budget lasts. It leaves out runs put off, and all before a step put off."""
    found = _read_points(database, line, target)
    missing = [run for run in reversed(line) if run.id not in found and not run.pruned_at]
    for run in missing:
        if budget.allows():
            roll_up(database, run)
    found |= _read_points(database, missing, target) if missing else {}
    points = [found[run.id] for run in line if run.id in found]
    pairs = list(pairwise(point.run for point in points if point.shaders))
    steps = read_steps(database, target, pairs, budget)
    unlinked = {after.id for _, after in pairs} - steps.keys()
    start = max((place for place, point in enumerate(points) if point.run.id in unlinked), default=0)
    return [point._replace(step=steps.get(point.run.id)) for point in points[start:]]


def _read_points(database: Database, line: Sequence[ChartedRun], target: str) -> dict[int, TrendPoint]:
    by_id = {run.id: run for run in line}
    return {
        run_id: TrendPoint(by_id[run_id], shaders, from_json(hosts), from_json(totals), resident, None)
        for run_id, shaders, resident, hosts, totals in stored_sums(database, by_id, target)
    }
