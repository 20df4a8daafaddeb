"""Turn rows of the tables into records."""

from typing import Any

from wavemill.records import Counts, Diagnostic, EntryPoint, Failure, Job, Phase, Run, Stats
from wavemill.reproduce import reproduce_command
from wavemill.store.tables import STATS_COLUMNS


def as_run(row: Any) -> Run:
    return Run(
        id=row.id,
        project=row.project,
        commit=row.commit,
        env=row.env,
        targets=row.targets,
        passes=row.passes,
        verify=row.verify,
        profile_memory=row.profile_memory,
        state=row.state,
        counts=Counts(total=row.total, ok=row.ok, failed=row.failed, compiled=row.compiled, cached=row.cached),
        created_at=row.created_at,
        finished_at=row.finished_at,
    )


def as_job(row: Any, entry_points: list[EntryPoint]) -> Job:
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
        failure=row.failure and _failure(row),
        seconds=row.seconds,
        verify_seconds=row.verify_seconds,
        peak_resident_bytes=row.peak_resident_bytes,
        phases=_phases(row) if row.names else [],
        stats_target=row.stats_target,
        entry_points=entry_points,
        compiler_build=row.build,
        worker=row.worker,
    )


def as_entry_point(row: Any) -> EntryPoint:
    return EntryPoint(
        name=row.name,
        stage=row.stage,
        stats=None if row.occupancy is None else as_stats(row),
        stats_error=row.stats_error,
        verdict=row.verdict,
        reason=row.reason or None,
        coverage=row.coverage,
        guilty_pass=row.guilty_pass,
    )


def as_stats(row: Any) -> Stats:
    return Stats(**{name: getattr(row, name) for name in STATS_COLUMNS})


def _failure(row: Any) -> Failure:
    fields = {**row.failure, "diagnostics": [Diagnostic(**diagnostic) for diagnostic in row.failure["diagnostics"]]}
    if fields["kind"] == "mismatch":
        # Not stored, since jobs of any name share the result.
        fields["reproduce"] = reproduce_command(row.name, env=row.env, target=row.target, passes=row.passes)
    return Failure(**fields)


def _phases(row: Any) -> list[Phase]:
    columns = zip(
        row.names,
        row.phase_seconds,
        row.phase_instructions_in,
        row.phase_instructions_out,
        row.phase_live_blocks,
        row.phase_peak_bytes or [None] * len(row.names),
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
