"""Chunks that no live worker can do: their run starts again with workers that can, or ends with the cause."""

import logging
import time
from collections.abc import Sequence

import sqlalchemy as sa

from wavemill.model.text import storable
from wavemill.store.database import Database
from wavemill.store.queue.abilities import (
    BUILD,
    FRONT_END,
    WHY_LACKING,
    Abilities,
    as_text,
    kind_of,
    version_in,
    versioned,
)
from wavemill.store.queue.assignment import Assignment, assign, kinds_with_build, wanted_kinds
from wavemill.store.queue.demand import Demand, read_demands
from wavemill.store.queue.restarting import restart_run
from wavemill.store.queue.settling import add_to_counts, lock_run
from wavemill.store.queue.translating import count_translated
from wavemill.store.queue.workers import Worker, live_workers
from wavemill.store.tables import chunks, jobs, refusals, runs
from wavemill.store.tables.sources import sources

log = logging.getLogger(__name__)


class Lookout:
    """Any number may watch one database."""

    def __init__(self, database: Database, patience_seconds: float) -> None:
        """The patience allows for a worker that is restarting, or that has yet to be heard from after an outage."""
        self._database = database
        self._patience_seconds = patience_seconds
        self._since: dict[tuple[int, int | None, Abilities], float] = {}

    def forget(self) -> None:
        """After an outage of the database the wait starts afresh."""
        self._since = {}

    def look(self) -> None:
        since, self._since = self._since, {}
        demands = read_demands(self._database)
        live = live_workers(self._database) if demands else []
        now = time.monotonic()
        for demand in demands if live else ():
            if any(demand.suits(worker) and worker.name not in demand.refusals for worker in live):
                continue
            key = demand.run_id, demand.comparison_id, demand.needs
            self._since[key] = since.get(key, now)
            if not demand.held:
                self._rescue(demand, live, is_overdue=now - self._since[key] >= self._patience_seconds)

    def _rescue(self, demand: Demand, live: Sequence[Worker], *, is_overdue: bool) -> None:
        if demand.comparison_id is not None:
            if is_overdue:
                from wavemill.store.gating.comparisons import cancel_measurement

                doubt = f"time and memory cannot be measured: {_cause(demand, live)}"
                cancel_measurement(self._database, demand.comparison_id, doubt)
            return
        is_unassigned = any(need == versioned(kind_of(need), None) for need in demand.needs)
        if not (is_overdue or is_unassigned):
            return
        if assignment := _better_assignment(self._database, demand, live):
            with self._database.write() as connection:
                lock_run(connection, demand.run_id)
                if connection.scalar(sa.select(sa.exists().where(_like(demand.run_id, demand.needs)))):
                    restart_run(connection, demand.run_id, assignment)
                    log.info("run assigned", extra={"run_id": demand.run_id, "build": assignment.build})
        elif is_overdue:
            cause = _cause(demand, live)
            give_up(self._database, demand.run_id, demand.needs, cause)
            log.warning("jobs given up", extra={"run_id": demand.run_id, "cause": cause})


def give_up(database: Database, run_id: int, needs: Abilities, cause: str) -> None:
    """Cancel the run's jobs that have these needs. The others go on, and the run then ends as cancelled."""
    with database.write() as connection:
        lock_run(connection, run_id)
        numbers = sa.select(chunks.c.number).where(_like(run_id, needs))
        cancel = jobs.update().where(jobs.c.run_id == run_id, jobs.c.chunk_number.in_(numbers))
        digests = connection.scalars(
            cancel.values(status="cancelled", chunk_number=None).returning(jobs.c.input_digest)
        ).all()
        if not digests:
            return
        owner = connection.scalars(chunks.delete().where(_like(run_id, needs)).returning(chunks.c.owner)).all()[0]
        error = sa.func.coalesce(runs.c.error, storable(cause))
        connection.execute(runs.update().where(runs.c.id == run_id).values(error=error))
        if untranslated := digests.count(None):
            count_translated(connection, run_id, untranslated, version_in(needs, BUILD), owner)
        add_to_counts(connection, run_id, ok=0, failed=0, compiled=0)


def _like(run_id: int, needs: Abilities) -> sa.ColumnElement[bool]:
    return (chunks.c.run_id == run_id) & (chunks.c.needs == as_text(needs)) & chunks.c.comparison_id.is_(None)


def _better_assignment(database: Database, demand: Demand, live: Sequence[Worker]) -> Assignment | None:
    """One that can do the whole run or, if the run's own build has left, as much of it as possible."""
    is_text = sources.c.unit["language"].as_string().in_(("glsl", "hlsl"))
    query = sa.select(sa.exists().where(sources.c.run_id == demand.run_id, is_text), runs.c.toolchain)
    with database.read() as connection:
        has_sources, toolchain = connection.execute(query.where(runs.c.id == demand.run_id)).one()
        failed = set(connection.scalars(sa.select(refusals.c.worker).where(refusals.c.run_id == demand.run_id)))
    if not (sound := [worker for worker in live if worker.name not in failed]):
        return None
    wanted = wanted_kinds(sources=has_sources, toolchain=toolchain is not None)
    chosen, build = assign(sound, wanted), version_in(demand.needs, BUILD)
    if all(worker.build != build for worker in live):
        return chosen
    offered = {versioned(BUILD, chosen.build), versioned(FRONT_END, chosen.front_end)}
    differs = any(kind_of(need) in (BUILD, FRONT_END) and need not in offered for need in demand.needs)
    return chosen if differs and wanted <= kinds_with_build(sound, chosen.build) else None


def _cause(demand: Demand, live: Sequence[Worker]) -> str:
    if demand.refusals:
        return "; ".join(f"on worker {name}, {reason}" for name, reason in sorted(demand.refusals.items())[:3])
    closest = max(live, key=lambda worker: (worker.build == version_in(demand.needs, BUILD), len(worker.abilities)))
    return "; ".join(WHY_LACKING[kind_of(need)] for need in sorted(demand.needs - closest.abilities))
