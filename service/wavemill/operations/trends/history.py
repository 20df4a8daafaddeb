"""A project's compile times, commit by commit."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from wavemill.gate.history import change_points
from wavemill.gate.outliers import worst_outliers
from wavemill.model.errors import NotFoundError, UnavailableError
from wavemill.model.history import History, HistoryPoint, Outlier
from wavemill.model.text import check_label
from wavemill.operations.trends.budget import Budget
from wavemill.operations.trends.points import TrendPoint, read_trend
from wavemill.store.database import Database
from wavemill.store.gating.bisections import SHOWN, list_bisections
from wavemill.store.trends.job_figures import phase_seconds
from wavemill.store.trends.lineups import PORTABLE, ChartedRun, finished_runs, in_project, line_up, on_branch
from wavemill.store.trends.sums import stored_outliers


def read_history(
    database: Database, project: str, *, branch: str | None, limit: int, patience: float = math.inf
) -> History:
    """`patience` is the seconds that it may spend on runs that are not summed up yet."""
    line = _choose_runs(database, project, branch, limit)
    targets, budget = line[-1].targets or [PORTABLE], Budget(patience)
    by_target = [read_trend(database, line, target, budget) for target in targets]
    if budget.put_off:
        raise UnavailableError(f"the runs of project {project} are still being summed up; try again in a while")
    history = as_history(project, by_target, read_outliers(database, line[-1].id, targets))
    return replace(history, bisections=list_bisections(database, project=project, branch=branch, limit=SHOWN).items)


def as_history(project: str, by_target: Sequence[Sequence[TrendPoint]], outliers: list[Outlier]) -> History:
    """Each target has a point for each of the same runs."""
    points: list[HistoryPoint] = []
    levels: dict[str, float] = {}
    spent: dict[str, float] = {}
    for parts in zip(*by_target, strict=True):
        step, seconds, run = _step(parts), _seconds(parts), parts[0].run
        levels = {phase: levels.get(phase, 1) * step.get(phase, 1) for phase in seconds | levels}
        fresh = bool(step or (seconds and not spent))
        hosts = sorted({host for part in parts for host in part.hosts})
        points.append(
            HistoryPoint(
                run_id=run.id, commit=run.commit, created_at=run.created_at, fresh=fresh, hosts=hosts, levels=levels
            )
        )
        spent = seconds or spent
    return History(project=project, points=points, change_points=change_points(points, spent), outliers=outliers)


def read_outliers(database: Database, run_id: int, targets: Iterable[str]) -> list[Outlier]:
    return worst_outliers(found for target in targets for found in stored_outliers(database, run_id, target))


def _choose_runs(database: Database, project: str, branch: str | None, limit: int) -> list[ChartedRun]:
    """Oldest first: each commit's last run that is like the newest in its targets, passes and kind of toolchain."""
    check_label("project", project)
    conditions = [in_project(project)]
    if branch is not None:
        check_label("branch", branch)
        conditions.append(on_branch(branch))
    found = finished_runs(database, *conditions, commits=limit)
    if not found:
        raise NotFoundError(f"project {project} has no finished run" + (f" on branch {branch}" if branch else ""))
    return line_up([run for run in found if run.targets == found[-1].targets], found[-1])[-limit:]


def _step(parts: Sequence[TrendPoint]) -> dict[str, float]:
    """The ratio of each phase's time to that at the point before."""
    old: dict[str, float] = defaultdict(float)
    new: dict[str, float] = defaultdict(float)
    for part in parts:
        for phase, (before, after) in part.step.times.items() if part.step else ():
            old[phase] += before
            new[phase] += after
    return {phase: new[phase] / old[phase] for phase in new}


def _seconds(parts: Sequence[TrendPoint]) -> dict[str, float]:
    seconds = phase_seconds(parts[0].totals)
    for part in parts[1:]:
        seconds |= {phase: seconds.get(phase, 0) + spent for phase, spent in phase_seconds(part.totals).items()}
    return seconds
