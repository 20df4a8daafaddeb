"""Totals over a run."""

from dataclasses import dataclass, field
from typing import Literal

from wavec import Stats
from wavec.serve.interface import Level, Verdict
from wavemill.model.requests import SkippedFiles, Value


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
class CostlyOnGpu:
    job_id: int
    name: str
    target: str | None
    entry_point: str
    stage: str
    values: dict[str, int | float]


@dataclass(frozen=True, kw_only=True)
class MissingFigures:
    """So many shaders have this reason in place of figures. `example` is the name of one's module."""

    reason: str
    count: int
    example: str


@dataclass(frozen=True, kw_only=True)
class GpuTotals:
    """`measured` and `missing` count an entry point once for each pipeline that it is in.

    `compiled` and `cached` count different pipelines, and `seconds` is the driver's CPU time for all of those.
    """

    gpu: str
    provider: str
    version: str
    measured: int
    missing: int
    compiled: int
    cached: int
    seconds: float
    reasons: list[MissingFigures]
    lowest_occupancy: list[CostlyOnGpu]
    most_spills: list[CostlyOnGpu]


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
class NotOptimised:
    """So many jobs have their input as their output, for this reason. `example` is the name of one's module."""

    reason: str
    count: int
    example: str


@dataclass(frozen=True, kw_only=True)
class SourceTotals:
    """`compiled` counts the times that a front end ran, and `modules` the different modules that the jobs got.

    `environments` counts the jobs that got a module in each.
    """

    files: int
    jobs: int
    compiled: int
    modules: int
    front_ends: list[str]
    environments: dict[str, int] = field(default_factory=dict)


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
    """A run's totals, cached jobs included. Lists start with the worst. Failed jobs add no times or statistics.

    `gpus` has the drivers' figures, and all other statistics are the model's. With `lacks_driver`, the run would have
    had a GPU by default if a worker had had RADV.
    """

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
    gpus: list[GpuTotals] = field(default_factory=list)
    lacks_driver: bool = False
    sources: SourceTotals | None = None
    skipped: list[SkippedFiles] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    not_optimised: list[NotOptimised] = field(default_factory=list)
