"""One module's result."""

from dataclasses import dataclass, field
from typing import Literal

from wavec import Cause, Diagnostic, Stats
from wavec.serve import interface
from wavec.serve.interface import Level, Verdict
from wavemill.model.gpu_figures import GpuFigures
from wavemill.model.requests import Permutation

JobStatus = Literal["pending", "ok", "failed", "cancelled"]


@dataclass(frozen=True, kw_only=True)
class Failure(interface.Failure):
    """Why a job has no output. `kind` is one of a list that may grow."""

    reproduce: str | None = None
    """For a mismatch, a shell command that shows it again."""
    replay: str | None = None
    """For a mismatch with a stored counterexample, a shell command that downloads that and runs it."""


@dataclass(frozen=True, kw_only=True)
class Phase:
    """One step of a compile. `seconds` is CPU time; `peak_bytes` is null unless memory was profiled.

    spirv-opt reports only names and times.
    """

    name: str
    seconds: float
    instructions_in: int | None
    instructions_out: int | None
    live_blocks: int | None
    peak_bytes: int | None


@dataclass(frozen=True, kw_only=True)
class EntryPoint:
    """`stats_error` says why there are no `stats`. From `verdict` on, all is null without verification.

    With a `required_subgroup_size`, the output is right only in a pipeline that sets `requiredSubgroupSize` to it.
    """

    name: str
    stage: str
    stats: Stats | None
    stats_error: str | None
    required_subgroup_size: int | None
    verdict: Verdict | None
    reason: str | None
    coverage: float | None
    guilty_pass: str | None
    figures: list[GpuFigures] = field(default_factory=list)
    runs: int | None = None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A finding of the lint in the job `job_id`, whose module is `name`. `code` is one of a list that may grow."""

    job_id: int
    name: str
    target: str | None
    code: str
    level: Level
    message: str
    offset: int
    instruction: str
    source_file: str | None
    source_line: int | None
    causes: list[Cause]


@dataclass(frozen=True, kw_only=True)
class Remark:
    """What a pass did in the job `job_id`, whose module is `name`, or why it declined."""

    job_id: int
    name: str
    target: str | None
    pass_name: str
    applied: bool
    message: str
    subject: str | None
    source_file: str | None
    source_line: int | None
    offset: int | None = None


@dataclass(frozen=True, kw_only=True)
class Lint:
    """A job's counts of findings. After an `error` they are null: the lint failed, and found nothing out."""

    warnings: int | None
    notes: int | None
    unchecked: list[str]
    error: str | None
    seconds: float | None


@dataclass(frozen=True, kw_only=True)
class JobSource:
    """Where a job's input came from. `cached` says that the front end did not have to run for this job."""

    name: str
    digest: str
    permutation: Permutation
    front_end: str | None
    cached: bool
    warnings: list[Diagnostic] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Job:
    """One module of a run, for one target. A cached job has the figures of the compile that it shares.

    With a `source`, its input is the SPIR-V that was made from that. `passes` are the run's, or else its own.
    With a reason in `not_optimised`, the job is ok but its output is its input, neither validated nor verified.
    In a trial, `simulated_cycles` are those of the output on the job's own buffers, if those decide them.
    """

    id: int
    name: str
    status: JobStatus
    cached: bool
    env: str | None
    target: str | None
    input_digest: str | None
    input_bytes: int | None
    output_name: str
    output_digest: str | None
    output_bytes: int | None
    failure: Failure | None
    seconds: float | None
    verify_seconds: float | None
    peak_resident_bytes: int | None
    phases: list[Phase]
    stats_target: str | None
    entry_points: list[EntryPoint]
    lint: Lint | None
    compiler_build: str | None
    worker: str | None
    source: JobSource | None = None
    passes: list[str] | None = None
    not_optimised: str | None = None
    simulated_cycles: int | None = None


@dataclass(frozen=True, kw_only=True)
class Output:
    """An optimised module under its job's `output_name`."""

    name: str
    data: bytes
    target: str | None = None
