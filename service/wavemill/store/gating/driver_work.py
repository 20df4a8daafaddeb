"""What a run had its driver compile, for timing two drivers on it."""

from typing import NamedTuple

import sqlalchemy as sa

from wavemill.model.figures import JobKey
from wavemill.store.database import Database, select_among
from wavemill.store.queue.driving import Workload, read_workloads
from wavemill.store.tables import driver_results, jobs, runs


class TimedWorkload(NamedTuple):
    key: JobKey
    """A captured pipeline goes by its own name."""
    work: Workload
    seconds: float


def read_timed_workloads(database: Database, run_id: int, gpu: str) -> list[TimedWorkload]:
    """Those that the driver compiled, from quick to slow."""
    with database.read() as connection:
        parts = {work: parts[0] for work, parts in read_workloads(connection, run_id).items() if work.gpu == gpu}
        query = sa.select(driver_results.c.key, driver_results.c.seconds)
        seconds = dict(select_among(connection, query, driver_results.c.key, (work.cache_key for work in parts)))
        rows = connection.execute(sa.select(jobs.c.id, jobs.c.name, jobs.c.target).where(jobs.c.run_id == run_id))
        by_id = {job.id: job for job in rows}
    found = [
        TimedWorkload((part.pipeline or by_id[part.job_id].name, by_id[part.job_id].target), work, spent)
        for work, part in parts.items()
        if (spent := seconds.get(work.cache_key))
    ]
    return sorted(found, key=lambda timed: timed.seconds)


def read_driver_identity(database: Database, run_id: int, gpu: str) -> str:
    with database.read() as connection:
        identity: str = connection.execute(sa.select(runs.c.drivers).where(runs.c.id == run_id)).scalar_one()[gpu]
    return identity
