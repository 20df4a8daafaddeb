"""Which workers are alive."""

from typing import NamedTuple

import sqlalchemy as sa

from wavemill.store.database import Database, upsert
from wavemill.store.queue.abilities import Abilities, as_text, from_text
from wavemill.store.tables import refusals, workers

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
    abilities: Abilities

    @property
    def is_alive(self) -> bool:
        return self.silent_seconds < HEARTBEAT_SECONDS * _MISSED_BEATS


def report_alive(database: Database, name: str, slots: int, build: str, abilities: Abilities = frozenset()) -> None:
    news = {"slots": slots, "build": build, "abilities": as_text(abilities), "seen_at": database.now}
    with database.write() as connection:
        insert = upsert(connection, workers).values(name=name, started_at=database.now, **news)
        connection.execute(insert.on_conflict_do_update(index_elements=[workers.c.name], set_=news))


def sign_off(database: Database, name: str) -> None:
    """Also forgets those that died long ago."""
    is_gone = (workers.c.name == name) | (workers.c.seen_at < database.now - _FORGOTTEN_SECONDS)
    with database.write() as connection:
        connection.execute(workers.delete().where(is_gone))
        connection.execute(refusals.delete().where(refusals.c.retry_at < database.now - _FORGOTTEN_SECONDS))


def list_workers(database: Database) -> list[Worker]:
    """Those that are alive, and those that ended in the last day without signing off."""
    silence = database.now - workers.c.seen_at
    age = database.now - workers.c.started_at
    query = sa.select(workers.c.name, workers.c.slots, workers.c.build, age, silence, workers.c.abilities)
    query = query.where(silence < _FORGOTTEN_SECONDS).order_by("name")
    with database.read() as connection:
        rows = connection.execute(query).all()
    return [Worker(name, slots, build, age, silent, from_text(text)) for name, slots, build, age, silent, text in rows]


def live_workers(database: Database) -> list[Worker]:
    return [worker for worker in list_workers(database) if worker.is_alive]
