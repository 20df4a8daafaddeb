"""The queue of chunks, and a worker's hold on one.

Claiming raises the chunk's attempt number, and every later step is conditional on that number. So however many
workers believe that they hold a chunk, only the last to claim it can commit, and it can commit only once.

A run's chunks get consecutive turns, starting at the turn that the queue has reached. So unfinished runs share the
workers equally, and a small run ends soon however long the queue is.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from wavemill.store.counters import EXPIRED_LEASES, add_counts
from wavemill.store.database import Database
from wavemill.store.tables import chunks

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
    expired_leases: int
    """How many workers took the chunk and were not heard of again."""
    comparison_id: int | None
    """If set, the chunk is that comparison's measurement, and has no jobs."""

    @property
    def _current(self) -> sa.ColumnElement[bool]:
        return (chunks.c.id == self.chunk_id) & (chunks.c.attempt == self.attempt)

    @property
    def is_hopeless(self) -> bool:
        return self.expired_leases >= MAX_ATTEMPTS

    def renew(self) -> bool:
        """False when the chunk has gone to another worker, or its run was cancelled."""
        statement = chunks.update().where(self._current).values(lease_expires_at=self.database.now + self.seconds)
        with self.database.write() as connection:
            return connection.execute(statement).rowcount == 1

    def release(self) -> None:
        """Hand the chunk back unfinished, so that nobody waits for the lease to run out."""
        with self.database.write() as connection:
            connection.execute(chunks.update().where(self._current).values(lease_expires_at=None))

    def end(self, connection: sa.Connection) -> bool:
        """Remove the chunk, in the transaction that records its results. False if this attempt is not the current."""
        return connection.execute(chunks.delete().where(self._current)).rowcount == 1


def enqueue(
    connection: sa.Connection,
    run_id: int,
    numbers: Iterable[int],
    *,
    comparison_id: int | None = None,
    expired_leases: int = 0,
) -> None:
    reached = connection.scalar(sa.select(sa.func.min(chunks.c.turn)).where(chunks.c.attempt == 0)) or 0
    shared = {"run_id": run_id, "attempt": 0, "comparison_id": comparison_id, "expired_leases": expired_leases}
    if rows := [{**shared, "number": number, "turn": turn} for turn, number in enumerate(numbers, reached)]:
        connection.execute(chunks.insert(), rows)


def claim(database: Database, worker: str, seconds: float, *, run_id: int | None = None) -> Lease | None:
    """Take the free chunk whose turn it is, of the run if one is given."""
    query = sa.select(chunks).where(_is_free(database)).order_by(chunks.c.turn, chunks.c.id).limit(1)
    if run_id is not None:
        query = query.where(chunks.c.run_id == run_id)
    with database.write() as connection:
        if (row := connection.execute(query.with_for_update(skip_locked=True)).first()) is None:
            return None
        has_expired = row.lease_expires_at is not None
        attempt, expired = row.attempt + 1, row.expired_leases + has_expired
        connection.execute(
            chunks.update()
            .where(chunks.c.id == row.id)
            .values(attempt=attempt, expired_leases=expired, worker=worker, lease_expires_at=database.now + seconds)
        )
        if has_expired:
            add_counts(connection, {EXPIRED_LEASES: 1})
    return Lease(database, worker, seconds, row.id, row.run_id, row.number, attempt, expired, row.comparison_id)


def count_free(database: Database, at_most: int) -> int:
    some = sa.select(chunks.c.id).where(_is_free(database)).limit(at_most).subquery()
    with database.read() as connection:
        return connection.execute(sa.select(sa.func.count()).select_from(some)).scalar_one()


def _is_free(database: Database) -> sa.ColumnElement[bool]:
    return chunks.c.lease_expires_at.is_(None) | (chunks.c.lease_expires_at < database.now)
