"""Module bytes, stored once under their digest."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from wavemill.model.digests import digest_of
from wavemill.store.database import insert_new, select_among
from wavemill.store.tables import blobs


def put_blobs(connection: sa.Connection, contents: Sequence[bytes]) -> list[str]:
    now = datetime.now(UTC)
    digests = [digest_of(data) for data in contents]
    rows = {
        digest: {"digest": digest, "size": len(data), "created_at": now, "data": data}
        for digest, data in zip(digests, contents, strict=True)
    }
    insert_new(connection, blobs, rows)
    return digests


def get_blobs(connection: sa.Connection, digests: Iterable[str]) -> dict[str, bytes]:
    query = sa.select(blobs.c.digest, blobs.c.data)
    return dict(select_among(connection, query, blobs.c.digest, set(digests)))
