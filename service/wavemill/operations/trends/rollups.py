"""Sum up a finished run, in memory that does not grow with it."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavemill.gate.outliers import OutlierSearch
from wavemill.store.database import Database
from wavemill.store.trends.job_figures import OTHER_COLUMNS, RESIDENT, JobFigures, read_job_figures, short_hash
from wavemill.store.trends.lineups import PORTABLE, ChartedRun
from wavemill.store.trends.sums import put_sums

SAMPLE_JOBS = 200

Sample = NDArray[np.void]


def sample_type(columns: int) -> np.dtype[np.void]:
    """The stored form of a sampled job. `name`, `input` and `result` are hashes; `input` covers the name too."""
    return np.dtype(
        [("name", "<u8"), ("input", "<u8"), ("result", "<u8"), ("bytes", "<u4"), ("values", "<f4", (columns,))]
    )


def roll_up(database: Database, run: ChartedRun) -> None:
    sums = {target: _Sums() for target in run.targets or [PORTABLE]}
    search = OutlierSearch(run.total)
    for figures in read_job_figures(database, run.id):
        sums[figures.target].add(figures)
        names = [row.name for row in figures.rows]
        search.add(names, figures.target or None, figures.phases, figures.seconds, figures.sizes)
    outliers = search.outliers()
    rows = {
        target: {
            "run_id": run.id,
            "target": target,
            "outliers": [vars(found) for found in outliers if (found.target or PORTABLE) == target],
            **summed.as_columns(),
        }
        for target, summed in sums.items()
    }
    put_sums(database, rows)


class _Sums:
    def __init__(self) -> None:
        self._totals: dict[str, float] = defaultdict(float)
        self._hosts: set[str] = set()
        self._shaders = self._shader_set = self._highest_resident = 0
        self._sample: list[tuple[int, str, str, int, Sequence[str], list[float]]] = []

    def add(self, figures: JobFigures) -> None:
        columns, values = figures.columns, figures.values
        for column, total in zip(columns, values.sum(axis=0).tolist(), strict=True):
            self._totals[column] += total
        hashes = [short_hash(row.name) for row in figures.rows]
        self._shaders += len(hashes)
        self._shader_set += sum(hashes)
        self._hosts.update((row.worker or "").rpartition(":")[0] for row in figures.rows)
        resident = figures.others[:, OTHER_COLUMNS.index(RESIDENT)]
        self._highest_resident = max(self._highest_resident, int(resident.max()))
        # The names with the lowest hashes are much the same in any two runs, whatever else comes and goes.
        for place in heapq.nsmallest(SAMPLE_JOBS, range(len(hashes)), key=hashes.__getitem__):
            row = figures.rows[place]
            job = row.name + row.input_digest, row.result_key, row.input_bytes
            self._sample.append((hashes[place], *job, columns, values[place].tolist()))
        self._sample = sorted(self._sample)[:SAMPLE_JOBS]

    def as_columns(self) -> dict[str, Any]:
        places = {column: place for place, column in enumerate(self._totals)}
        values = np.zeros((len(self._sample), len(places)))
        for row, (*_, columns, figures) in zip(values, self._sample, strict=True):
            row[[places[column] for column in columns]] = figures
        sample = [
            (name, short_hash(module), short_hash(result), size, row)
            for (name, module, result, size, _, _), row in zip(self._sample, values, strict=True)
        ]
        return {
            "shaders": self._shaders,
            "shader_set": f"{self._shader_set:x}",
            "hosts": sorted(self._hosts),
            "totals": {column: float(f"{total:.12g}") for column, total in self._totals.items()},
            "highest_resident_bytes": self._highest_resident,
            "sample": np.array(sample, sample_type(len(places))).tobytes(),
        }
