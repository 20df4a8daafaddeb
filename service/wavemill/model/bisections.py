"""The search for a first bad commit, as the API and `wavemill bisect --json` give it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from wavemill.model.comparisons import Regression

BisectionOutcome = Literal["searching", "found", "several", "creep", "none", "inconclusive"]
BisectionCause = Literal["gate", "step"]


@dataclass(frozen=True, kw_only=True)
class BisectionStep:
    """Whether `commit` shows the regression against `base`. One that is skipped has a `reason`."""

    base: str
    commit: str
    verdict: Literal["good", "bad", "skipped"]
    reason: str | None = None
    comparison_id: int | None = None


@dataclass(frozen=True, kw_only=True)
class Bisection:
    """`commit` is the first that was seen to be bad, and `last_good` the last before it that was seen to be good.

    `candidates` are those that may be the first bad one, oldest first. The `regression` is as the comparison of that id
    has it, and `share` is its part of the whole range's.
    """

    outcome: BisectionOutcome
    headline: str
    good: str
    bad: str
    commit: str | None = None
    last_good: str | None = None
    candidates: list[str] = field(default_factory=list)
    regression: Regression | None = None
    share: float | None = None
    comparison_id: int | None = None
    steps: list[BisectionStep] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class ServerBisection(Bisection):
    """It knows only the commits that have stored runs. `command` searches any others before its `commit`."""

    id: int
    project: str
    cause: BisectionCause
    good_run_id: int
    bad_run_id: int
    command: str | None
    created_at: datetime
