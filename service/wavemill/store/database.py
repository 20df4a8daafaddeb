"""Connections and transactions, and the few places where Postgres and SQLite differ."""

import os
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from wavemill.model.errors import RequestError, UnavailableError

_SQLITE_BUSY_SECONDS = 120
_POSTGRES_CONNECT_SECONDS = 3
_POSTGRES_SILENCE_SECONDS = 10
_PRUNING_LOCK = int.from_bytes(b"wm-prune")
_BATCH = 2000

Value = TypeVar("Value")

Connection = sa.Connection
"""For an operation that keeps one transaction open over several calls to the store."""


class Database:
    def __init__(self, location: str) -> None:
        """`location` is a database URL, or the absolute path of a SQLite file. Nothing connects yet."""
        self.location = location
        self.url = _parse_location(location)
        self.is_sqlite = self.url.drivername == "sqlite"
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgres_engine(self.url)
        # SQLite makes a second writer poll; threads of one process can queue instead.
        self._sqlite_writer = threading.Lock()

    def __str__(self) -> str:
        if self.is_sqlite:
            return str(self.url.database)
        return self.url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)

    @property
    def now(self) -> sa.ColumnElement[float]:
        """Seconds since 1970 by the database's clock, the only one that all workers share."""
        if self.is_sqlite:
            return sa.literal_column("((julianday('now') - 2440587.5) * 86400.0)", sa.Double)
        return sa.literal_column("date_part('epoch', clock_timestamp())", sa.Double)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (DBAPIError, sa.exc.TimeoutError) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            raise UnavailableError(f"cannot use the database {self}: {cause}") from error

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        with self.read() as connection:
            if not self.is_sqlite:
                with connection.begin():
                    yield connection
                return
            with self._sqlite_writer, connection.begin():
                # A transaction that reads first and writes later would fail, not wait, when it meets another writer.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection

    @contextmanager
    def write_references(self) -> Iterator[sa.Connection]:
        """A transaction in which whatever has been seen of runs, results and blobs is safe from pruning."""
        with self.write() as connection:
            if not self.is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock_shared(_PRUNING_LOCK)))
            yield connection

    @contextmanager
    def write_for_pruning(self) -> Iterator[sa.Connection]:
        """Excludes `write_references`. It polls, since waiting in line would hold up every writer behind it."""
        with self.write() as connection:
            while not self.is_sqlite and not connection.scalar(
                sa.select(sa.func.pg_try_advisory_xact_lock(_PRUNING_LOCK))
            ):
                time.sleep(0.01)
            yield connection

    def refresh_statistics(self, table: sa.Table) -> None:
        """Autovacuum may take a minute, and until then Postgres plans as if the new rows were not there."""
        if not self.is_sqlite:
            with self.write() as connection:
                connection.exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {table.name}")

    def close(self) -> None:
        self.engine.dispose()


def insert_new(connection: sa.Connection, table: sa.Table, rows: Mapping[str, Mapping[str, Any]]) -> None:
    """Insert rows, given by their unique key, unless they exist. Key order keeps two writers from deadlocking."""
    if not rows:
        return
    connection.execute(upsert(connection, table).on_conflict_do_nothing(), [rows[key] for key in sorted(rows)])


def insert_many(connection: sa.Connection, table: sa.Table, rows: Iterable[Mapping[str, Any]]) -> None:
    """For any number of rows that have the same keys, and hold only numbers, text and booleans."""
    for batch in in_batches(rows):
        if connection.dialect.name == "sqlite":
            connection.execute(table.insert(), batch)
            continue
        # An array for each column is several times as fast as a statement for each row.
        columns = table.c[tuple(batch[0])]
        arrays = (sa.cast([row[column.name] for row in batch], sa.ARRAY(column.type)) for column in columns)
        source = sa.func.unnest(*arrays).table_valued(*batch[0]).render_derived()
        connection.execute(table.insert().from_select(list(columns), sa.select(source)))


def upsert(connection: sa.Connection, table: sa.Table) -> Any:
    """An insert that has `excluded`, `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)


def in_batches(values: Iterable[Value]) -> Iterator[list[Value]]:
    """Parts short enough for one statement."""
    rest = iter(values)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def is_among(connection: sa.Connection, column: sa.ColumnElement[str], batch: list[str]) -> sa.ColumnElement[bool]:
    if connection.dialect.name == "sqlite":
        return column.in_(batch)
    # One array is much quicker to send and to plan than a parameter for each value.
    return column == sa.any_(sa.cast(batch, sa.ARRAY(sa.Text())))


def select_among(
    connection: sa.Connection, query: sa.Select[*tuple[Any, ...]], column: sa.ColumnElement[str], values: Iterable[str]
) -> Iterator[Any]:
    """The rows whose `column` is one of any number of values."""
    for batch in in_batches(values):
        yield from connection.execute(query.where(is_among(connection, column, batch))).all()


def _parse_location(location: str) -> sa.URL:
    if os.path.isabs(location):
        return sa.URL.create("sqlite", database=location)
    expected = "WAVEMILL_DATABASE_URL must look like postgresql://user:password@host/database or sqlite:///file"
    try:
        url = sa.make_url(location)
    except (ArgumentError, ValueError) as error:
        raise RequestError(expected) from error
    backend = url.drivername.partition("+")[0]
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and url.database and url.database != ":memory:":
        return sa.URL.create("sqlite", database=os.path.abspath(url.database))
    raise RequestError(expected)


def _postgres_engine(url: sa.URL) -> sa.Engine:
    defaults = {
        "client_encoding": "utf8",
        "connect_timeout": str(_POSTGRES_CONNECT_SECONDS),
        # Without these, a connection to a machine that has vanished waits for hours.
        "tcp_user_timeout": str(_POSTGRES_SILENCE_SECONDS * 1000),
        "keepalives_idle": str(_POSTGRES_SILENCE_SECONDS // 2),
        "keepalives_interval": "1",
    }
    engine = sa.create_engine(
        url.set(query={**defaults, **url.query}), pool_pre_ping=True, pool_timeout=_POSTGRES_SILENCE_SECONDS
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        # Queries read a slice of one run. By default Postgres would scan a whole table for each, on several cores.
        connection.execute("SET random_page_cost = 1.1; SET max_parallel_workers_per_gather = 0; SET jit = off")
        connection.commit()

    return engine


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url, connect_args={"timeout": _SQLITE_BUSY_SECONDS, "isolation_level": None}, max_overflow=-1
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = NORMAL")

    return engine
