"""Toolchains that were uploaded."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from wavemill.model.digests import digest_of
from wavemill.model.errors import NotFoundError, RequestError
from wavemill.model.limits import MAX_PAGE_ITEMS
from wavemill.model.paging import Page
from wavemill.model.runs import RegisteredToolchain, ToolchainKind, Trial
from wavemill.model.text import check_label
from wavemill.model.toolchain_ids import toolchain_id
from wavemill.store.blobs import get_blobs, put_blobs
from wavemill.store.database import Database, insert_new
from wavemill.store.reads.queries import cursor_position, read_page
from wavemill.store.tables import comparisons, registered_toolchains, runs

_toolchain = registered_toolchains.c
_IS_REMOVED = _toolchain.digest == digest_of(b"")


def add_toolchain(
    database: Database, kind: ToolchainKind, archive: bytes, name: str, flags: Sequence[str], trial: Trial
) -> RegisteredToolchain:
    """Adding one again changes nothing, not even its name, unless it was removed."""
    with database.write_references() as connection:
        (digest,) = put_blobs(connection, [archive])
        key = toolchain_id(kind, digest, flags)
        row: dict[str, Any] = {"key": key, "kind": kind, "name": name, "digest": digest, "flags": list(flags)}
        row |= {"created_at": datetime.now(UTC), "version": trial.version, "takes_source": trial.takes_source}
        insert_new(connection, registered_toolchains, {key: row})
        connection.execute(registered_toolchains.update().where(_toolchain.key == key, _IS_REMOVED).values(row))
    return get_toolchain(database, key)


def get_toolchain(database: Database, key: str, *, even_if_removed: bool = False) -> RegisteredToolchain:
    check_label("toolchain", key)
    query = sa.select(registered_toolchains, _IS_REMOVED.label("is_removed")).where(_toolchain.key == key)
    with database.read() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise NotFoundError(f"there is no toolchain {key!r}")
    if row.is_removed and not even_if_removed:
        raise NotFoundError(f"the toolchain {key} ({row.name}) was removed; add it again")
    return _as_toolchain(row)


def remove_toolchain(database: Database, key: str) -> None:
    """Finished runs that name it stay as they are."""
    get_toolchain(database, key)
    is_a_side = (comparisons.c.base_run_id == runs.c.id) | (comparisons.c.head_run_id == runs.c.id)
    is_at_work = (runs.c.state == "running") | sa.exists().where(comparisons.c.state == "measuring", is_a_side)
    with database.write_for_pruning() as connection:
        if run_id := connection.scalar(sa.select(runs.c.id).where(_names(key), is_at_work).limit(1)):
            raise RequestError(f"run {run_id} is using the toolchain {key}; wait until it ends, or cancel it")
        _remove(connection, _toolchain.key == key)


def remove_unused_toolchains(database: Database, added_before: datetime) -> int:
    """Those that only pruned runs name. Returns how many."""
    is_used = sa.exists().where(_names(_toolchain.key), runs.c.pruned_at.is_(None))
    with database.write_for_pruning() as connection:
        return _remove(connection, (_toolchain.created_at <= added_before) & ~is_used)


def _names(key: str | sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    return sa.or_(*(column == key for column in runs.c["toolchain", "driver_toolchain", "front_end_toolchain"]))


def _remove(connection: sa.Connection, unwanted: sa.ColumnElement[bool]) -> int:
    """Pruning then finds that nothing needs their archives."""
    keys = connection.scalars(sa.select(_toolchain.key).where(unwanted, ~_IS_REMOVED)).all()
    if keys:
        (empty,) = put_blobs(connection, [b""])
        connection.execute(registered_toolchains.update().where(_toolchain.key.in_(keys)).values(digest=empty))
    return len(keys)


def get_archive(database: Database, toolchain: RegisteredToolchain) -> bytes:
    with database.read() as connection:
        return get_blobs(connection, [toolchain.digest])[toolchain.digest]


def list_toolchains(
    database: Database, *, cursor: str | None = None, limit: int = MAX_PAGE_ITEMS
) -> Page[RegisteredToolchain]:
    """Oldest first."""
    number = registered_toolchains.c.id
    query = sa.select(registered_toolchains).where(number > cursor_position(cursor), ~_IS_REMOVED).order_by(number)
    return read_page(database, query, limit, _as_toolchain)


def _as_toolchain(row: Any) -> RegisteredToolchain:
    return RegisteredToolchain(
        id=row.key,
        kind=row.kind,
        name=row.name,
        digest=row.digest,
        flags=row.flags,
        created_at=row.created_at,
        version=row.version,
        takes_source=bool(row.takes_source),
    )
