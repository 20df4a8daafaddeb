"""Targets: the facts about a machine that the back end and the simulator go by."""

from dataclasses import dataclass, replace

from wavec.errors import UsageError

SUBGROUP_OPERATIONS = frozenset({"vote", "ballot", "shuffle", "relative-shuffle", "rotate", "reduce", "scan", "quad"})


@dataclass(frozen=True, kw_only=True)
class Target:
    """Register counts are in 32-bit registers. A lane mask takes as many scalar registers as its bits need."""

    name: str
    wave_size: int
    has_scalar_unit: bool = True
    """Whether uniform integer work and loads run once per wave. Lane masks exist either way."""
    max_vgprs: int = 256
    max_sgprs: int = 106
    vgprs_per_simd: int
    vgpr_granule: int
    sgprs_per_simd: int | None = None
    """None where scalar registers never limit occupancy."""
    sgpr_granule: int = 16
    max_waves_per_simd: int = 16
    simds_per_unit: int = 4
    """A unit is the group of SIMDs that share one LDS."""
    max_workgroups_per_unit: int = 32
    lds_bytes_per_unit: int = 128 * 1024
    max_lds_bytes: int = 64 * 1024
    """For one workgroup."""
    lds_granule: int = 1024
    lanes_per_cycle: int = 32
    native_subgroup_operations: frozenset[str] = SUBGROUP_OPERATIONS
    unroll_limit: int = 32

    @property
    def sgprs_per_mask(self) -> int:
        return -(-self.wave_size // 32)


_GFX9 = Target(
    name="gfx9",
    wave_size=64,
    max_sgprs=102,
    vgprs_per_simd=256,
    vgpr_granule=4,
    sgprs_per_simd=800,
    max_waves_per_simd=10,
    max_workgroups_per_unit=16,
    lds_bytes_per_unit=64 * 1024,
    lds_granule=512,
    lanes_per_cycle=16,
)
_GFX10 = Target(name="gfx10-wave32", wave_size=32, vgprs_per_simd=1024, vgpr_granule=16)
_SIMD8 = Target(
    name="simd8",
    wave_size=8,
    has_scalar_unit=False,
    max_vgprs=128,
    vgprs_per_simd=896,
    vgpr_granule=128,
    max_waves_per_simd=7,
    simds_per_unit=8,
    max_workgroups_per_unit=16,
    lds_bytes_per_unit=64 * 1024,
    lanes_per_cycle=8,
)

TARGETS = {
    target.name: target
    for target in (
        _GFX9,
        _GFX10,
        replace(_GFX10, name="gfx10-wave64", wave_size=64, vgprs_per_simd=512, vgpr_granule=8),
        replace(_GFX10, name="gfx11-wave32", vgprs_per_simd=1536, vgpr_granule=24),
        replace(_GFX10, name="gfx11-wave64", wave_size=64, vgprs_per_simd=768, vgpr_granule=12),
        _SIMD8,
        # One register file holds half as many values of twice the width.
        replace(_SIMD8, name="simd16", wave_size=16, max_vgprs=64, vgprs_per_simd=448, vgpr_granule=64),
        replace(_SIMD8, name="simd32", wave_size=32, max_vgprs=32, vgprs_per_simd=224, vgpr_granule=32),
        replace(
            _SIMD8, name="vec4", wave_size=1, max_vgprs=512, vgprs_per_simd=3584, vgpr_granule=512, lanes_per_cycle=1
        ),
        # Small enough to follow by hand, and the width of a CPU driver's subgroups.
        replace(_GFX10, name="wave4", wave_size=4, lanes_per_cycle=4),
    )
}
DEFAULT_TARGET = _GFX10


def named_target(name: str | None) -> Target | None:
    """The target that passes go by: None, for portable output, unless one is named."""
    return None if name is None else find_target(name)


def find_target(name: str | None) -> Target:
    if name is None:
        return DEFAULT_TARGET
    target = TARGETS.get(name.strip().lower())
    if target is None:
        raise UsageError(f"unknown target {name!r}; choose one of {', '.join(TARGETS)}")
    return target
