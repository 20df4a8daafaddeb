"""Figures about the whole store, for monitoring. Reading them touches no job and no result."""

from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from wavemill.store.counters import DISCARDED, Key, read_counts
from wavemill.store.database import Database
from wavemill.store.queue.workers import Worker, list_workers
from wavemill.store.tables import chunks, runs


class Totals(NamedTuple):
    runs: dict[str, int]
    ok: int
    failed: int
    compiled: int
    cached: int
    pending_jobs: int
    cancelled_jobs: int
    chunks: dict[str, int]
    oldest_run_seconds: float
    workers: list[Worker]
    counts: dict[Key, float]


def read_totals(database: Database) -> Totals:
    sums = (sa.func.sum(runs.c[name]).label(name) for name in ("total", "ok", "failed", "compiled", "cached"))
    by_state = sa.select(
        runs.c.state, sa.func.count().label("runs"), sa.func.min(runs.c.created_at).label("oldest"), *sums
    ).group_by(runs.c.state)
    lease = chunks.c.lease_expires_at
    queue = sa.select(sa.func.count(), sa.func.count(lease), sa.func.count().filter(lease < database.now))
    with database.read() as connection:
        rows = {row.state: row for row in connection.execute(by_state)}
        queued, claimed, expired = connection.execute(queue).one()
        counts = read_counts(connection)
    running = rows.get("running")
    without_result = {state: int(row.total - row.ok - row.failed) for state, row in rows.items()}

    def ever(name: str) -> int:
        return int(sum(getattr(row, name) for row in rows.values())) + int(counts.get((DISCARDED, name), 0))

    return Totals(
        runs={state: rows[state].runs if state in rows else 0 for state in ("running", "finished", "cancelled")},
        ok=ever("ok"),
        failed=ever("failed"),
        compiled=ever("compiled"),
        cached=ever("cached"),
        pending_jobs=without_result.get("running", 0),
        cancelled_jobs=without_result.get("cancelled", 0),
        chunks={"waiting": queued - claimed, "leased": claimed - expired, "expired": expired},
        oldest_run_seconds=(datetime.now(UTC) - running.oldest).total_seconds() if running else 0.0,
        workers=list_workers(database),
        counts=counts,
    )
