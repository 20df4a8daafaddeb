"""Comparisons as they are stored: their evidence, without acceptances or a verdict."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic import TypeAdapter

from wavemill.model.callers import OPERATOR, Caller
from wavemill.model.comparisons import ComparisonRef, ComparisonState, Evidence, Timed
from wavemill.model.errors import NotFoundError
from wavemill.model.limits import MAX_PAGE_ITEMS
from wavemill.model.paging import Page
from wavemill.model.policy import Policy
from wavemill.model.text import check_label
from wavemill.store.database import Database, upsert
from wavemill.store.queue.leases import Lease, enqueue_measurement
from wavemill.store.reads.queries import cursor_position, read_page, visible_to
from wavemill.store.tables import chunks, comparisons, count_parts, projects, runs

_EVIDENCE = TypeAdapter(Evidence)
_POLICY = TypeAdapter(Policy)


class StoredComparison(NamedTuple):
    base_run_id: int
    head_run_id: int
    is_gate: bool
    policy: Policy
    state: ComparisonState
    exact: Evidence
    measured: Evidence
    created_at: datetime
    remeasured_base_id: int | None
    remeasured_head_id: int | None


def add_comparison(
    database: Database,
    new: StoredComparison,
    idempotency_key: str | None,
    owner: str | None,
    timed: Timed | None,
    parts: int,
) -> int:
    """Queues its measurement, if it has one. With a key that its head has used before, the id is the earlier one's."""
    row = new._asdict() | {
        "policy": _POLICY.dump_python(new.policy, mode="json"),
        "exact": _EVIDENCE.dump_python(new.exact, mode="json", exclude_defaults=True),
        "measured": sa.null(),
        "idempotency_key": idempotency_key,
    }
    sides = runs.c.id.in_((new.base_run_id, new.head_run_id))
    same_key = comparisons.c.head_run_id == new.head_run_id, comparisons.c.idempotency_key == idempotency_key
    with database.write_references() as connection:
        if pruned := connection.scalar(sa.select(runs.c.id).where(sides, runs.c.pruned_at.is_not(None))):
            raise NotFoundError(f"run {pruned} was pruned while it was being compared")
        insert = upsert(connection, comparisons).values(row).on_conflict_do_nothing()
        number: int | None = connection.scalar(insert.returning(comparisons.c.id))
        if number is None:
            return int(connection.execute(sa.select(comparisons.c.id).where(*same_key)).scalar_one())
        if new.state == "measuring":
            enqueue_measurement(connection, number, owner, timed, parts)
    return number


def read_comparison(database: Database, comparison_id: int, caller: Caller) -> StoredComparison:
    query = sa.select(*comparisons.c[StoredComparison._fields])
    with database.read() as connection:
        row = connection.execute(query.where(comparisons.c.id == comparison_id, _seen_by(caller))).first()
    if row is None:
        raise NotFoundError(f"there is no comparison {comparison_id}")
    return StoredComparison._make(row)._replace(
        policy=_POLICY.validate_python(row.policy),
        exact=_EVIDENCE.validate_python(row.exact),
        measured=_EVIDENCE.validate_python(row.measured or {}),
    )


def newest_comparison(database: Database, base: int, head: int) -> int | None:
    of_both = comparisons.c.base_run_id == base, comparisons.c.head_run_id == head
    with database.read() as connection:
        number: int | None = connection.scalar(sa.select(sa.func.max(comparisons.c.id)).where(*of_both))
    return number


def commit_measurement(lease: Lease, measured: Evidence) -> bool:
    """False, with nothing written, if this attempt is no longer the current one."""
    with lease.database.write() as connection:
        if is_current := lease.end(connection):
            _finish(connection, lease.comparison_id, measured)
    return is_current


def cancel_measurement(database: Database, comparison_id: int, doubt: str = "its measurement was cancelled") -> None:
    with database.write() as connection:
        if connection.execute(chunks.delete().where(chunks.c.comparison_id == comparison_id)).rowcount:
            _finish(connection, comparison_id, Evidence(doubts=[doubt]))


def give_up_counting(database: Database, comparison_id: int) -> None:
    """The clock then decides alone."""
    with database.write() as connection:
        connection.execute(chunks.delete().where(chunks.c.comparison_id == comparison_id, chunks.c.kind == "count"))


def list_comparisons(
    database: Database,
    *,
    caller: Caller = OPERATOR,
    project: str | None = None,
    commit: str | None = None,
    cursor: str | None = None,
    limit: int = MAX_PAGE_ITEMS,
) -> Page[ComparisonRef]:
    """Newest first. The filters are on the head run."""
    columns = (comparisons.c[name] for name in ("id", "state", "is_gate", "base_run_id", "head_run_id", "created_at"))
    tables = comparisons.join(runs, runs.c.id == comparisons.c.head_run_id).join(projects)
    query = sa.select(*columns).select_from(tables).where(_seen_by(caller)).order_by(comparisons.c.id.desc())
    for what, column, value in (("project", projects.c.name, project), ("commit", runs.c.commit, commit)):
        if value is not None:
            check_label(what, value)
            query = query.where(column == value)
    if cursor is not None:
        query = query.where(comparisons.c.id < cursor_position(cursor))
    return read_page(database, query, limit, lambda row: ComparisonRef(**row._mapping))


def _seen_by(caller: Caller) -> sa.ColumnElement[bool]:
    """The two runs may be of different projects, and a comparison tells of both."""
    if caller.projects is None:
        return sa.true()
    visible = sa.select(runs.c.id).join(projects).where(visible_to(caller)).correlate(None)
    return comparisons.c.base_run_id.in_(visible) & comparisons.c.head_run_id.in_(visible)


def _finish(connection: sa.Connection, comparison_id: int | None, measured: Evidence) -> None:
    values: dict[str, Any] = {"state": "finished", "measured": _EVIDENCE.dump_python(measured, mode="json")}
    connection.execute(comparisons.update().where(comparisons.c.id == comparison_id).values(values))
    connection.execute(count_parts.delete().where(count_parts.c.comparison_id == comparison_id))
