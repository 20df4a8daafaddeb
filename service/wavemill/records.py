"""What the API, the store and the command line exchange.

These are plain dataclasses so that `wavemill run` need not import pydantic. FastAPI and the HTTP client validate
them at the edge, and their fields are the JSON of both the API and `--json`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from wavemill.limits import MAX_TEXT_LENGTH

DEFAULT_PROJECT = "default"
DEFAULT_COMMIT = "local"
BUILT_IN_TOOLCHAIN = "builtin"
"""On the command line, the worker's own wavec."""

RunState = Literal["running", "finished", "cancelled"]
JobStatus = Literal["pending", "ok", "failed", "cancelled"]
Verdict = Literal["verified", "mismatch", "inconclusive", "unsupported"]

ToolchainKind = Literal["wavec", "spirv-opt"]
Level = Literal["warning", "note"]
TargetDefinition = dict[str, Any]
"""The keys and values of a target's TOML file."""

Language = Literal["glsl", "hlsl", "spv", "spvasm"]
Value = bool | int | float | str
"""Of a define or a specialization constant. A define that is true is 1, and one that is false is left undefined."""
Permutation = dict[str, Value]

Item = TypeVar("Item")


class Strict:
    """A misspelt field in a request is an error, not a silently different run."""

    __pydantic_config__ = {"extra": "forbid", "str_max_length": MAX_TEXT_LENGTH}  # noqa: RUF012
    __slots__ = ()

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: Callable[[type], Any]) -> Any:
        """Each list and dict stops at its first fault, since a fault takes hundreds of times the room of its text."""
        pending = [schema := handler(source)]
        for node in pending:
            if isinstance(node, dict) and node.get("type") in ("list", "dict"):
                node["fail_fast"] = True
            pending += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        return schema


@dataclass(frozen=True, kw_only=True, slots=True)
class ModuleRef(Strict):
    """An uploaded module. A name that ends in `.spvasm` marks assembly text; `env` overrides the run's."""

    name: str
    digest: str
    env: str | None = None


@dataclass(frozen=True, kw_only=True)
class SourceRef(Strict):
    """An uploaded GLSL or HLSL file, or a module with `constants` to fix. Each of its permutations is a job.

    `includes` gives digests by path, and is all that an `#include` can reach. Those paths, `path` (by default the
    name) and `include_folders` are only compared with each other. No file is ever opened by them.
    """

    name: str
    digest: str
    env: str | None = None
    path: str | None = None
    language: Language | None = None
    stage: str | None = None
    entry_point: str | None = None
    includes: dict[str, str] = field(default_factory=dict)
    include_folders: list[str] = field(default_factory=list)
    defines: dict[str, Value] = field(default_factory=dict)
    matrix: dict[str, list[Value]] = field(default_factory=dict)
    constants: dict[str, list[Value]] = field(default_factory=dict)
    exclude: list[dict[str, Value | list[Value]]] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class SkippedFiles(Strict):
    """Files that were not compiled for one reason. `failed` ones are failed jobs too; the others are no jobs."""

    reason: str
    count: int
    example: str
    failed: bool = False


@dataclass(frozen=True, kw_only=True)
class RejectedFile(Strict):
    """A file that the client could not send. It becomes a failed job, so that the run does not look complete."""

    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class RunRequest(Strict):
    """A batch to compile. `passes` is null for `-O`, and empty for no pass. With no target, output is portable.

    A target is a built-in name or a definition, never a path. Each module is compiled for each target.
    `ancestors` are the commits that may give its baseline, nearest first; with `baseline_branches`, only their runs on
    those branches may. `edits` is any text that stands for uncommitted edits. `toolchain` is a registered one's id.
    """

    modules: list[ModuleRef]
    rejected: list[RejectedFile] = field(default_factory=list)
    project: str = DEFAULT_PROJECT
    commit: str = DEFAULT_COMMIT
    branch: str | None = None
    ancestors: list[str] = field(default_factory=list)
    toolchain: str | None = None
    env: str | None = None
    targets: list[str | TargetDefinition] = field(default_factory=list)
    passes: list[str] | None = None
    verify: bool = True
    profile_memory: bool = False
    remarks: bool = False
    sources: list[SourceRef] = field(default_factory=list)
    # These decide no job. Being out of the repr, they do not make a repeated request another one.
    baseline_branches: list[str] = field(default_factory=list, repr=False)
    edits: str | None = field(default=None, repr=False)
    skipped: list[SkippedFiles] = field(default_factory=list, repr=False)
    notes: list[str] = field(default_factory=list, repr=False)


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
    """`targets` has every name, and `target_definitions` has in full those that are not built in.

    With `edits` it is of uncommitted edits to `commit`, and never stands for that commit.
    `compiler_build` is the one build that compiles the whole run, once that is known. `error` says why the service
    itself cancelled jobs, such as a fault of the machine.
    """

    id: int
    project: str
    commit: str
    branch: str | None
    ancestors: list[str]
    baseline_branches: list[str]
    edits: str | None
    toolchain: str | None
    env: str | None
    targets: list[str]
    target_definitions: dict[str, TargetDefinition]
    passes: list[str] | None
    verify: bool
    profile_memory: bool
    remarks: bool
    state: RunState
    counts: Counts
    created_at: datetime
    finished_at: datetime | None
    compiler_build: str | None = None
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Project:
    name: str


