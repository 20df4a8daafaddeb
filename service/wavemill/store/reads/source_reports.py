"""What a run's summary says of its sources and skipped files, and what each define and constant costs."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import sqlalchemy as sa

from wavemill.inputs.sources.front_end import PHASE
from wavemill.inputs.sources.permutations import spelling_of
from wavemill.model.limits import MAX_PAGE_ITEMS
from wavemill.model.paging import Page
from wavemill.model.requests import SkippedFiles, Value
from wavemill.model.summaries import AxisCost, PermutationReport, PhaseTotal, SourceTotals, Summary, ValueCost
from wavemill.store.database import Database
from wavemill.store.reads.queries import cursor_position, get_run, read_page
from wavemill.store.reads.summary import summarize
from wavemill.store.tables import entry_points, jobs, phase_lists, results
from wavemill.store.tables.sources import job_sources, run_inputs, sources

_REASONS_SHOWN = 20
_SOURCES_ON_A_PAGE = 100
_PARTICULARS = re.compile(r"^the member .*? is refused|\d[\d.,]*")
_TRANSLATIONS = results.alias("translations")


class _Sample(NamedTuple):
    """The fields after `output` are those of `ValueCost`."""

    fault: str | None
    """Why the source is invalid. Any other failure says nothing about it."""
    output: str | None
    seconds: float | None
    front_end_seconds: float | None
    vgprs: int | None
    sgprs: int | None
    occupancy: int | None
    cycles: float | None


def full_summary(database: Database, run_id: int) -> Summary:
    """With the front end's time, the totals of sources, the skipped files and the notes."""
    summary = summarize(database, run_id)
    with database.read() as connection:
        has_failures = any(target.failed for target in summary.targets)
        refused = _refused(connection, run_id, summary.targets[0].target) if has_failures else []
        inputs = connection.execute(sa.select(run_inputs).where(run_inputs.c.run_id == run_id)).first()
        if inputs is None:
            return replace(summary, skipped=refused)
        totals, added = _totals(connection, run_id), _front_end_phases(connection, run_id)
    return replace(
        summary,
        seconds=summary.seconds + sum(phase.seconds for phase in added),
        phases=sorted([*summary.phases, *added], key=lambda phase: -phase.seconds),
        sources=totals,
        skipped=[*refused, *(SkippedFiles(**files) for files in inputs.skipped)],
        notes=inputs.notes,
    )


def _refused(connection: sa.Connection, run_id: int, target: str | None) -> list[SkippedFiles]:
    """Files that were rejected, or that turned out to be no SPIR-V at all, grouped by reasons that are alike."""
    query = (
        sa.select(jobs.c.name, results.c.failure)
        .join_from(jobs, results)
        .where(jobs.c.run_id == run_id, jobs.c.status == "failed", jobs.c.target == target)
        .order_by(jobs.c.id)
    )
    counts: Counter[str] = Counter()
    examples: dict[str, tuple[str, str]] = {}
    for name, failure in connection.execute(query.execution_options(yield_per=2000)):
        foreign = [fault["message"] for fault in failure["diagnostics"] if _is_no_shader(fault)]
        if foreign or (failure["kind"] == "rejected" and failure["phase"] is None):
            reason = foreign[0] if foreign else failure["message"]
            kind = _PARTICULARS.sub("", reason)
            counts[kind] += 1
            examples.setdefault(kind, (reason, name))
    ranked = counts.most_common()
    groups = [(*examples[kind], count) for kind, count in ranked[:_REASONS_SHOWN]]
    if rest := ranked[_REASONS_SHOWN:]:
        groups.append(("other reasons", examples[rest[0][0]][1], sum(count for _, count in rest)))
    return [SkippedFiles(reason=reason, example=name, count=count, failed=True) for reason, name, count in groups]


def _is_no_shader(diagnostic: dict[str, Any]) -> bool:
    return diagnostic["code"] in ("binary.magic", "binary.empty") or "is an OpenCL kernel" in diagnostic["message"]


def _totals(connection: sa.Connection, run_id: int) -> SourceTotals | None:
    of_run = job_sources.c.run_id == run_id
    query = sa.select(
        sa.func.count(job_sources.c.source_id.distinct()),
        sa.func.count(),
        sa.func.count().filter(job_sources.c.ran_front_end),
        sa.func.count(jobs.c.input_digest.distinct()),
    )
    files, count, compiled, modules = connection.execute(query.join_from(job_sources, jobs).where(of_run)).one()
    used = sorted(filter(None, connection.scalars(sa.select(job_sources.c.front_end).where(of_run).distinct())))
    by_env = sa.select(jobs.c.env, sa.func.count()).join_from(job_sources, jobs).group_by(jobs.c.env)
    by_env = by_env.where(of_run, jobs.c.env.is_not(None), jobs.c.input_digest.is_not(None))
    environments = dict(sorted(connection.execute(by_env)))
    totals = SourceTotals(
        files=files, jobs=count, compiled=compiled, modules=modules, front_ends=used, environments=environments
    )
    return totals if count else None


