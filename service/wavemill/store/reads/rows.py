"""Turn rows of the tables into records."""

import json
from dataclasses import replace
from typing import Any

from wavec import Cause, Diagnostic, Stats
from wavec.serve.interface import record_of
from wavemill.model.compile_options import options_of
from wavemill.model.gpu_figures import GpuFigures
from wavemill.model.jobs import (
    EntryPoint,
    Failure,
    Finding,
    Job,
    JobSource,
    Lint,
    Phase,
    Remark,
)
from wavemill.model.reproduce import after_fetching_inputs, input_path, replay_command, reproduce_command
from wavemill.model.runs import Counts, Run
from wavemill.model.toolchain_ids import is_native
from wavemill.store.reads.source_lines import JobLines
from wavemill.store.tables import STATS_COLUMNS


def as_run(row: Any) -> Run:
    return Run(
        id=row.id,
        project=row.project,
        commit=row.commit,
        branch=row.branch,
        ancestors=row.ancestors or [],
        baseline_branches=row.baseline_branches or [],
        edits=row.edits,
        targets=row.targets,
        target_definitions=row.target_definitions,
        **vars(options_of(row)),
        state=row.state,
        counts=Counts(total=row.total, ok=row.ok, failed=row.failed, compiled=row.compiled, cached=row.cached),
        created_at=row.created_at,
        finished_at=row.finished_at,
        compiler_build=row.compiler_build,
        error=row.error,
        gpus=list(row.drivers or ()),
        driver_toolchain=row.driver_toolchain,
        listings=row.listings,
        remeasures=row.remeasures,
        front_end_toolchain=row.front_end_toolchain,
    )


def as_job(row: Any, run: Run, entry_points: list[EntryPoint]) -> Job:
    passes = run.passes if row.passes is None else json.loads(row.passes)
    return Job(
        id=row.id,
        name=row.name,
        status=row.status,
        cached=row.cached,
        env=row.env,
        target=row.target,
        input_digest=row.input_digest,
        input_bytes=row.input_bytes,
        output_name=row.output_name,
        output_digest=row.output_digest,
        output_bytes=row.output_bytes,
        failure=row.failure and _failure(row, run, passes),
        seconds=row.seconds,
        verify_seconds=row.verify_seconds,
        peak_resident_bytes=row.peak_resident_bytes,
        phases=_phases(row) if row.names else [],
        stats_target=row.stats_target,
        entry_points=entry_points,
        lint=_lint(row),
        compiler_build=row.build,
        worker=row.worker,
        passes=passes,
        not_optimised=row.not_optimised,
        simulated_cycles=row.simulated_cycles,
    )


def with_source(job: Job, row: Any, run: Run, lines: JobLines | None) -> Job:
    """Adds where its input came from, and the time that making it took."""
    source = JobSource(
        name=row.name,
        digest=row.digest,
        permutation=json.loads(row.permutation),
        front_end=row.front_end,
        cached=row.translation_key is not None and not row.ran_front_end,
        warnings=[Diagnostic(**warning) for warning in row.warnings or ()],
    )
    job = replace(job, source=source)
    if job.failure and lines:
        job = replace(job, failure=lines.failure(job.failure))
    if job.failure and job.failure.reproduce:
        target = job.target and run.target_definitions.get(job.target, job.target)
        command = reproduce_command(input_path(job.output_name), env=job.env, target=target, passes=job.passes)
        job = replace(job, failure=replace(job.failure, reproduce=after_fetching_inputs(run.id, [job.name], command)))
    if job.seconds is None or not row.names:
        return job
    unknown = dict.fromkeys(("instructions_in", "instructions_out", "live_blocks", "peak_bytes"))
    phases = [
        Phase(name=name, seconds=spent, **unknown) for name, spent in zip(row.names, row.phase_seconds, strict=True)
    ]
    return replace(job, seconds=row.seconds + job.seconds, phases=[*phases, *job.phases])


def as_entry_point(row: Any, figures: list[GpuFigures]) -> EntryPoint:
    return EntryPoint(
        name=row.name,
        stage=row.stage,
        stats=None if row.occupancy is None else as_stats(row),
        stats_error=row.stats_error,
        required_subgroup_size=row.required_subgroup_size,
        verdict=row.verdict,
        reason=row.reason or None,
        coverage=row.coverage,
        guilty_pass=row.guilty_pass,
        figures=figures,
        runs=row.runs,
    )


def as_stats(row: Any) -> Stats:
    return Stats(**{name: getattr(row, name) for name in STATS_COLUMNS})


def as_finding(row: Any, lines: JobLines | None) -> Finding:
    finding = Finding(
        job_id=row.job_id,
        name=row.name,
        target=row.target,
        code=row.code,
        level=row.level,
        message=row.message,
        offset=row.offset,
        instruction=row.instruction,
        source_file=row.source_file,
        source_line=row.source_line,
        causes=[Cause(**cause) for cause in row.causes],
    )
    return lines.finding(finding) if lines else finding


def as_remark(row: Any, lines: JobLines | None) -> Remark:
    remark = Remark(
        job_id=row.job_id,
        name=row.name,
        target=row.target,
        pass_name=row.pass_name,
        applied=row.applied,
        message=row.message,
        subject=row.subject,
        offset=row.offset,
        source_file=row.source_file,
        source_line=row.source_line,
    )
    return lines.remark(remark) if lines else remark


def _lint(row: Any) -> Lint | None:
    if row.lint_warnings is None and row.lint_error is None:
        return None
    return Lint(
        warnings=row.lint_warnings,
        notes=row.lint_notes,
        unchecked=row.lint_unchecked or [],
        error=row.lint_error,
        seconds=row.lint_seconds,
    )


def _failure(row: Any, run: Run, passes: list[str] | None) -> Failure:
    failure = record_of(Failure, row.failure)
    # The commands are not stored, since jobs of any name share the result.
    if row.has_counterexample:
        failure = replace(failure, replay=replay_command(run.id, row.name, target=row.target, env=row.env))
    needs_own_inputs = row.has_counterexample and (row.buffers or row.own_constants)
    if failure.kind != "mismatch" or is_native(run.toolchain) or needs_own_inputs:
        return failure
    target = run.target_definitions.get(row.target, row.target)
    return replace(failure, reproduce=reproduce_command(row.name, env=row.env, target=target, passes=passes))


def _phases(row: Any) -> list[Phase]:
    unknown = [None] * len(row.names)
    columns = zip(
        row.names,
        row.phase_seconds,
        row.phase_instructions_in or unknown,
        row.phase_instructions_out or unknown,
        row.phase_live_blocks or unknown,
        row.phase_peak_bytes or unknown,
        strict=True,
    )
    return [
        Phase(
            name=name,
            seconds=seconds,
            instructions_in=before,
            instructions_out=after,
            live_blocks=live,
            peak_bytes=peak,
        )
        for name, seconds, before, after, live, peak in columns
    ]
