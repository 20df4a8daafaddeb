"""The compiler builds that have produced results."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from wavemill.store.database import Database, insert_new
from wavemill.store.tables import toolchains


class Toolchain(NamedTuple):
    build: str
    version: str
    compiled: bool


def put_toolchains(connection: sa.Connection, used: Iterable[Toolchain]) -> None:
    insert_new(connection, toolchains, {toolchain.build: toolchain._asdict() for toolchain in used})


def announce(database: Database, toolchain: Toolchain) -> None:
    """Tell the API which build the workers run, since its own installation may be another."""
    with database.write() as connection:
        put_toolchains(connection, [toolchain])
        connection.execute(
            toolchains.update().where(toolchains.c.build == toolchain.build).values(announced_at=database.now)
        )


def announced_build(database: Database) -> str | None:
    """The build of the Celery worker that started last."""
    announced = toolchains.c.announced_at
    query = sa.select(toolchains.c.build).where(announced.is_not(None)).order_by(announced.desc()).limit(1)
    with database.read() as connection:
        build: str | None = connection.scalar(query)
    return build
