"""Which workers are alive."""

from typing import NamedTuple

import sqlalchemy as sa

from wavemill.store.database import Database, upsert
from wavemill.store.tables import workers

HEARTBEAT_SECONDS = 5
_MISSED_BEATS = 4
_FORGOTTEN_SECONDS = 86_400


class Worker(NamedTuple):
    name: str
    """Its host and process id, as on its chunks and results."""
    slots: int
    build: str
    running_seconds: float
    silent_seconds: float

    @property
    def is_alive(self) -> bool:
        return self.silent_seconds < HEARTBEAT_SECONDS * _MISSED_BEATS


def report_alive(database: Database, name: str, slots: int, build: str) -> None:
    news = {"slots": slots, "build": build, "seen_at": database.now}
    with database.write() as connection:
        insert = upsert(connection, workers).values(name=name, started_at=database.now, **news)
        connection.execute(insert.on_conflict_do_update(index_elements=[workers.c.name], set_=news))


def sign_off(database: Database, name: str) -> None:
    """Also forgets those that died long ago."""
    is_gone = (workers.c.name == name) | (workers.c.seen_at < database.now - _FORGOTTEN_SECONDS)
    with database.write() as connection:
        connection.execute(workers.delete().where(is_gone))


def list_workers(database: Database) -> list[Worker]:
    """Those that are alive, and those that ended in the last day without signing off."""
    silence = database.now - workers.c.seen_at
    query = sa.select(workers.c.name, workers.c.slots, workers.c.build, database.now - workers.c.started_at, silence)
    with database.read() as connection:
        return [Worker(*row) for row in connection.execute(query.where(silence < _FORGOTTEN_SECONDS).order_by("name"))]
