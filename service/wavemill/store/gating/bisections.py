"""The server's bisections, and the recent runs and gates that may call for one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from wavemill.model.bisections import Bisection, BisectionCause, ServerBisection
from wavemill.model.callers import OPERATOR, Caller
from wavemill.model.errors import NotFoundError
from wavemill.model.limits import MAX_PAGE_ITEMS
from wavemill.model.paging import Page
from wavemill.model.policy import Policy, RegressionFilter
from wavemill.model.runs import Run
from wavemill.model.text import check_label
from wavemill.store.database import Database, upsert
from wavemill.store.reads.queries import cursor_position, read_page, visible_to
from wavemill.store.reads.rows import as_run
from wavemill.store.tables import bisections, chunks, comparisons, projects, runs
from wavemill.store.trends.lineups import in_project, stands_for_commit

SHOWN = 10
"""Of a project's newest, in its history."""
_NEWEST_ROWS = 1000
_MOST_RUNS = 200


@dataclass(kw_only=True)
class Plan:
    """A search so far. Running it again on these answers leads to its next question."""

    run_ids: list[int]
    """One for each commit, from good to bad."""
    wanted: RegressionFilter
    policy: Policy
    comparisons: dict[str, int | str] = field(default_factory=dict)
    """By the ids of two runs: their comparison's, or why there is none."""
    trials: dict[int, int] = field(default_factory=dict)
    """By a run's id, that of the run which gave its toolchain the few shaders."""


_PLAN = TypeAdapter(Plan)
_ANSWER = TypeAdapter(Bisection)
_WITH_PROJECT = bisections.join(runs, runs.c.id == bisections.c.bad_run_id).join(projects)
_ALL = sa.select(bisections, projects.c.name.label("project")).select_from(_WITH_PROJECT)


def add_bisection(database: Database, cause: BisectionCause, plan: Plan, answer: Bisection) -> None:
    """Unless another server has, or an end is pruned."""
    good, bad = ends = plan.run_ids[0], plan.run_ids[-1]
    row = {"good_run_id": good, "bad_run_id": bad, "cause": cause, "created_at": datetime.now(UTC)}
    with database.write_references() as connection:
        if not connection.scalar(sa.select(runs.c.id).where(runs.c.id.in_(ends), runs.c.pruned_at.is_not(None))):
            insert = upsert(connection, bisections).values(row | _progress(plan, answer))
            connection.execute(insert.on_conflict_do_nothing())


def save_progress(database: Database, number: int, plan: Plan, answer: Bisection, command: str | None) -> None:
    unfinished = bisections.update().where(bisections.c.id == number, bisections.c.is_searching)
    with database.write() as connection:
        connection.execute(unfinished.values(**_progress(plan, answer), command=command))


def searches_in_turn(database: Database, limit: int) -> list[tuple[int, Plan]]:
    """The oldest unfinished ones, but one for each project."""
    first = sa.select(sa.func.min(bisections.c.id)).select_from(_WITH_PROJECT).where(bisections.c.is_searching)
    query = sa.select(bisections).where(bisections.c.id.in_(first.group_by(projects.c.id).correlate(None)))
    with database.read() as connection:
        rows = connection.execute(query.order_by(bisections.c.id).limit(limit)).all()
    return [(row.id, _PLAN.validate_python(row.plan)) for row in rows]


def awaits_workers(database: Database, plan: Plan) -> bool:
    numbers = [number for number in plan.comparisons.values() if isinstance(number, int)]
    is_its_own = chunks.c.run_id.in_(plan.trials.values()) | chunks.c.comparison_id.in_(numbers)
    with database.read() as connection:
        return bool(connection.scalar(sa.select(sa.exists().where(is_its_own))))


def plans_since(database: Database, project: str, since: datetime) -> list[tuple[datetime, Plan]]:
    """Each with the time at which it was made."""
    with database.read() as connection:
        rows = connection.execute(_ALL.where(projects.c.name == project, bisections.c.created_at >= since)).all()
    return [(row.created_at, _PLAN.validate_python(row.plan)) for row in rows]