def _front_end_phases(connection: sa.Connection, run_id: int) -> list[PhaseTotal]:
    query = (
        sa.select(job_sources.c.source_id, phase_lists.c.names, results.c.phase_seconds)
        .select_from(job_sources.join(jobs).join(results, results.c.key == job_sources.c.translation_key))
        .join(phase_lists)
        .where(job_sources.c.run_id == run_id, jobs.c.status == "ok")
    )
    totals: dict[str, float] = defaultdict(float)
    counted = set()
    for source_id, names, seconds in connection.execute(query.execution_options(yield_per=2000)):
        for name, spent in zip(names, seconds, strict=True):
            # Jobs that share one run of the front end have its very time, which counts once.
            if (one_run := (source_id, name, round(spent, 6))) not in counted:
                totals[name] += spent
            if name == PHASE:
                counted.add(one_run)
    return [PhaseTotal(name=name, seconds=spent, peak_bytes=None) for name, spent in totals.items()]


def list_permutations(
    database: Database, run_id: int, *, cursor: str | None = None, limit: int = MAX_PAGE_ITEMS
) -> Page[PermutationReport]:
    """`limit` counts sources, each of which has a report for every target."""
    targets: list[str | None] = [*get_run(database, run_id).targets] or [None]
    number = sa.type_coerce(sources.c.job_id, sa.BigInteger)
    query = (
        sa.select(sources.c.job_id.label("id"), sources.c.name, sources.c.unit, sources.c.axes)
        .where(sources.c.run_id == run_id, sources.c.axes.is_not(None), number > cursor_position(cursor))
        .order_by(sources.c.job_id)
    )
    page = read_page(database, query, min(limit, _SOURCES_ON_A_PAGE), lambda row: row)
    with database.read() as connection:
        reports = [_report(connection, run_id, source, target) for source in page.items for target in targets]
    return Page(items=reports, next_cursor=page.next_cursor)


def _report(connection: sa.Connection, run_id: int, source: Any, target: str | None) -> PermutationReport:
    entry = entry_points.c
    of_source = (job_sources.c.run_id == run_id) & (job_sources.c.source_id == source.id) & (jobs.c.target == target)
    outcome = (
        job_sources.c.permutation,
        jobs.c.status,
        results.c.output_digest,
        results.c.seconds,
        _TRANSLATIONS.c.seconds,
    )
    worst = sa.func.max(entry.vgprs), sa.func.max(entry.sgprs), sa.func.min(entry.occupancy)
    query = (
        sa.select(*outcome, *worst, sa.func.sum(sa.cast(entry.cycles, sa.Double)))
        .select_from(job_sources.join(jobs).outerjoin(results, results.c.key == jobs.c.result_key))
        .outerjoin(_TRANSLATIONS, _TRANSLATIONS.c.key == job_sources.c.translation_key)
        .outerjoin(entry_points, entry.result_key == jobs.c.result_key)
        .where(of_source)
        .group_by(*outcome)
    )
    rows = connection.execute(query).all()
    faults = _faults(connection, of_source) if any(row.status == "failed" for row in rows) else {}
    samples = {
        tuple(spelling_of(value) for _, value in sorted(json.loads(permutation).items())): _Sample(
            faults.get(permutation), *figures
        )
        for permutation, status, *figures in rows
        if status in ("ok", "failed")
    }
    is_complete = len(samples) == len(rows) and all(sample.output or sample.fault for sample in samples.values())
    return PermutationReport(
        name=source.name,
        target=target,
        permutations=len(rows),
        failed=sum(sample.output is None for sample in samples.values()),
        outputs=len({sample.output for sample in samples.values()} - {None}),
        axes=[
            _axis_cost(name, name in source.unit["constants"], source.axes[name], place, samples, is_complete)
            for place, name in enumerate(sorted(source.axes))
        ],
    )


def _faults(connection: sa.Connection, of_source: sa.ColumnElement[bool]) -> dict[str, str]:
    """By permutation."""
    query = (
        sa.select(job_sources.c.permutation, results.c.failure)
        .select_from(job_sources.join(jobs).join(results, results.c.key == jobs.c.result_key))
        .where(of_source, jobs.c.status == "failed")
    )
    return {choice: failure["message"] for choice, failure in connection.execute(query) if failure["kind"] == "invalid"}


def _axis_cost(
    name: str,
    is_constant: bool,
    values: Sequence[Value],
    place: int,
    samples: dict[tuple[str, ...], _Sample],
    is_complete: bool,
) -> AxisCost:
    siblings: dict[tuple[str, ...], dict[str, _Sample]] = defaultdict(dict)
    for choice, sample in samples.items():
        siblings[choice[:place] + choice[place + 1 :]][choice[place]] = sample
    first = spelling_of(values[0])
    pairs = defaultdict(list)
    for group in siblings.values():
        for value, sample in group.items():
            if first in group and group[first].output and sample.output:
                pairs[value].append((group[first], sample))
    outputs = [
        {sample.output or sample.fault for sample in group.values()} for group in siblings.values() if len(group) > 1
    ]
    # Every value must have been seen beside another, or an exclusion could hide what it does.
    compared = {value for group in siblings.values() if len(group) > 1 for value, one in group.items() if one.output}
    return AxisCost(
        name=name,
        kind="constant" if is_constant else "define",
        first_value=values[0],
        changes_nothing=is_complete and len(compared) == len(values) and all(len(digests) == 1 for digests in outputs),
        values=[_value_cost(value, pairs[spelling_of(value)]) for value in values[1:]],
    )


def _value_cost(value: Value, pairs: Sequence[tuple[_Sample, _Sample]]) -> ValueCost:
    means = {}
    for figure in _Sample._fields[2:]:
        both = [(getattr(before, figure), getattr(after, figure)) for before, after in pairs]
        changes = [after - before for before, after in both if before is not None and after is not None]
        means[figure] = fmean(changes) if changes else None
    return ValueCost(value=value, pairs=len(pairs), **means)
