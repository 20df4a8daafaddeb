"""Metrics that only grow, kept in the database so that every server reports the same ones."""

from collections import Counter
from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from wavemill.store.database import upsert
from wavemill.store.results import Outcome
from wavemill.store.tables import counters

EXPIRED_LEASES = "expired_leases", ""


def add_counts(connection: sa.Connection, amounts: Mapping[tuple[str, str], float]) -> None:
    """By name and label. Every worker writes these rows, so do it last in a transaction."""
    if amounts:
        insert = upsert(connection, counters)
        total = {"value": counters.c.value + insert.excluded.value}
        rows = [{"name": name, "label": label, "value": amounts[name, label]} for name, label in sorted(amounts)]
        connection.execute(insert.on_conflict_do_update(index_elements=counters.primary_key, set_=total), rows)


def count_outcomes(connection: sa.Connection, outcomes: Iterable[Outcome]) -> None:
    add_counts(connection, Counter(("outcomes", item.failure["kind"] if item.failure else "ok") for item in outcomes))
