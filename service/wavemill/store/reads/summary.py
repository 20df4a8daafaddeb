"""Totals over a run: where the time went, what verification found, and which entry points cost the most."""

import heapq
import re
from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa

from wavemill.model.summaries import (
    CommonReason,
    CostlyEntryPoint,
    NotOptimised,
    PhaseTotal,
    RequiredSubgroupSize,
    SlowShader,
    Summary,
    TargetTotals,
    VerdictCounts,
)
from wavemill.store.database import Database
from wavemill.store.reads.gpu_totals import gpu_totals
from wavemill.store.reads.lint_totals import lint_totals
from wavemill.store.reads.queries import get_run
from wavemill.store.reads.rows import as_stats
from wavemill.store.tables import NOT_OPTIMISED, entry_points, jobs, phase_lists, results, runs

_LIST_LENGTH = 10
_ENTRY_POINTS_OF_JOBS = jobs.join(entry_points, entry_points.c.result_key == jobs.c.result_key)


def summarize(database: Database, run_id: int) -> Summary:
    run = get_run(database, run_id)
    targets: list[str | None] = [*run.targets] or [None]
    query = (
        sa.select(
            jobs.c.id,
            jobs.c.name,
            jobs.c.target,
            jobs.c.input_bytes,
            results.c.output_bytes,
            results.c.seconds,
            results.c.verify_seconds,
            results.c.peak_resident_bytes,
            results.c.phase_seconds,
            results.c.phase_peak_bytes,
            phase_lists.c.names,
            NOT_OPTIMISED.label("not_optimised"),
        )
        .select_from(jobs.join(results).join(phase_lists))
        .where(jobs.c.run_id == run_id, jobs.c.status == "ok")
        .execution_options(yield_per=2000)
    )
    seconds = verify_seconds = 0.0
    input_bytes = output_bytes = 0
    phase_seconds: dict[str, float] = defaultdict(float)
    phase_peaks: dict[str, int] = {}
    slowest: list[tuple[float, int, str, str | None, int | None]] = []
    passed_through: dict[str, list[str]] = defaultdict(list)
    with database.read() as connection:
        for row in connection.execute(query):
            if row.not_optimised:
                passed_through[row.not_optimised].append(row.name)
            seconds += row.seconds
            verify_seconds += row.verify_seconds or 0
            input_bytes += row.input_bytes
            output_bytes += row.output_bytes
            for name, spent in zip(row.names, row.phase_seconds, strict=True):
                phase_seconds[name] += spent
            for name, peak in zip(row.names, row.phase_peak_bytes or (), strict=False):
                phase_peaks[name] = max(peak, phase_peaks.get(name, 0))
            keep = heapq.heappush if len(slowest) < _LIST_LENGTH else heapq.heappushpop
            keep(slowest, (row.seconds, row.id, row.name, row.target, row.peak_resident_bytes))
        verdicts, reasons = _verdicts(connection, run_id)
        entry = entry_points.c
        spills = entry.spilled_vgprs + entry.spilled_sgprs
        lowest_occupancy: list[CostlyEntryPoint] = []
        for target in targets:  # Waves of different machines do not compare.
            measured = (jobs.c.target == target) & entry.occupancy.is_not(None)
            lowest_occupancy += _costliest(connection, run_id, measured, entry.occupancy, -entry.vgprs)
        most_spills = _costliest(connection, run_id, spills > 0, -entry.spilled_vgprs, -entry.spilled_sgprs)
        lint, by_target = lint_totals(connection, run_id), _target_totals(connection, run_id, targets)
        gpus = gpu_totals(connection, run)
        asked, assigned = connection.execute(sa.select(runs.c.gpus, runs.c.drivers).where(runs.c.id == run_id)).one()
        subgroup_sizes = _required_subgroup_sizes(connection, run_id)
    return Summary(
        seconds=seconds,
        verify_seconds=verify_seconds,
        input_bytes=input_bytes,
        output_bytes=output_bytes,
        phases=[
            PhaseTotal(name=name, seconds=phase_seconds[name], peak_bytes=phase_peaks.get(name))
            for name in sorted(phase_seconds, key=phase_seconds.__getitem__, reverse=True)
        ],
        slowest_shaders=[
            SlowShader(job_id=job_id, name=name, target=target, seconds=spent, peak_resident_bytes=resident)
            for spent, job_id, name, target, resident in sorted(slowest, reverse=True)
        ],
        verdicts=verdicts,
        reasons=reasons,
        lowest_occupancy=lowest_occupancy,
        most_spills=most_spills,
        lint=lint,
        targets=by_target,
        required_subgroup_sizes=subgroup_sizes,
        gpus=gpus,
        lacks_driver=asked is None and assigned == {},
        not_optimised=[
            NotOptimised(reason=reason, count=len(names), example=min(names))
            for reason, names in sorted(passed_through.items(), key=lambda item: (-len(item[1]), item[0]))
        ],
    )


