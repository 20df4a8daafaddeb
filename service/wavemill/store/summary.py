"""Totals over a run: where the time went, by phase and by shader."""

import heapq
from collections import defaultdict

import sqlalchemy as sa

from wavemill.records import PhaseTotal, SlowShader, Summary
from wavemill.store.database import Database
from wavemill.store.queries import get_run
from wavemill.store.tables import jobs, phase_lists, results

_SLOWEST_SHADERS = 10


def summarize(database: Database, run_id: int) -> Summary:
    get_run(database, run_id)
    query = (
        sa.select(
            jobs.c.id,
            jobs.c.name,
            jobs.c.input_bytes,
            results.c.output_bytes,
            results.c.seconds,
            results.c.peak_resident_bytes,
            results.c.phase_seconds,
            results.c.phase_peak_bytes,
            phase_lists.c.names,
        )
        .select_from(jobs.join(results).join(phase_lists))
        .where(jobs.c.run_id == run_id, jobs.c.status == "ok")
        .execution_options(yield_per=2000)
    )
    seconds = 0.0
    input_bytes = output_bytes = 0
    phase_seconds: dict[str, float] = defaultdict(float)
    phase_peaks: dict[str, int] = {}
    slowest: list[tuple[float, int, str, int | None]] = []
    with database.read() as connection:
        for row in connection.execute(query):
            seconds += row.seconds
            input_bytes += row.input_bytes
            output_bytes += row.output_bytes
            for name, spent in zip(row.names, row.phase_seconds, strict=True):
                phase_seconds[name] += spent
            for name, peak in zip(row.names, row.phase_peak_bytes or (), strict=False):
                phase_peaks[name] = max(peak, phase_peaks.get(name, 0))
            keep = heapq.heappush if len(slowest) < _SLOWEST_SHADERS else heapq.heappushpop
            keep(slowest, (row.seconds, row.id, row.name, row.peak_resident_bytes))
    return Summary(
        seconds=seconds,
        input_bytes=input_bytes,
        output_bytes=output_bytes,
        phases=[
            PhaseTotal(name=name, seconds=phase_seconds[name], peak_bytes=phase_peaks.get(name))
            for name in sorted(phase_seconds, key=phase_seconds.__getitem__, reverse=True)
        ],
        slowest_shaders=[
            SlowShader(job_id=job_id, name=name, seconds=spent, peak_resident_bytes=resident)
            for spent, job_id, name, resident in sorted(slowest, reverse=True)
        ],
    )
