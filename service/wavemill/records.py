"""What the API, the store and the command line exchange.

These are plain dataclasses so that `wavemill run` need not import pydantic. FastAPI and the HTTP client validate
them at the edge, and their fields are the JSON of both the API and `--json`.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, Literal, TypeVar

DEFAULT_PROJECT = "default"
DEFAULT_COMMIT = "local"

RunState = Literal["running", "finished", "cancelled"]
JobStatus = Literal["pending", "ok", "failed", "cancelled"]
Verdict = Literal["verified", "mismatch", "inconclusive", "unsupported"]

Item = TypeVar("Item")


class Strict:
    """A misspelt field in a request is an error, not a silently different run."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012


@dataclass(frozen=True, kw_only=True)
class ModuleRef(Strict):
    """An uploaded module. A name that ends in `.spvasm` marks assembly text; `env` overrides the run's."""

    name: str
    digest: str
    env: str | None = None


@dataclass(frozen=True, kw_only=True)
class RejectedFile(Strict):
    """A file that the client could not send. It becomes a failed job, so that the run does not look complete."""

    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class RunRequest(Strict):
    """A batch to compile. `passes` is null for `-O`, and empty for no pass. With no target, output is portable."""

    modules: list[ModuleRef]
    rejected: list[RejectedFile] = field(default_factory=list)
    project: str = DEFAULT_PROJECT
    commit: str = DEFAULT_COMMIT
    env: str | None = None
    targets: list[str] = field(default_factory=list)
    passes: list[str] | None = None
    verify: bool = True
    profile_memory: bool = False


@dataclass(frozen=True, kw_only=True)
class Counts:
    """Jobs of a run. `compiled` went to a compiler; `cached` took the result of an identical job."""

    total: int
    ok: int
    failed: int
    compiled: int
    cached: int


@dataclass(frozen=True, kw_only=True)
class Run:
    id: int
    project: str
    commit: str
    env: str | None
    targets: list[str]
    passes: list[str] | None
    verify: bool
    profile_memory: bool
    state: RunState
    counts: Counts
    created_at: datetime
    finished_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class Project:
    name: str


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    code: str
    message: str
    vuid: str | None = None
    offset: int | None = None
    instruction: str | None = None
    source_file: str | None = None
    source_line: int | None = None


@dataclass(frozen=True, kw_only=True)
class Failure:
    """Why a job has no output. `kind` is one of a list that may grow."""

    kind: str
    message: str
    phase: str | None
    diagnostics: list[Diagnostic]
    reproduce: str | None = None
    """For a mismatch, a shell command that shows it again."""


@dataclass(frozen=True, kw_only=True)
class Phase:
    """One step of a compile. `seconds` is CPU time; `peak_bytes` is null unless memory was profiled."""

    name: str
    seconds: float
    instructions_in: int
    instructions_out: int
    live_blocks: int
    peak_bytes: int | None


@dataclass(frozen=True, kw_only=True)
class Stats:
    """The figures of `wavec.Stats`. Each is a column of the store, so a new one needs a migration."""

    sgprs: int
    vgprs: int
    spilled_sgprs: int
    spilled_vgprs: int
    scratch_bytes: int
    lds_bytes: int
    occupancy: int
    instructions: int
    valu: int
    salu: int
    smem: int
    vmem: int
    lds: int
    branch: int
    loops: int
    uniform_branches: int
    divergent_branches: int
    cycles: int


@dataclass(frozen=True, kw_only=True)
class EntryPoint:
    """`stats_error` says why there are no `stats`. From `verdict` on, all is null without verification."""

    name: str
    stage: str
    stats: Stats | None
    stats_error: str | None
    verdict: Verdict | None
    reason: str | None
    coverage: float | None
    guilty_pass: str | None


@dataclass(frozen=True, kw_only=True)
class Job:
    """One module of a run. A cached job has the figures of the compile that it shares."""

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
    compiler_build: str | None
    worker: str | None


@dataclass(frozen=True, kw_only=True)
class PhaseTotal:
    """A phase over a whole run: its summed CPU time and its highest allocation peak."""

    name: str
    seconds: float
    peak_bytes: int | None


@dataclass(frozen=True, kw_only=True)
class SlowShader:
    job_id: int
    name: str
    seconds: float
    peak_resident_bytes: int | None


@dataclass(frozen=True, kw_only=True)
class VerdictCounts:
    """Entry points of a run."""

    verified: int = 0
    mismatch: int = 0
    inconclusive: int = 0
    unsupported: int = 0


@dataclass(frozen=True, kw_only=True)
class CommonReason:
    """Entry points whose reasons differ at most in their numbers. `reason` is that of the job named `example`."""

    verdict: Verdict
    reason: str
    count: int
    example: str


@dataclass(frozen=True, kw_only=True)
class CostlyEntryPoint:
    job_id: int
    name: str
    entry_point: str
    stage: str
    stats_target: str
    stats: Stats


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A run's totals, cached jobs included. Of failed jobs only the verdicts count. Lists start with the worst."""

    seconds: float
    verify_seconds: float
    input_bytes: int
    output_bytes: int
    phases: list[PhaseTotal]
    slowest_shaders: list[SlowShader]
    verdicts: VerdictCounts
    reasons: list[CommonReason]
    lowest_occupancy: list[CostlyEntryPoint]
    most_spills: list[CostlyEntryPoint]


@dataclass(frozen=True, kw_only=True)
class Output:
    """An optimised module under its job's `output_name`."""

    name: str
    data: bytes


@dataclass(frozen=True, kw_only=True)
class Page(Generic[Item]):
    """Part of a list. Pass `next_cursor` as `cursor` to get the rest; it is null on the last page."""

    items: list[Item]
    next_cursor: str | None
