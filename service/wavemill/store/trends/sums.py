"""The stored sums of runs, and the steps between neighbours. `tables.trends` describes them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from wavemill.model.history import Outlier
from wavemill.store.database import Database, insert_new
from wavemill.store.tables import trend_steps, trends
from wavemill.store.trends.lineups import as_text, has_id

Rows = Sequence[Sequence[Any]]


def put_sums(database: Database, by_target: Mapping[str, dict[str, Any]]) -> None:
    with database.write() as connection:
        insert_new(connection, trends, by_target)


def put_steps(database: Database, rows: Iterable[dict[str, Any]]) -> None:
    with database.write() as connection:
        insert_new(connection, trend_steps, {f"{row['run_id']:020}": row for row in rows})


def stored_sums(database: Database, run_ids: Iterable[int], target: str) -> Rows:
    """The hosts and the totals come as JSON text."""
    numbers = trends.c["run_id", "shaders", "highest_resident_bytes"]
    return _read(database, trends, run_ids, target, *numbers, *map(as_text, trends.c["hosts", "totals"]))


def stored_samples(database: Database, run_ids: Iterable[int], target: str) -> Rows:
    return _read(database, trends, run_ids, target, *trends.c["run_id", "shader_set", "totals", "sample"])


def stored_steps(database: Database, run_ids: Iterable[int], target: str) -> Rows:
    """Those that lead to these runs. The times and the scales come as JSON text."""
    plain = trend_steps.c["run_id", "before_run_id", "basis"]
    return _read(database, trend_steps, run_ids, target, *plain, *map(as_text, trend_steps.c["times", "scales"]))


def stored_outliers(database: Database, run_id: int, target: str) -> list[Outlier]:
    rows = _read(database, trends, [run_id], target, trends.c.outliers)
    return [Outlier(**found) for (listed,) in rows for found in listed]


def _read(
    database: Database, table: sa.Table, run_ids: Iterable[int], target: str, *columns: sa.ColumnElement[Any]
) -> Rows:
    query = sa.select(*columns).where(has_id(table.c.run_id, run_ids), table.c.target == target)
    with database.read() as connection:
        return connection.execute(query).all()
