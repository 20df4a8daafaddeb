"""What counts as a regression. These are the tables of `wavemill.toml`, and part of a request to compare."""

import re
from dataclasses import dataclass, field, fields
from typing import Annotated, Literal

from annotated_types import Interval, MaxLen

from wavec import Stats
from wavec.serve.interface import did_you_mean
from wavemill.model.errors import RequestError
from wavemill.model.memory_metrics import MEMORY, RESIDENT_BYTES
from wavemill.model.memory_metrics import PEAK_BYTES as PEAK_BYTES
from wavemill.model.requests import Strict
from wavemill.model.text import check_label

STATISTICS = tuple(field.name for field in fields(Stats))
"""The model's."""
RADV_STATISTICS = (
    *("presched_sgprs", "presched_vgprs", "code_bytes", "copies"),
    *("inverse_throughput", "vmem_clause", "smem_clause", "vopd"),
)
"""Those that the model lacks."""
_OF_EVERY_GPU = (
    *("instructions", "cycles", "occupancy", "vgprs", "sgprs"),
    *("spilled_vgprs", "spilled_sgprs", "scratch_bytes", "lds_bytes"),
)
CAPABILITY, EXTENSION, SPIRV_VERSION = REQUIREMENTS = "capability", "extension", "spirv_version"
TIME = "time"
EXECUTED = "executed_instructions"
SPEEDS = (EXECUTED, TIME)
FAULTS = ("mismatch", "failed", "missing")
"""The metrics that are no figures."""
MAX_REASON_BYTES = 2000

_GATED = (*STATISTICS, *RADV_STATISTICS, *REQUIREMENTS, *MEMORY)
_is_qualified = re.compile(r"[a-z0-9_.-]{1,64}:\S{1,200}").fullmatch

Amount = Annotated[float, Interval(ge=0, le=1e15)]
Percent = Annotated[float, Interval(gt=0, le=1e6)]


@dataclass(frozen=True, kw_only=True)
class Threshold(Strict):
    """A figure may worsen by `percent` or by `amount`, whichever is more."""

    percent: Amount = 0
    amount: Amount = 0

    def is_passed(self, base: float, worsening: float) -> bool:
        return worsening > max(self.amount, base * self.percent / 100)


_DEFAULT_THRESHOLDS = {
    "occupancy": Threshold(),
    "spilled_vgprs": Threshold(),
    "spilled_sgprs": Threshold(),
    "scratch_bytes": Threshold(),
    "instructions": Threshold(percent=10, amount=10),
    "cycles": Threshold(percent=10, amount=50),
    **dict.fromkeys(REQUIREMENTS, Threshold()),
    PEAK_BYTES: Threshold(percent=10, amount=64 * 1024),
    RESIDENT_BYTES: Threshold(percent=10, amount=2 * 1024 * 1024),
}


@dataclass(frozen=True, kw_only=True)
class TimePolicy(Strict):
    """How much slower the compiler may get, and how long to measure for an answer."""

    enabled: bool = True
    total_percent: Percent = 3
    pass_percent: Percent = 15
    shader_percent: Percent = 30
    shader_pass_percent: Percent = 100
    max_rounds: Annotated[int, Interval(ge=5, le=200)] = 20


@dataclass(frozen=True, kw_only=True)
class CountPolicy(Strict):
    """How many more instructions the compiler may execute, and how long Valgrind may count each side.

    `passes` has, for a pass's name, patterns such as `Inliner::*` for the functions at which it starts.
    """

    enabled: bool = True
    total_percent: Percent | None = None
    pass_percent: Percent | None = None
    shader_percent: Percent | None = None
    shader_pass_percent: Percent | None = None
    budget_seconds: Annotated[float, Interval(ge=0, le=1e6)] = 200
    passes: Annotated[dict[str, Annotated[list[str], MaxLen(20)]], MaxLen(500)] = field(default_factory=dict)


_COUNT_PERCENTS = {"total_percent": 1, "pass_percent": 5, "shader_percent": 10, "shader_pass_percent": 50}


@dataclass(frozen=True, kw_only=True)
class RegressionFilter(Strict):
    """Picks the regressions that match every field given. `shader` is a name or a pattern such as `sky/*`."""

    metric: str | None = None
    phase: str | None = None
    shader: str | None = None

    def check(self) -> None:
        for what, text in (("phase", self.phase), ("shader", self.shader)):
            if text is not None:
                check_label(what, text, MAX_REASON_BYTES)
        if self.metric is not None:
            _check_metric(self.metric, (*FAULTS, *SPEEDS, *_GATED))


@dataclass(frozen=True, kw_only=True)
class AcceptRequest(RegressionFilter):
    """Accepts the regressions that match every field given. `shader` is a name or a pattern such as `sky/*`."""

    reason: str

    def check(self) -> None:
        check_label("reason", self.reason.strip(), MAX_REASON_BYTES)
        super().check()


@dataclass(frozen=True, kw_only=True)
class Policy(Strict):
    """`thresholds` overrides the default of each metric that it names; false stops that metric from gating."""

    thresholds: dict[str, Threshold | Literal[False]] = field(default_factory=dict)
    time: TimePolicy = field(default_factory=TimePolicy)
    counts: CountPolicy = field(default_factory=CountPolicy)
    allow_missing: bool = False
    max_measured_shaders: Annotated[int, Interval(ge=4, le=200_000)] = 1000
    accept: Annotated[list[AcceptRequest], MaxLen(1000)] = field(default_factory=list)

    def threshold(self, metric: str) -> Threshold | None:
        return self.thresholds.get(metric, _DEFAULT_THRESHOLDS.get(metric)) or None

    @property
    def counts_instructions(self) -> bool:
        return self.time.enabled and self.counts.enabled

    def count_allowance(self, key: str) -> float:
        """As a fraction. Whoever has loosened a percent of `time` means that for counts too."""
        of_time = getattr(self.time, key)
        usual = of_time if of_time > getattr(TimePolicy, key) else min(of_time, _COUNT_PERCENTS[key])
        return float(getattr(self.counts, key) or usual) / 100

    def gated_on_the_model(self) -> list[str]:
        """The statistics with a written threshold that only the model is sure to have."""
        return [name for name in STATISTICS if self.thresholds.get(name) and name not in _OF_EVERY_GPU]

    def check(self) -> None:
        for metric in self.thresholds:
            _check_metric(metric, _GATED)
        for name, patterns in self.counts.passes.items():
            for text in (name, *patterns):
                check_label("name or pattern of a pass", text)
        for rule in self.accept:
            rule.check()


def metric_name(provider: str, statistic: str) -> str:
    """One that is not known here has its provider before it, so that a misspelling of the others can be caught."""
    return statistic if statistic in _GATED else f"{provider}:{statistic}"


def _check_metric(metric: str, known: tuple[str, ...]) -> None:
    if metric not in known and not _is_qualified(metric):
        advice = did_you_mean(metric, known) or f"; choose from {', '.join(known)}, or write PROVIDER:NAME"
        raise RequestError(f"unknown metric {metric[:80]!r}{advice}")
