"""A worker's hold on a chunk.

Claiming raises the chunk's attempt number, and every later step is conditional on that number. So however many
workers believe that they hold a chunk, only the last to claim it can commit, and it can commit only once.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from wavemill.store.cache import StoredResult, Work, definition_text
from wavemill.store.database import Database
from wavemill.store.results import Outcome, put_outcomes
from wavemill.store.tables import chunks, jobs, runs

MAX_ATTEMPTS = 5


@dataclass(frozen=True)
class Lease:
    database: Database
    worker: str
    seconds: float
    chunk_id: int
    run_id: int
    number: int
    attempt: int
    comparison_id: int | None
    """If set, the chunk is that comparison's measurement, and has no jobs."""

    @property
    def _current(self) -> sa.ColumnElement[bool]:
        return (chunks.c.id == self.chunk_id) & (chunks.c.attempt == self.attempt)

    def jobs(self) -> dict[Work, list[int]]:
        """The chunk's distinct pieces of work, each with the jobs that wait for it."""
        options = sa.select(runs).where(runs.c.id == self.run_id)
        members = sa.select(jobs.c.id, jobs.c.input_digest, jobs.c.input_format, jobs.c.env, jobs.c.target).where(
            jobs.c.run_id == self.run_id, jobs.c.chunk_number == self.number
        )
        grouped = defaultdict(list)
        with self.database.read() as connection:
            run = connection.execute(options).one()
            passes = None if run.passes is None else tuple(run.passes)
            definitions = {name: definition_text(table) for name, table in run.target_definitions.items()}
            # Sorted here: ORDER BY would tempt the planner to walk the whole run by its primary key.
            for job_id, digest, input_format, env, target in sorted(connection.execute(members).all()):
                flags = run.verify, run.profile_memory, run.remarks
                work = Work(digest, input_format, env, target, passes, *flags, definitions.get(target), run.toolchain)
                grouped[work].append(job_id)
        return dict(grouped)

    def renew(self) -> bool:
        """False when the chunk has gone to another worker, or its run was cancelled."""
        statement = chunks.update().where(self._current).values(lease_expires_at=self.database.now + self.seconds)
        with self.database.write() as connection:
            return connection.execute(statement).rowcount == 1

    def release(self) -> None:
        """Hand the chunk back unfinished, so that nobody waits for the lease to run out."""
        with self.database.write() as connection:
            connection.execute(chunks.update().where(self._current).values(lease_expires_at=None, published_at=None))

    def end(self, connection: sa.Connection) -> bool:
        """Remove the chunk, in the transaction that records its results. False if this attempt is not the current."""
        return connection.execute(chunks.delete().where(self._current)).rowcount == 1

    def commit(
        self, waiting: Mapping[Work, Sequence[int]], known: Mapping[Work, StoredResult], fresh: Mapping[Work, Outcome]
    ) -> bool:
        """Settle every job of the chunk. False, with nothing written, if this attempt is no longer the current one."""
        with self.database.write() as connection:
            if not self.end(connection):
                return False
            stored = put_outcomes(connection, list(fresh.items()), self.worker)
            result_of = {**known, **dict(zip(fresh, stored, strict=True))}
            rows = [
                {
                    "job_id": job_id,
                    "status": result_of[work].status,
                    "result_key": result_of[work].key,
                    "cached": work in known or position > 0,
                }
                for work, job_ids in waiting.items()
                for position, job_id in enumerate(job_ids)
            ]
            one_job = jobs.update().where(jobs.c.run_id == self.run_id, jobs.c.id == sa.bindparam("job_id"))
            connection.execute(one_job, rows)
            ok = sum(row["status"] == "ok" for row in rows)
            self._count(connection, settled=len(rows), ok=ok, compiled=len(fresh))
        return True

    def _count(self, connection: sa.Connection, *, settled: int, ok: int, compiled: int) -> None:
        this_run = runs.update().where(runs.c.id == self.run_id)
        counted = this_run.values(
            ok=runs.c.ok + ok,
            failed=runs.c.failed + (settled - ok),
            compiled=runs.c.compiled + compiled,
            cached=runs.c.cached + (settled - compiled),
        )
        if connection.scalar(counted.returning(runs.c.total - runs.c.ok - runs.c.failed)) == 0:
            connection.execute(this_run.values(state="finished", finished_at=datetime.now(UTC)))


def claim(
    database: Database, worker: str, seconds: float, *, chunk_id: int | None = None, run_id: int | None = None
) -> Lease | None:
    """Take the named chunk if nobody holds it; with no name, the oldest free one, of the run if one is given."""
    free = chunks.c.lease_expires_at.is_(None) | (chunks.c.lease_expires_at < database.now)
    oldest = sa.select(chunks.c.id).where(free).order_by(chunks.c.id).limit(1).with_for_update(skip_locked=True)
    if run_id is not None:
        oldest = oldest.where(chunks.c.run_id == run_id)
    statement = (
        chunks.update()
        .where(free, chunks.c.id == (oldest.correlate(None).scalar_subquery() if chunk_id is None else chunk_id))
        .values(attempt=chunks.c.attempt + 1, worker=worker, lease_expires_at=database.now + seconds)
        .returning(chunks.c.id, chunks.c.run_id, chunks.c.number, chunks.c.attempt, chunks.c.comparison_id)
    )
    with database.write() as connection:
        row = connection.execute(statement).one_or_none()
    return None if row is None else Lease(database, worker, seconds, *row)
