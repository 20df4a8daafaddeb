"""The targets that have a name."""

from wavec.errors import UsageError
from wavec.targets.target import ONE_LANE_LOWERINGS, SUBGROUP_LOWERINGS, Target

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
    ballot_bits=64,
)
_GFX10 = Target(name="gfx10-wave32", wave_size=32, vgprs_per_simd=1024, vgpr_granule=16, ballot_bits=32)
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
    ballot_bits=32,
    # It has any, all, ballot, broadcasts, an indexed shuffle, and reductions and scans of numbers in a whole wave.
    subgroup_lowering=frozenset(SUBGROUP_LOWERINGS)
    - ONE_LANE_LOWERINGS
    - {"vote", "read_first_invocation", "shuffle", "reduce"},
)

TARGETS = {
    target.name: target
    for target in (
        _GFX9,
        _GFX10,
        _GFX10._replace(name="gfx10-wave64", wave_size=64, vgprs_per_simd=512, vgpr_granule=8, ballot_bits=64),
        _GFX10._replace(name="gfx11-wave32", vgprs_per_simd=1536, vgpr_granule=24),
        _GFX10._replace(name="gfx11-wave64", wave_size=64, vgprs_per_simd=768, vgpr_granule=12, ballot_bits=64),
        _SIMD8,
        # One register file holds half as many values of twice the width.
        _SIMD8._replace(name="simd16", wave_size=16, max_vgprs=64, vgprs_per_simd=448, vgpr_granule=64),
        _SIMD8._replace(name="simd32", wave_size=32, max_vgprs=32, vgprs_per_simd=224, vgpr_granule=32),
        _SIMD8._replace(
            name="vec4",
            wave_size=1,
            max_vgprs=512,
            vgprs_per_simd=3584,
            vgpr_granule=512,
            lanes_per_cycle=1,
            subgroup_lowering=_SIMD8.subgroup_lowering | ONE_LANE_LOWERINGS,
        ),
        # Small enough to follow by hand, and the width of a CPU driver's subgroups.
        _GFX10._replace(name="wave4", wave_size=4, lanes_per_cycle=4),
    )
}
DEFAULT_TARGET = _GFX10


def default_target(required_subgroup_size: int | None) -> Target:
    """The machine that stands in where no target is named. It has the subgroup size that the module requires."""
    size = required_subgroup_size or DEFAULT_TARGET.wave_size
    return TARGETS.get(f"gfx10-wave{size}") or DEFAULT_TARGET._replace(
        name=f"wave{size}", wave_size=size, lanes_per_cycle=min(size, 32), ballot_bits=max(size, 32)
    )


def built_in_target(name: str) -> Target:
    target = TARGETS.get(name.strip().lower()) if isinstance(name, str) else None
    if target is None:
        raise UsageError(f"unknown target {name!r}; choose one of {', '.join(TARGETS)}, or define one in a .toml file")
    return target
