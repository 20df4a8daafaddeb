"""Counts of executed instructions: as workers store them, and as a comparison shows them."""

from dataclasses import dataclass, field
from typing import Literal

ROOT = "(whole compile)"
"""The function at which every call graph starts."""
UNNAMED = "(unnamed code in "
"""Starts the name of all of one file's functions that have no symbol."""
PHASE_PREFIX = "phase "
"""With a phase's name after it, the function that stands for that phase."""


@dataclass(kw_only=True)
class Count:
    """What one compiler executed for one shader. A hardware counter gives no functions."""

    total: int
    phases: dict[str, int] = field(default_factory=dict)
    """Of a compiler that says when each starts."""
    own: dict[str, int] = field(default_factory=dict)
    """By function, without what it calls."""
    calls: dict[str, dict[str, int]] = field(default_factory=dict)
    """By caller and callee, with all that the callee calls. A call that recurses is left out."""


@dataclass(frozen=True, kw_only=True)
class CountedShader:
    """`base` and `head` are the keys of stored counts that one counter made."""

    shader: str
    target: str | None
    counter: str
    base: str
    head: str


@dataclass(frozen=True, kw_only=True)
class CountedPart:
    """One worker's share of a comparison."""

    shaders: list[CountedShader] = field(default_factory=list)
    made: int = 0
    """How many counts were not stored yet."""
    seconds: float = 0
    past_budget: int = 0
    failed: int = 0
    obstacle: str | None = None
    """Why some or all could not be counted."""


@dataclass(frozen=True, kw_only=True)
class CountChange:
    """Sums over the shaders that were counted. A null `phase` is the total."""

    phase: str | None
    base: int
    head: int
    shaders: int
    worse: int
    better: int
    """How many shaders moved by more than 0.1%."""
    status: Literal["ok", "slower"]


@dataclass(frozen=True, kw_only=True)
class FunctionChange:
    """`base` and `head` include what the function calls, and the `own` figures do not."""

    name: str
    phase: str | None
    """The pass that it is part of, by its name."""
    base: int
    head: int
    own_base: int
    own_head: int


@dataclass(frozen=True)
class FlameFrame:
    """Its callees follow it, one deeper."""

    depth: int
    name: str
    base: int
    head: int


@dataclass(frozen=True, kw_only=True)
class InstructionCounts:
    """`changes` start with the total and the slower passes. They and the `functions` go by what they added."""

    counters: list[str]
    shaders: int
    made: int
    """How many counts were made for this comparison. There are two for each shader, and the others were stored."""
    seconds: float
    """Of all workers together."""
    changes: list[CountChange]
    functions: list[FunctionChange]
    flame: list[FlameFrame]