@dataclass(frozen=True, kw_only=True)
class RegisteredToolchain:
    """A compiler that runs can name. Its `id` starts with its kind, and stands for its archive and its flags."""

    id: str
    kind: ToolchainKind
    name: str
    digest: str
    flags: list[str]
    created_at: datetime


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


@dataclass(frozen=True, kw_only=True)
class Cause:
    reason: str
    offset: int
    instruction: str
    source_file: str | None
    source_line: int | None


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


@dataclass(frozen=True, kw_only=True)
class Job:
    """One module of a run, for one target. A cached job has the figures of the compile that it shares.

    With a `source`, its input is the SPIR-V that was made from that.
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
    target: str | None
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
class RuleCount:
    """The findings of one rule and level. One that several targets share counts once. `example` is a module's name."""

    code: str
    level: Level
    count: int
    modules: int
    example: str


@dataclass(frozen=True, kw_only=True)
class LintTotals:
    """`errors` counts the jobs in which the lint failed, and `incomplete` those in which a rule could not judge."""

    warnings: int
    notes: int
    errors: int
    incomplete: int
    seconds: float
    rules: list[RuleCount]


@dataclass(frozen=True, kw_only=True)
class TargetTotals:
    """The jobs of one target. From `mean_vgprs` on, it is about the entry points of those that are ok."""

    target: str | None
    ok: int
    failed: int
    mean_vgprs: float | None
    mean_occupancy: float | None
    mean_cycles: float | None
    spilling: int


@dataclass(frozen=True, kw_only=True)
class RequiredSubgroupSize:
    """So many entry points are right only at this `size`. `example` is the name of one's module."""

    target: str | None
    size: int
    count: int
    example: str


@dataclass(frozen=True, kw_only=True)
class SourceTotals:
    """`compiled` counts the times that a front end ran, and `modules` the different modules that the jobs got."""

    files: int
    jobs: int
    compiled: int
    modules: int
    front_ends: list[str]


@dataclass(frozen=True, kw_only=True)
class ValueCost:
    """Mean changes from the axis's first value, over the `pairs` of permutations that differ in nothing else.

    `seconds` is the optimiser's time. All are null if no pair compiled.
    """

    value: Value
    pairs: int
    seconds: float | None
    front_end_seconds: float | None
    vgprs: float | None
    sgprs: float | None
    occupancy: float | None
    cycles: float | None


@dataclass(frozen=True, kw_only=True)
class AxisCost:
    """A define or a specialization constant. It `changes_nothing` if no value of it changes any optimised module."""

    name: str
    kind: Literal["define", "constant"]
    first_value: Value
    changes_nothing: bool
    values: list[ValueCost]


@dataclass(frozen=True, kw_only=True)
class PermutationReport:
    """The permutations of one source for one target. `outputs` counts the different optimised modules."""

    name: str
    target: str | None
    permutations: int
    failed: int
    outputs: int
    axes: list[AxisCost]


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A run's totals, cached jobs included. Lists start with the worst. Failed jobs add no times or statistics."""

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
    lint: LintTotals
    targets: list[TargetTotals]
    required_subgroup_sizes: list[RequiredSubgroupSize]
    sources: SourceTotals | None = None
    skipped: list[SkippedFiles] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Output:
    """An optimised module under its job's `output_name`."""

    name: str
    data: bytes
    target: str | None = None


@dataclass(frozen=True, kw_only=True)
class Page(Generic[Item]):
    """Part of a list. Pass `next_cursor` as `cursor` to get the rest; it is null on the last page."""

    items: list[Item]
    next_cursor: str | None
