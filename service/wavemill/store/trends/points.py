"""What the charts need of each run, kept apart from its jobs so that it is quick to read and outlives them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import sqlalchemy as sa
from pydantic_core import from_json

from wavemill.store.database import Database
from wavemill.store.tables import runs, trends
from wavemill.store.trends.budget import Budget
from wavemill.store.trends.lineups import (
    PORTABLE,
    ChartedRun,
    as_text,
    finished_runs,
    for_target,
    has_id,
    neighbourhood,
)
from wavemill.store.trends.rollups import roll_up
from wavemill.store.trends.steps import Step, read_steps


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
    for run in finished_runs(database, runs.c.id == run_id, commits=1):
        for target in run.targets or [PORTABLE]:
            views = [sa.true()] if run.branch is None else [sa.true(), runs.c.branch == run.branch]
            lines = [neighbourhood(database, run, for_target(target), view) or [run] for view in views]
            for line in lines[:1] if lines[0] == lines[-1] else lines:
                read_trend(database, line, target, Budget())


def read_trend(database: Database, line: Sequence[ChartedRun], target: str, budget: Budget) -> list[TrendPoint]:
    """Fills in what is missing while the budget lasts. It leaves out runs put off, and all before a step put off."""
    found = _read_points(database, line, target)
    missing = [run for run in reversed(line) if run.id not in found and not run.pruned_at]
    for run in missing:
        if budget.allows(run.total):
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
    query = sa.select(
        *trends.c["run_id", "shaders", "highest_resident_bytes"], *map(as_text, trends.c["hosts", "totals"])
    )
    with database.read() as connection:
        rows = connection.execute(query.where(has_id(trends.c.run_id, by_id), trends.c.target == target)).all()
    return {
        run_id: TrendPoint(by_id[run_id], shaders, from_json(hosts), from_json(totals), resident, None)
        for run_id, shaders, resident, hosts, totals in rows
    }
