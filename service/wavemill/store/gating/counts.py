"""Stored counts of instructions, and the parts in which workers count for a comparison."""

import zlib
from collections.abc import Iterable
from datetime import UTC, datetime

import sqlalchemy as sa
from pydantic import TypeAdapter

from wavemill.model.counts import Count, CountedPart
from wavemill.store.database import Database, insert_new, select_among
from wavemill.store.queue.leases import Lease
from wavemill.store.tables import count_parts, counts

_COUNT = TypeAdapter(Count)
_PART = TypeAdapter(CountedPart)


def reuse_totals(database: Database, keys: Iterable[str]) -> dict[str, int]:
    """Of those that are stored, which pruning then takes for new."""
    with database.write() as connection:
        found = dict(select_among(connection, sa.select(counts.c.key, counts.c.total), counts.c.key, keys))
        if found:
            renew = counts.update().where(counts.c.key == sa.bindparam("used")).values(used_at=datetime.now(UTC))
            connection.execute(renew, [{"used": key} for key in sorted(found)])
    return found


def put_count(database: Database, key: str, count: Count) -> None:
    row = {"key": key, "total": count.total, "data": zlib.compress(_COUNT.dump_json(count))}
    with database.write() as connection:
        insert_new(connection, counts, {key: {**row, "used_at": datetime.now(UTC)}})


def count_of_parts(database: Database, comparison_id: int) -> int:
    with database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).where(count_parts.c.comparison_id == comparison_id)) or 0


def place_of_part(lease: Lease) -> tuple[int, int]:
    """Which of its comparison's parts a chunk is, from 0, and how many there are."""
    earlier = sa.func.count().filter(count_parts.c.chunk_id < lease.chunk_id)
    query = sa.select(earlier, sa.func.count()).where(count_parts.c.comparison_id == lease.comparison_id)
    with lease.database.read() as connection:
        place, parts = connection.execute(query).one()
    return place, max(parts, 1)  # There are none once it is cancelled.


def commit_part(lease: Lease, part: CountedPart) -> bool:
    """False, with nothing written, if this attempt is no longer the current one."""
    record = count_parts.update().where(count_parts.c.chunk_id == lease.chunk_id)
    with lease.database.write() as connection:
        if is_current := lease.end(connection):
            connection.execute(record.values(counted=_PART.dump_python(part, mode="json")))
    return is_current


def read_counted(database: Database, comparison_id: int) -> tuple[list[CountedPart], dict[str, Count]]:
    """A comparison's parts, and the counts that they name."""
    query = sa.select(count_parts.c.counted).where(count_parts.c.comparison_id == comparison_id)
    given_up = CountedPart(obstacle="no live worker could count them")
    with database.read() as connection:
        rows = connection.scalars(query.order_by(count_parts.c.chunk_id))
        parts = [_PART.validate_python(row) if row else given_up for row in rows]
        keys = {key for part in parts for shader in part.shaders for key in (shader.base, shader.head)}
        stored = select_among(connection, sa.select(counts.c.key, counts.c.data), counts.c.key, keys)
        return parts, {key: _COUNT.validate_json(zlib.decompress(data)) for key, data in stored}
