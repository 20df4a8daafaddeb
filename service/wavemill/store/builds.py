"""The compiler builds that have produced results."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from wavemill.store.database import insert_new
from wavemill.store.tables import toolchains


class Toolchain(NamedTuple):
    build: str
    version: str
    compiled: bool


def put_toolchains(connection: sa.Connection, used: Iterable[Toolchain]) -> None:
    insert_new(connection, toolchains, {toolchain.build: toolchain._asdict() for toolchain in used})
