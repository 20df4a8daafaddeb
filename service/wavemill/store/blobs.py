"""Module bytes, stored once under their digest."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from wavemill.digests import DIGEST_PATTERN, digest_of
from wavemill.errors import RequestError, TooLargeError
from wavemill.limits import MAX_MODULE_BYTES, MIB
from wavemill.store.database import Database, in_batches, insert_new
from wavemill.store.tables import blobs

_is_digest = re.compile(DIGEST_PATTERN).fullmatch


def missing_modules(database: Database, digests: Sequence[str]) -> list[str]:
    with database.read() as connection:
        present = blob_sizes(connection, digests)
    return [digest for digest in dict.fromkeys(digests) if digest not in present]


def add_modules(database: Database, modules: Sequence[bytes]) -> list[str]:
    for data in modules:
        if len(data) > MAX_MODULE_BYTES:
            raise TooLargeError(f"a module of {len(data):,} bytes is past the limit of {MAX_MODULE_BYTES // MIB} MiB")
    with database.write() as connection:
        return put_blobs(connection, modules)


def put_blobs(connection: sa.Connection, contents: Sequence[bytes]) -> list[str]:
    now = datetime.now(UTC)
    digests = [digest_of(data) for data in contents]
    rows = {
        digest: {"digest": digest, "size": len(data), "created_at": now, "data": data}
        for digest, data in zip(digests, contents, strict=True)
    }
    insert_new(connection, blobs, rows)
    return digests


def blob_sizes(connection: sa.Connection, digests: Iterable[str]) -> dict[str, int]:
    """The sizes of those that exist."""
    distinct = list(set(digests))
    for digest in distinct:
        if not _is_digest(digest):
            raise RequestError(f"{digest[:80]!r} is not a SHA-256 digest of 64 lower-case hex digits")
    query = sa.select(blobs.c.digest, blobs.c.size)
    return {
        digest: size
        for batch in in_batches(distinct)
        for digest, size in connection.execute(query.where(blobs.c.digest.in_(batch))).all()
    }


def get_blobs(connection: sa.Connection, digests: Iterable[str]) -> dict[str, bytes]:
    query = sa.select(blobs.c.digest, blobs.c.data)
    return {
        digest: data
        for batch in in_batches(list(set(digests)))
        for digest, data in connection.execute(query.where(blobs.c.digest.in_(batch))).all()
    }
