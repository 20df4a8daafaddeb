"""Toolchains that were uploaded: a wheel that holds wavec, or a zip archive that holds spirv-opt."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from wavemill.model.errors import NotFoundError
from wavemill.model.limits import MAX_PAGE_ITEMS
from wavemill.model.paging import Page
from wavemill.model.runs import RegisteredToolchain, ToolchainKind
from wavemill.model.text import check_label
from wavemill.model.toolchain_ids import toolchain_id
from wavemill.store.blobs import get_blobs, put_blobs
from wavemill.store.database import Database, insert_new
from wavemill.store.reads.queries import cursor_position, read_page
from wavemill.store.tables import registered_toolchains


def add_toolchain(
    database: Database, kind: ToolchainKind, archive: bytes, name: str, flags: Sequence[str]
) -> RegisteredToolchain:
    """Adding one again changes nothing, not even its name."""
    with database.write_references() as connection:
        (digest,) = put_blobs(connection, [archive])
        key = toolchain_id(kind, digest, flags)
        row = {"key": key, "kind": kind, "name": name, "digest": digest, "flags": list(flags)}
        insert_new(connection, registered_toolchains, {key: {**row, "created_at": datetime.now(UTC)}})
    return get_toolchain(database, key)


def get_toolchain(database: Database, key: str) -> RegisteredToolchain:
    check_label("toolchain", key)
    with database.read() as connection:
        row = connection.execute(sa.select(registered_toolchains).where(registered_toolchains.c.key == key)).first()
    if row is None:
        raise NotFoundError(f"there is no toolchain {key!r}")
    return _as_toolchain(row)


def get_archive(database: Database, toolchain: RegisteredToolchain) -> bytes:
    with database.read() as connection:
        return get_blobs(connection, [toolchain.digest])[toolchain.digest]


def list_toolchains(
    database: Database, *, cursor: str | None = None, limit: int = MAX_PAGE_ITEMS
) -> Page[RegisteredToolchain]:
    """Oldest first."""
    number = registered_toolchains.c.id
    query = sa.select(registered_toolchains).where(number > cursor_position(cursor)).order_by(number)
    return read_page(database, query, limit, _as_toolchain)


def _as_toolchain(row: Any) -> RegisteredToolchain:
    return RegisteredToolchain(
        id=row.key, kind=row.kind, name=row.name, digest=row.digest, flags=row.flags, created_at=row.created_at
    )