def _required_subgroup_sizes(connection: sa.Connection, run_id: int) -> list[RequiredSubgroupSize]:
    size = entry_points.c.required_subgroup_size
    query = (
        sa.select(jobs.c.target, size, sa.func.count(), sa.func.min(jobs.c.name))
        .select_from(_ENTRY_POINTS_OF_JOBS)
        .where(jobs.c.run_id == run_id, jobs.c.status == "ok", size.is_not(None))
        .group_by(jobs.c.target, size)
        .order_by(jobs.c.target, size)
    )
    return [
        RequiredSubgroupSize(target=target, size=lanes, count=count, example=name)
        for target, lanes, count, name in connection.execute(query)
    ]


def _target_totals(connection: sa.Connection, run_id: int, targets: list[str | None]) -> list[TargetTotals]:
    entry = entry_points.c
    by_status = sa.select(jobs.c.target, jobs.c.status, sa.func.count()).where(jobs.c.run_id == run_id)
    counts = {row[:2]: row[2] for row in connection.execute(by_status.group_by(jobs.c.target, jobs.c.status))}
    means = {
        f"mean_{name}": sa.func.avg(sa.cast(entry[name], sa.Double), type_=sa.Double)
        for name in ("vgprs", "occupancy", "cycles")
    }
    spilling = sa.func.count().filter((entry.spilled_vgprs > 0) | (entry.spilled_sgprs > 0))
    query = (
        sa.select(jobs.c.target, *means.values(), spilling)
        .select_from(_ENTRY_POINTS_OF_JOBS)
        .where(jobs.c.run_id == run_id, jobs.c.status == "ok")
        .group_by(jobs.c.target)
    )
    figures = {target: rest for target, *rest in connection.execute(query)}
    return [
        TargetTotals(
            target=target,
            ok=counts.get((target, "ok"), 0),
            failed=counts.get((target, "failed"), 0),
            **dict(zip([*means, "spilling"], figures.get(target, [None, None, None, 0]), strict=True)),
        )
        for target in targets
    ]


def _verdicts(connection: sa.Connection, run_id: int) -> tuple[VerdictCounts, list[CommonReason]]:
    entry = entry_points.c
    query = (
        sa.select(entry.verdict, entry.reason, sa.func.count(), sa.func.min(jobs.c.name))
        .select_from(_ENTRY_POINTS_OF_JOBS)
        .where(jobs.c.run_id == run_id, entry.verdict.is_not(None))
        .group_by(entry.verdict, entry.reason)
        .order_by(sa.func.count().desc(), sa.func.min(jobs.c.id))
    )
    verdicts: Counter[str] = Counter()
    kinds: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], dict[str, Any]] = {}
    for verdict, reason, count, name in connection.execute(query).all():
        verdicts[verdict] += count
        if reason and verdict != "verified":
            kind = verdict, re.sub(r"\b\d[\d.,]*", "", reason)
            kinds[kind] += count
            examples.setdefault(kind, {"verdict": verdict, "reason": reason, "example": name})
    reasons = [CommonReason(count=count, **examples[kind]) for kind, count in kinds.most_common(_LIST_LENGTH)]
    return VerdictCounts(**verdicts), reasons


def _costliest(
    connection: sa.Connection, run_id: int, wanted: sa.ColumnElement[bool], *order: sa.ColumnElement[Any]
) -> list[CostlyEntryPoint]:
    query = (
        sa.select(jobs.c.id, jobs.c.name.label("job_name"), results.c.stats_target, entry_points)
        .select_from(_ENTRY_POINTS_OF_JOBS.join(results, results.c.key == jobs.c.result_key))
        .where(jobs.c.run_id == run_id, jobs.c.status == "ok", wanted)
        .order_by(*order, jobs.c.id, entry_points.c.position)
        .limit(_LIST_LENGTH)
    )
    return [
        CostlyEntryPoint(
            job_id=row.id,
            name=row.job_name,
            entry_point=row.name,
            stage=row.stage,
            stats_target=row.stats_target,
            stats=as_stats(row),
        )
        for row in connection.execute(query)
    ]
