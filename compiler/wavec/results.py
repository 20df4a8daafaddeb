"""What a compile returns."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Phase:
    """One step of a compile. A pass that runs twice gives two phases of one name."""

    name: str
    seconds: float
    """CPU time."""
    instructions_in: int
    """Instructions inside functions, not counting debug information."""
    instructions_out: int
    live_blocks: int
    """Memory blocks allocated after the phase, less those allocated before the compile."""
    peak_bytes: int | None
    """The exact allocation peak above the compile's start. None unless memory is profiled."""


@dataclass(frozen=True, kw_only=True)
class EntryPoint:
    name: str
    stage: str
    """Such as `vertex`, `fragment` or `compute`."""


@dataclass(frozen=True, kw_only=True)
class Compilation:
    spirv: bytes
    phases: tuple[Phase, ...]
    entry_points: tuple[EntryPoint, ...]
    seconds: float
    """CPU time of the whole compile."""
