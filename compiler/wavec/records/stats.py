"""The statistics of an entry point's program."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Stats:
    """Exact for one module, target and compiler. Instructions are counted in the code, not as they run.

    Each figure is a column of the service's store, so a new one needs a migration.
    """

    sgprs: int
    """The most scalar registers in use, lane masks included, before rounding to the target's granule."""
    vgprs: int
    spilled_sgprs: int
    """Registers' worth of spill slots."""
    spilled_vgprs: int
    scratch_bytes: int
    """For one wave: arrays with a dynamic index, and spills."""
    lds_bytes: int
    """For one workgroup."""
    occupancy: int
    """Waves that one SIMD can hold."""
    instructions: int
    """The sum of the six counts below."""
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
    """An estimate for one wave that takes both sides of every branch, and each loop's known trips or else eight."""
