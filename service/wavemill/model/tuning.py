"""What `wavemill tune` found."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Gain:
    """Figures on one GPU. Over several entry points or pipelines, cycles add up and occupancy is the least."""

    gpu: str
    version: str
    input_cycles: float
    cycles: float
    input_occupancy: float
    occupancy: float


@dataclass(frozen=True, kw_only=True)
class TunedShader:
    """`passes` take the place of `O`. They are empty if the input stays as it is, and null if nothing was chosen.

    `reason` says why nothing was, or why a faster candidate was refused. With `loops_changed`, the driver's cycles are
    not like for like. The simulated cycles are given for a choice that they made.
    """

    name: str
    target: str | None
    input_digest: str | None
    passes: list[str] | None = None
    reason: str | None = None
    gains: list[Gain] = field(default_factory=list)
    loops_changed: bool = False
    simulated_cycles_without: int | None = None
    simulated_cycles: int | None = None
