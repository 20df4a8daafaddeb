"""What a compile returns."""

from dataclasses import dataclass

from wavec.records.findings import Lint
from wavec.records.remarks import Remark
from wavec.records.stats import Stats
from wavec.records.verdicts import Verdict, Verification


@dataclass(frozen=True, kw_only=True)
class Phase:
    """One step of a compile. A pass that runs twice gives two phases of one name."""

    name: str
    seconds: float
    """CPU time."""
    instructions_in: int
    """Instructions inside functions, not counting debug information. From `select` on, those of the wave programs."""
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
    stats: Stats | None = None
    """None only when the back end cannot take the entry point."""
    stats_error: str | None = None
    """Why it cannot."""
    verification: Verification | None = None
    required_subgroup_size: int | None = None
    """What its pipeline must give as `requiredSubgroupSize`. None if the output is right at any size."""
    unknown_instructions: tuple[str, ...] = ()
    """The instructions whose cost the model does not know. With any, `stats` are a guess."""

    @property
    def verdict(self) -> Verdict | None:
        """None unless verification was asked for."""
        return None if self.verification is None else self.verification.verdict


@dataclass(frozen=True, kw_only=True)
class Compilation:
    spirv: bytes
    target: str
    phases: tuple[Phase, ...]
    entry_points: tuple[EntryPoint, ...]
    seconds: float
    """CPU time of the whole compile, without verification."""
    verify_seconds: float | None
    remarks: tuple[Remark, ...] = ()
    """Empty unless they were asked for."""
    lint: Lint | None = None
    """None unless it was asked for. Its time is no part of `seconds`."""
    not_optimised: str | None = None
    """Why `spirv` is the input itself, neither validated nor verified: it has something that wavec does not know."""
