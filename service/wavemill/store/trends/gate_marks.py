"""The verdicts of many comparisons at once. Each is worked out when first needed, and again if acceptances change."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from wavemill.model.callers import Caller
from wavemill.model.comparisons import Outcome
from wavemill.model.toolchain_ids import is_spirv_opt
from wavemill.store.database import Database, upsert
from wavemill.store.gating.baselines import stands_for_commit
from wavemill.store.gating.comparisons import get_comparison
from wavemill.store.reads.queries import visible_to
from wavemill.store.tables import acceptances, comparisons, gate_marks, projects, runs
from wavemill.store.trends.budget import Budget
from wavemill.store.trends.lineups import as_text, has_id

_HEADLINE_LENGTH = 400

_BASE = runs.alias()
_WITH_MARKS = comparisons.join(runs, runs.c.id == comparisons.c.head_run_id).outerjoin(gate_marks)
_WITH_BASE_PROJECT = _WITH_MARKS.join(_BASE, _BASE.c.id == comparisons.c.base_run_id).join(
    projects, projects.c.id == _BASE.c.project_id
)
_ACCEPTANCE_CHANGES = (
    sa.select(sa.func.count() + sa.func.count(acceptances.c.withdrawn_at))
    .where(acceptances.c.project_id == runs.c.project_id)
    .scalar_subquery()
)
_IS_STALE = (comparisons.c.state == "finished") & (
    gate_marks.c.outcome.is_(None)
    | ((gate_marks.c.outcome != "pass") & (gate_marks.c.acceptance_changes != _ACCEPTANCE_CHANGES))
)


class GateMark(NamedTuple):
    comparison_id: int
    outcome: Outcome | Literal["accepted"]
    headline: str


def read_gates(database: Database, run_ids: Collection[int], caller: Caller, budget: Budget) -> dict[int, GateMark]:
    """By run: the last gate of its commit, whichever of the commit's runs that was about.

    A project may gate a commit for several targets or compilers, so a gate of a run like this one comes first.
    """
    shown = runs.alias()
    same_commit = (shown.c.project_id == runs.c.project_id) & (shown.c.commit == runs.c.commit)
    is_related = (shown.c.id == runs.c.id) | (stands_for_commit(shown) & stands_for_commit(runs))
    query = (
        sa.select(shown.c.id, comparisons.c.id, *_kind(shown), *_kind(runs))
        .select_from(_WITH_BASE_PROJECT.join(shown, same_commit & is_related))
        .where(has_id(shown.c.id, run_ids), comparisons.c.is_gate, visible_to(caller))
    )
    ranked = defaultdict(list)
    with database.read() as connection:
        for run_id, number, *kinds in connection.execute(query):
            ranked[run_id].append((_likeness(kinds[:3], kinds[3:]), number))
    chosen = {run_id: max(gates)[1] for run_id, gates in ranked.items()}
    marks = _read_marks(database, has_id(comparisons.c.id, chosen.values()), caller, budget)
    return {run_id: marks[number] for run_id, number in chosen.items()}


def read_comparisons_of(database: Database, run_id: int, caller: Caller, budget: Budget) -> list[GateMark]:
    """All that have the run for their head, newest first."""
    return list(_read_marks(database, comparisons.c.head_run_id == run_id, caller, budget).values())


def unmarked_comparisons(database: Database, *conditions: sa.ColumnElement[bool]) -> list[int]:
    """Newest first."""
    query = sa.select(comparisons.c.id).select_from(_WITH_MARKS).where(_IS_STALE, *conditions)
    with database.read() as connection:
        return list(connection.scalars(query.order_by(comparisons.c.id.desc())))


def mark_comparison(database: Database, comparison_id: int) -> None:
    query = sa.select(_ACCEPTANCE_CHANGES).select_from(_WITH_MARKS).where(comparisons.c.id == comparison_id)
    with database.read() as connection:
        changes = connection.scalar(query)  # First, so that an acceptance made meanwhile leaves the mark stale.
    comparison = get_comparison(database, comparison_id)
    gate = comparison.gate
    mark = {
        "outcome": "accepted" if gate.outcome == "pass" and comparison.regressions else gate.outcome,
        "headline": gate.headline[:_HEADLINE_LENGTH] + "..." * (len(gate.headline) > _HEADLINE_LENGTH),
        "acceptance_changes": changes,
    }
    with database.write() as connection:
        insert = upsert(connection, gate_marks).values(comparison_id=comparison_id, **mark)
        connection.execute(insert.on_conflict_do_update(index_elements=[gate_marks.c.comparison_id], set_=mark))


def _read_marks(
    database: Database, wanted: sa.ColumnElement[bool], caller: Caller, budget: Budget
) -> dict[int, GateMark]:
    """Newest first. One that the budget put off reads as it last did, or else as pending."""
    for comparison_id in unmarked_comparisons(database, wanted):
        if budget.allows():
            mark_comparison(database, comparison_id)
    query = (
        sa.select(comparisons.c.id, *gate_marks.c["outcome", "headline"])
        .select_from(_WITH_BASE_PROJECT)
        .where(wanted, visible_to(caller))
        .order_by(comparisons.c.id.desc())
    )
    with database.read() as connection:
        rows = connection.execute(query).all()
    return {number: GateMark(number, outcome or "pending", headline or "") for number, outcome, headline in rows}


def _kind(table: sa.FromClause) -> list[sa.ColumnElement[Any]]:
    return [table.c.targets, table.c.toolchain, as_text(table.c.passes)]


def _likeness(one: Sequence[Any], other: Sequence[Any]) -> tuple[bool, ...]:
    (targets, toolchain, passes), (other_targets, other_toolchain, other_passes) = one, other
    shares_a_target = targets == other_targets or not set(targets).isdisjoint(other_targets)
    return shares_a_target, is_spirv_opt(toolchain) == is_spirv_opt(other_toolchain), passes == other_passes
