"""A project's compile times from commit to commit, as the API and `--json` give them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from wavemill.model.bisections import ServerBisection

TOTAL = "total"
"""The whole compile."""


@dataclass(frozen=True, kw_only=True)
class HistoryPoint:
    """`levels` has the time of `total` and each phase on like shaders, with the first point at 1.

    A point that is not `fresh` repeats earlier compiles, or shares no shader with the point before.
    """

    run_id: int
    commit: str
    created_at: datetime
    fresh: bool
    hosts: list[str]
    levels: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class ChangePoint:
    """A `step` at one run, or a `creep` from `since_commit` up to it. A null `phase` is the total."""

    phase: str | None
    kind: Literal["step", "creep"]
    run_id: int
    commit: str
    since_commit: str
    ratio: float


@dataclass(frozen=True, kw_only=True)
class Outlier:
    """A shader whose time in a phase is far more than its size would have."""

    shader: str
    target: str | None
    phase: str
    seconds: float
    expected_seconds: float


@dataclass(frozen=True, kw_only=True)
class History:
    """Points are oldest first, and `outliers` are those of the last."""

    project: str
    points: list[HistoryPoint]
    change_points: list[ChangePoint]
    outliers: list[Outlier]
    bisections: list[ServerBisection] = field(default_factory=list)
    """Those that the server made by itself, newest first."""
