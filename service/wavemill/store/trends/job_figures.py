"""The figures of a run's jobs as matrices, a bounded number of jobs at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from wavemill.model.history import TOTAL
from wavemill.store.database import Database
from wavemill.store.tables import STATS_COLUMNS, entry_points, jobs, phase_lists, results
from wavemill.store.trends.lineups import PORTABLE, Condition

SECONDS = "seconds:"
"""Before the name of a phase, or `TOTAL`, it names a column."""
JOBS, RESIDENT, ALLOCATED, ENTRY_POINTS = "jobs", "resident", "allocated", "entry_points"
OTHER_COLUMNS = (JOBS, RESIDENT, ALLOCATED, ENTRY_POINTS, *STATS_COLUMNS)

_BATCH_JOBS = 1000

Floats = NDArray[np.float64]


class JobFigures(NamedTuple):
    """Jobs that are ok, and have the same target and phases. The matrices have a row for each."""

    target: str
    rows: Sequence[Any]
    """With `name`, `input_digest`, `input_bytes`, `result_key` and `worker`."""
    phases: list[str]
    """`TOTAL` comes first. A phase that ran several times is there once."""
    seconds: Floats
    sizes: Floats
    """By phase: the instructions that it worked on, or else the module's bytes."""
    others: Floats
    """By `OTHER_COLUMNS`."""

    @property
    def columns(self) -> list[str]:
        return [*(SECONDS + phase for phase in self.phases), *OTHER_COLUMNS]

    @property
    def values(self) -> Floats:
        return np.hstack([self.seconds, self.others])


def phase_seconds(totals: Mapping[str, float]) -> dict[str, float]:
    return {phase: totals[column] for phase, column in _phase_columns(tuple(totals))}


@lru_cache(maxsize=64)
def _phase_columns(columns: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(column.removeprefix(SECONDS), column) for column in columns if column.startswith(SECONDS)]


def short_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


def is_for(table: sa.FromClause, target: str) -> Condition:
    """A condition on `jobs`, or an alias of it."""
    return table.c.target.is_(None) if target == PORTABLE else table.c.target == target


def not_shared_with(run_id: int, target: str) -> Condition:
    """The target's jobs whose shader did not compile in that run."""
    twin = jobs.alias()
    same_job = twin.c.run_id == run_id, twin.c.name == jobs.c.name, is_for(twin, target)
    return is_for(jobs, target) & ~sa.exists().where(*same_job, twin.c.status == "ok")


def read_job_figures(database: Database, run_id: int, *conditions: Condition) -> Iterator[JobFigures]:
    wanted = jobs.c.run_id == run_id, jobs.c.status == "ok", *conditions
    stats = (sa.func.sum(sa.cast(entry_points.c[name], sa.Double)).label(name) for name in STATS_COLUMNS)
    sums = (
        sa.select(jobs.c.id, sa.func.count(entry_points.c.occupancy).label(ENTRY_POINTS), *stats)
        .join_from(jobs, entry_points, entry_points.c.result_key == jobs.c.result_key)
        .where(*wanted)
        .group_by(jobs.c.id)
        .subquery()
    )
    query = (
        sa.select(*sums.c[(ENTRY_POINTS, *STATS_COLUMNS)])
        .add_columns(*jobs.c["name", "target", "input_digest", "input_bytes", "result_key"])
        .add_columns(*results.c["worker", "seconds", "peak_resident_bytes", "phase_list", "phase_seconds"])
        .add_columns(*results.c["phase_instructions_in", "phase_instructions_out", "phase_peak_bytes"])
        .select_from(jobs.join(results).outerjoin(sums, sums.c.id == jobs.c.id))
        .where(*wanted, results.c.phase_list.is_not(None))
        .execution_options(yield_per=_BATCH_JOBS)
    )
    with database.read() as connection:
        for batch in connection.execute(query).partitions():
            groups = defaultdict(list)
            for row in batch:
                groups[row.target or PORTABLE, row.phase_list].append(row)
            of_these = sa.select(*phase_lists.c).where(phase_lists.c.digest.in_({digest for _, digest in groups}))
            names: dict[str, list[str]] = dict(connection.execute(of_these).all())
            for (target, digest), rows in groups.items():
                yield _as_matrices(target, names[digest], rows)


def _as_matrices(target: str, names: list[str], rows: Sequence[Any]) -> JobFigures:
    phases = list(dict.fromkeys([TOTAL, *names]))
    column = dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True))
    input_bytes = np.array(column["input_bytes"], float)

    def instructions(side: str) -> Floats:
        known = zip(column[f"phase_instructions_{side}"], column["input_bytes"], strict=True)
        return np.array([counts or [size] * len(names) for counts, size in known], float)

    spent, handled = np.array(column["phase_seconds"], float), np.maximum(instructions("in"), instructions("out"))
    seconds = np.zeros((len(rows), len(phases)))
    # Types, constants and debug information are not counted as instructions, but take time too.
    sizes = seconds + input_bytes[:, None] // 16
    seconds[:, 0], sizes[:, 0] = column["seconds"], input_bytes
    for place, phase in enumerate(map(phases.index, names)):
        seconds[:, phase] += spent[:, place]
        sizes[:, phase] = np.maximum(sizes[:, phase], handled[:, place])
    column[JOBS], column[RESIDENT] = (1,) * len(rows), column["peak_resident_bytes"]
    column[ALLOCATED] = tuple(max(peaks or [0]) for peaks in column["phase_peak_bytes"])
    others = np.nan_to_num(np.array([column[name] for name in OTHER_COLUMNS], float).T)
    return JobFigures(target, rows, phases, seconds, sizes, others)
