"""Totals over a run for each of its GPUs."""

import heapq
from collections import Counter
from typing import Any

import sqlalchemy as sa

from wavemill.model.runs import Run
from wavemill.model.summaries import CostlyOnGpu, GpuTotals, MissingFigures
from wavemill.store.reads.gpu_figures import Measured, read_measured
from wavemill.store.tables import jobs

_LIST_LENGTH = 10
_JOBS_AT_ONCE = 2000

_Ranking = list[tuple[tuple[float, ...], int, CostlyOnGpu]]


def gpu_totals(connection: sa.Connection, run: Run) -> list[GpuTotals]:
    tallies = {gpu: _Tally() for gpu in run.gpus}
    for first in range(1, run.counts.total + 1, _JOBS_AT_ONCE) if tallies else ():
        last = first + _JOBS_AT_ONCE - 1
        query = sa.select(*jobs.c["id", "name", "target"]).where(
            jobs.c.run_id == run.id, jobs.c.id.between(first, last)
        )
        by_id = {job.id: job for job in connection.execute(query)}
        for measured in read_measured(connection, run, first, last):
            tallies[measured.figures.gpu].add(by_id[measured.job_id], measured)
    return [tally.totals(gpu) for gpu, tally in tallies.items() if tally.provider]


class _Tally:
    def __init__(self) -> None:
        self.provider = self._version = ""
        self._measured = 0
        self._seconds: dict[str, float] = {}
        self._fresh: set[str] = set()
        self._reasons: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._crowded: _Ranking = []
        self._spilling: _Ranking = []

    def add(self, job: Any, measured: Measured) -> None:
        figures, values = measured.figures, measured.figures.values
        self.provider, self._version = figures.provider, figures.version or self._version
        self._seconds[measured.key] = figures.seconds or 0
        if not measured.cached:
            self._fresh.add(measured.key)
        if figures.error or not measured.entry:
            self._reasons[figures.error or ""] += 1
            self._examples.setdefault(figures.error or "", job.name)
            return
        self._measured += 1
        stage, name = measured.entry
        entry = CostlyOnGpu(
            job_id=job.id, name=job.name, target=job.target, entry_point=name, stage=stage, values=values
        )
        if "occupancy" in values:
            self._rank(self._crowded, (-values["occupancy"], values.get("vgprs", 0)), entry)
        if any(spills := tuple(values.get(name, 0) for name in ("spilled_vgprs", "spilled_sgprs", "scratch_bytes"))):
            self._rank(self._spilling, spills, entry)

    def _rank(self, ranking: _Ranking, cost: tuple[float, ...], entry: CostlyOnGpu) -> None:
        if all(entry != listed for _, _, listed in ranking):  # A module is often the same in many pipelines.
            keep = heapq.heappush if len(ranking) < _LIST_LENGTH else heapq.heappushpop
            keep(ranking, (cost, -self._measured, entry))

    def totals(self, gpu: str) -> GpuTotals:
        return GpuTotals(
            gpu=gpu,
            provider=self.provider,
            version=self._version,
            measured=self._measured,
            missing=self._reasons.total(),
            compiled=len(self._fresh),
            cached=len(self._seconds) - len(self._fresh),
            seconds=sum(self._seconds.values()),
            reasons=[
                MissingFigures(reason=reason, count=count, example=self._examples[reason])
                for reason, count in self._reasons.most_common(_LIST_LENGTH)
            ],
            lowest_occupancy=[entry for _, _, entry in sorted(self._crowded, reverse=True)],
            most_spills=[entry for _, _, entry in sorted(self._spilling, reverse=True)],
        )
