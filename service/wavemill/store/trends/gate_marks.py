"""The verdicts of many comparisons at once. Each is worked out when first needed, and a failure after an acceptance."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import sqlalchemy as sa

from wavemill.callers import Caller
from wavemill.gate.records import Outcome
from wavemill.store.database import Database, upsert
from wavemill.store.gating.comparisons import get_comparison
from wavemill.store.reports.queries import visible_to
from wavemill.store.tables import acceptances, comparisons, gate_marks, projects, runs
from wavemill.store.trends.budget import Budget
from wavemill.store.trends.lineups import has_id

_HEADLINE_LENGTH = 400

_WITH_MARKS = comparisons.join(runs, runs.c.id == comparisons.c.head_run_id).outerjoin(gate_marks)
_NEWEST_ACCEPTANCE = (
    sa.select(sa.func.coalesce(sa.func.max(acceptances.c.id), 0))
    .where(acceptances.c.project_id == runs.c.project_id)
    .scalar_subquery()
)
_IS_STALE = (comparisons.c.state == "finished") & (
    gate_marks.c.outcome.is_(None)
    | ((gate_marks.c.outcome == "fail") & (gate_marks.c.acceptance_changes != _NEWEST_ACCEPTANCE))
)


class GateMark(NamedTuple):
    comparison_id: int
    base_run_id: int
    outcome: Outcome | Literal["accepted"]
    headline: str


def read_gate_marks(
    database: Database, run_ids: Collection[int], caller: Caller, budget: Budget
) -> dict[int, list[GateMark]]:
    """By head run, newest first. One that the budget put off reads as it last did, or else as pending."""
    wanted = has_id(comparisons.c.head_run_id, run_ids)
    for comparison_id in unmarked_comparisons(database, wanted):
        if budget.allows():
            mark_comparison(database, comparison_id)
    base = runs.alias()
    query = (
        sa.select(*comparisons.c["head_run_id", "id", "base_run_id"], *gate_marks.c["outcome", "headline"])
        .select_from(_WITH_MARKS.join(base, base.c.id == comparisons.c.base_run_id))
        .join(projects, projects.c.id == base.c.project_id)
        .where(wanted, visible_to(caller))
        .order_by(comparisons.c.id.desc())
    )
    marks: dict[int, list[GateMark]] = {}
    with database.read() as connection:
        for head, number, base_id, outcome, headline in connection.execute(query).all():
            marks.setdefault(head, []).append(GateMark(number, base_id, outcome or "pending", headline or ""))
    return marks


def unmarked_comparisons(database: Database, *conditions: sa.ColumnElement[bool]) -> list[int]:
    """Newest first."""
    query = sa.select(comparisons.c.id).select_from(_WITH_MARKS).where(_IS_STALE, *conditions)
    with database.read() as connection:
        return list(connection.scalars(query.order_by(comparisons.c.id.desc())))


def mark_comparison(database: Database, comparison_id: int) -> None:
    query = sa.select(_NEWEST_ACCEPTANCE).select_from(_WITH_MARKS).where(comparisons.c.id == comparison_id)
    with database.read() as connection:
        acceptance_id = connection.scalar(query)  # First, so that an acceptance made meanwhile leaves the mark stale.
    comparison = get_comparison(database, comparison_id)
    gate = comparison.gate
    mark = {
        "outcome": "accepted" if gate.outcome == "pass" and comparison.regressions else gate.outcome,
        "headline": gate.headline[:_HEADLINE_LENGTH] + "..." * (len(gate.headline) > _HEADLINE_LENGTH),
        "acceptance_changes": acceptance_id,
    }
    with database.write() as connection:
        insert = upsert(connection, gate_marks).values(comparison_id=comparison_id, **mark)
        connection.execute(insert.on_conflict_do_update(index_elements=[gate_marks.c.comparison_id], set_=mark))
