"""The list of projects, and one project's history."""

from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response

from wavemill.api.access import Who
from wavemill.api.context import Store
from wavemill.dashboard.serving import CATCH_UP_SECONDS, Choice, Commits, Name, PageRoute, TablePage, page
from wavemill.errors import NotFoundError, RequestError
from wavemill.gate.policy import STATISTICS
from wavemill.store.database import Database
from wavemill.store.reports import queries
from wavemill.store.tables import projects, registered_toolchains, runs
from wavemill.store.trends.budget import Budget
from wavemill.store.trends.gate_marks import read_gate_marks
from wavemill.store.trends.lineups import PORTABLE, finished_runs, for_target, in_project, line_up, with_toolchain
from wavemill.toolchain_ids import is_spirv_opt

_PROJECTS_SHOWN = 100
_RUNS_SHOWN = 15
_CHOICES_SHOWN = 50
_MAIN_BRANCHES = ("main", "master")

router = APIRouter(route_class=PageRoute)


@router.get("/")
def show_projects(request: Request, database: Store, caller: Who, cursor: Choice = None) -> Response:
    listed = queries.list_projects(database, caller=caller, cursor=cursor, limit=_PROJECTS_SHOWN)
    names = sorted((project.name for project in listed.items), key=str.casefold)
    newest = sa.select(sa.func.max(runs.c.id)).where(runs.c.project_id == projects.c.id).correlate(projects)
    ids = sa.select(newest.scalar_subquery()).select_from(projects).where(projects.c.name.in_(names)).correlate(None)
    latest = {run.project: run for run in queries.read_runs(database, runs.c.id.in_(ids))}
    gates = read_gate_marks(database, [run.id for run in latest.values()], caller, Budget(CATCH_UP_SECONDS))
    return page(request, "projects.html", names=names, latest=latest, gates=gates, next_cursor=listed.next_cursor)


@router.get("/project")
def show_project(
    request: Request,
    database: Store,
    caller: Who,
    name: Name,
    branch: Choice = None,
    target: Choice = None,
    toolchain: Choice = None,
    statistic: Name = "cycles",
    commits: Commits = 100,
    number: TablePage = None,
    cursor: Choice = None,
) -> Response:
    """An empty `branch` is every branch, and an empty `target` portable output."""
    from wavemill.dashboard.project_chart import project_timeline  # These bring in NumPy and SciPy.
    from wavemill.store.trends.history import as_history, read_outliers
    from wavemill.store.trends.points import read_trend

    recent = queries.list_runs(database, caller=caller, project=name, cursor=cursor, limit=_RUNS_SHOWN)
    if statistic not in STATISTICS:
        raise RequestError(f"unknown statistic {statistic!r}; choose from {', '.join(STATISTICS)}")
    choices = _choices(database, name)
    if branch is None:
        branch = next((main for main in _MAIN_BRANCHES if main in choices["branches"]), "")
    wanted = [in_project(name), runs.c.branch == branch if branch else sa.true()]
    wanted += [with_toolchain(toolchain)] if toolchain else []
    if target is None:
        newest = finished_runs(database, *wanted, commits=1)[-1:]
        target = next((first for run in newest for first in run.targets), PORTABLE)
    found = finished_runs(database, *wanted, for_target(target), commits=commits)
    line = line_up(found, found[-1])[-commits:] if found else []
    budget = Budget(CATCH_UP_SECONDS)
    points = read_trend(database, line, target, budget)
    gates = read_gate_marks(database, {run.id for run in line} | {run.id for run in recent.items}, caller, budget)
    history = as_history(name, [points], read_outliers(database, line[-1].id, [target]) if line else [])
    timeline, events = project_timeline(points, history.change_points, gates, statistic)
    return page(
        request,
        "project.html",
        project=name,
        branch=branch,
        target=target,
        toolchain=toolchain or ("spirv-opt" if line and is_spirv_opt(line[-1].toolchain) else "wavec"),
        statistic=statistic,
        statistics=STATISTICS,
        commits=commits,
        number=number,
        choices=choices,
        timeline=timeline,
        events=events,
        newest=points[-1] if points else None,
        is_scaled=any(point.step and point.step.scales for point in points[1:]),
        other_passes=sum(run.passes != found[-1].passes for run in found),
        outliers=history.outliers,
        is_catching_up=bool(budget.put_off),
        recent=recent,
        gates=gates,
    )


def _choices(database: Database, project: str) -> dict[str, Any]:
    """What the filters offer: the main branches, and whatever was used last."""

    def latest(*columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
        query = sa.select(*columns).select_from(runs).where(in_project(project)).group_by(*columns)
        return query.limit(_CHOICES_SHOWN)

    recency, listed = sa.func.max(runs.c.id).desc(), sa.cast(runs.c.targets, sa.Text)
    named = latest(runs.c.branch).where(runs.c.branch.is_not(None))
    uploaded = latest(*registered_toolchains.c["key", "name"]).join(registered_toolchains)
    newest_of_targets = latest(listed).with_only_columns(sa.func.max(runs.c.id)).order_by(recency).correlate(None)
    with database.read() as connection:
        targets = connection.scalars(sa.select(runs.c.targets).where(runs.c.id.in_(newest_of_targets))).all()
        if not targets:
            raise NotFoundError(f"there is no project {project}; it starts with `wavemill submit --project NAME`")
        return {
            "branches": connection.scalars(named.order_by(runs.c.branch.not_in(_MAIN_BRANCHES), recency)).all(),
            "targets": sorted({target for names in targets for target in names or [PORTABLE]}),
            "toolchains": connection.execute(uploaded.order_by(recency)).all(),
        }
