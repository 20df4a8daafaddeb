"""Find the chunks that need a message on the broker."""

from collections.abc import Sequence

import sqlalchemy as sa

from wavemill.store.database import Database
from wavemill.store.tables import chunks

_BATCH = 1000


def chunks_to_publish(database: Database, unclaimed_seconds: float) -> list[int]:
    """New chunks, those whose lease ran out, and those that nobody claimed this long after their last message."""
    lease, published = chunks.c.lease_expires_at, chunks.c.published_at
    unheld = lease.is_(None) | (lease < database.now)
    due = published.is_(None) | (published < lease) | (published < database.now - unclaimed_seconds)
    with database.read() as connection:
        return list(connection.scalars(sa.select(chunks.c.id).where(unheld, due).order_by(chunks.c.id).limit(_BATCH)))


def mark_published(database: Database, chunk_ids: Sequence[int]) -> None:
    with database.write() as connection:
        connection.execute(chunks.update().where(chunks.c.id.in_(chunk_ids)).values(published_at=database.now))
