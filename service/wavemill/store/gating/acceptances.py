"""Accepted regressions, and the comparisons that show how far along a project's commits they reach."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic import TypeAdapter

from wavemill.model.comparisons import Comparison, Regression
from wavemill.store.database import Database
from wavemill.store.tables import acceptances, comparisons, projects, runs
from wavemill.store.trends.lineups import has_id, in_project, stands_for_commit

_REGRESSIONS = TypeAdapter(list[Regression])


class Acceptance(NamedTuple):
    id: int
    head_run_id: int
    reason: str
    regressions: list[Regression]


def add_acceptance(database: Database, comparison: Comparison, regressions: list[Regression], reason: str) -> None:
    row = acceptances.insert().values(
        project_id=_project_id(comparison.head.project),
        comparison_id=comparison.id,
        reason=reason,
        regressions=_stored(regressions),
        created_at=datetime.now(UTC),
    )
    with database.write() as connection:
        connection.execute(row)


def reduce_acceptances(database: Database, left: Mapping[int, list[Regression]]) -> None:
    """Each is withdrawn, and a new one takes over the regressions that are `left` of it."""
    ended = acceptances.update().where(acceptances.c.id.in_(left), acceptances.c.withdrawn_at.is_(None))
    with database.write() as connection:
        for row in connection.execute(ended.values(withdrawn_at=datetime.now(UTC)).returning(acceptances)).all():
            if left[row.id]:
                kept = {name: getattr(row, name) for name in ("project_id", "comparison_id", "reason", "created_at")}
                connection.execute(acceptances.insert().values(**kept, regressions=_stored(left[row.id])))


def read_acceptances(database: Database, project: str) -> list[Acceptance]:
    """Oldest first."""
    query = (
        sa.select(acceptances, comparisons.c.head_run_id)
        .join(comparisons, comparisons.c.id == acceptances.c.comparison_id)
        .where(acceptances.c.project_id == _project_id(project), acceptances.c.withdrawn_at.is_(None))
        .order_by(acceptances.c.created_at, acceptances.c.id)
    )
    with database.read() as connection:
        rows = connection.execute(query).all()
    return [
        Acceptance(row.id, row.head_run_id, row.reason, _REGRESSIONS.validate_python(row.regressions)) for row in rows
    ]


def first_runs(database: Database, project: str) -> dict[str, int]:
    """By commit."""
    query = sa.select(runs.c.commit, sa.func.min(runs.c.id)).where(in_project(project), runs.c.edits.is_(None))
    with database.read() as connection:
        return dict(connection.execute(query.group_by(runs.c.commit)).all())


def comparisons_since(database: Database, project: str, first_run_id: int, start_run_id: int) -> Sequence[Any]:
    """One against a later run shows what that mended, not what the head broke, and is left out but for the start."""
    base = runs.alias()
    query = (
        sa.select(*runs.c["id", "commit", "edits"], *comparisons.c["base_run_id", "is_gate"])
        .add_columns(comparisons.c.id.label("comparison_id"), base.c.commit.label("base_commit"))
        .add_columns(stands_for_commit(base).label("base_is_commit"))
        .select_from(comparisons.join(runs, runs.c.id == comparisons.c.head_run_id))
        .join(base, base.c.id == comparisons.c.base_run_id)
        .where(in_project(project), runs.c.id >= first_run_id)
        .where(comparisons.c.is_gate | (base.c.id < runs.c.id) | (runs.c.id == start_run_id))
    )
    with database.read() as connection:
        return connection.execute(query).all()


def read_regressions(database: Database, comparison_ids: Iterable[int]) -> dict[int, list[Regression]]:
    query = sa.select(comparisons.c.id, comparisons.c.exact["regressions"], comparisons.c.measured["regressions"])
    with database.read() as connection:
        return {
            number: _REGRESSIONS.validate_python([*(exact or ()), *(measured or ())])
            for number, exact, measured in connection.execute(query.where(has_id(comparisons.c.id, comparison_ids)))
        }


def _project_id(name: str) -> sa.ScalarSelect[int]:
    return sa.select(projects.c.id).where(projects.c.name == name).scalar_subquery()


def _stored(regressions: list[Regression]) -> Any:
    return _REGRESSIONS.dump_python(regressions, mode="json", exclude_defaults=True)