def get_bisection(database: Database, number: int, caller: Caller) -> ServerBisection:
    found = read_page(database, _ALL.where(bisections.c.id == number, visible_to(caller)), 1, _as_bisection).items
    if not found:
        raise NotFoundError(f"there is no bisection {number}")
    return found[0]


def bisections_between(database: Database, good: int, bad: int) -> list[ServerBisection]:
    query = _ALL.where(bisections.c.good_run_id == good, bisections.c.bad_run_id == bad)
    return read_page(database, query, 1, _as_bisection).items


def list_bisections(
    database: Database,
    *,
    caller: Caller = OPERATOR,
    project: str | None = None,
    branch: str | None = None,
    cursor: str | None = None,
    limit: int = MAX_PAGE_ITEMS,
) -> Page[ServerBisection]:
    """Newest first. The filters are on the bad run."""
    query = _ALL.where(visible_to(caller)).order_by(bisections.c.id.desc())
    for what, column, value in (("project", projects.c.name, project), ("branch", runs.c.branch, branch)):
        if value is not None:
            check_label(what, value)
            query = query.where(column == value)
    if cursor is not None:
        query = query.where(bisections.c.id < cursor_position(cursor))
    return read_page(database, query, limit, _as_bisection)


def recent_activity(database: Database, since: datetime) -> dict[str, tuple[Any, ...]]:
    """By project, figures that change whenever a commit's run or a gate ends."""
    gate = (comparisons.c.head_run_id == runs.c.id) & comparisons.c.is_gate & (comparisons.c.state == "finished")
    oldest = sa.select(sa.func.max(runs.c.id) - _NEWEST_ROWS).correlate(None).scalar_subquery()
    query = (
        sa.select(projects.c.name, sa.func.max(runs.c.finished_at), sa.func.count(comparisons.c.id))
        .select_from(runs.join(projects).outerjoin(comparisons, gate))
        .where(runs.c.id > oldest, runs.c.finished_at >= since, stands_for_commit(runs), runs.c.remeasures.is_(None))
    )
    with database.read() as connection:
        return {name: tuple(rest) for name, *rest in connection.execute(query.group_by(projects.c.name))}


def recent_gates(database: Database, project: str, since: datetime, limit: int) -> Sequence[Sequence[int]]:
    """Newest first: the id of each that has finished, and those of its base and head."""
    query = (
        sa.select(*comparisons.c["id", "base_run_id", "head_run_id"])
        .join_from(comparisons, runs, runs.c.id == comparisons.c.head_run_id)
        .where(in_project(project), stands_for_commit(runs), runs.c.finished_at >= since)
        .where(comparisons.c.is_gate, comparisons.c.state == "finished")
    )
    with database.read() as connection:
        return connection.execute(query.order_by(comparisons.c.id.desc()).limit(limit)).all()


def runs_of_commits(database: Database, project: str, commits: Sequence[str]) -> list[Run]:
    return _finished_runs(database, project, runs.c.commit.in_(commits)) if commits else []


def runs_on_branch(database: Database, last: Run, after_id: int) -> list[Run]:
    """Those that were submitted between the two."""
    on_the_way = runs.c.branch == last.branch, runs.c.id > after_id, runs.c.id < last.id
    return _finished_runs(database, last.project, *on_the_way)


def _finished_runs(database: Database, project: str, *conditions: sa.ColumnElement[bool]) -> list[Run]:
    """Newest first. Pruned ones count, since their toolchains may be left."""
    query = sa.select(runs, projects.c.name.label("project")).join_from(runs, projects).order_by(runs.c.id.desc())
    query = query.where(in_project(project), stands_for_commit(runs), runs.c.state == "finished", *conditions)
    return read_page(database, query, _MOST_RUNS, as_run).items


def _progress(plan: Plan, answer: Bisection) -> dict[str, Any]:
    return {
        "is_searching": answer.outcome == "searching",
        "plan": _PLAN.dump_python(plan, mode="json"),
        "answer": _ANSWER.dump_python(answer, mode="json"),
    }


def _as_bisection(row: Any) -> ServerBisection:
    own = ("id", "project", "cause", "good_run_id", "bad_run_id", "command", "created_at")
    return ServerBisection(**vars(_ANSWER.validate_python(row.answer)), **{name: getattr(row, name) for name in own})
