"""How many waves one SIMD can hold."""

from __future__ import annotations

from wavec.targets.target import Target


def occupancy(target: Target, vgprs: int, sgprs: int, lds_bytes: int, workgroup_lanes: int) -> int:
    """`lds_bytes` is for one workgroup. The result is 0 if not even one workgroup fits a unit."""
    if lds_bytes > target.max_lds_bytes:
        return 0
    waves = min(target.max_waves_per_simd, target.vgprs_per_simd // _round_up(max(vgprs, 1), target.vgpr_granule))
    if target.sgprs_per_simd is not None:
        waves = min(waves, target.sgprs_per_simd // _round_up(max(sgprs, 1), target.sgpr_granule))
    waves_per_workgroup = _waves_per_workgroup(target, workgroup_lanes)
    workgroups = waves * target.simds_per_unit // waves_per_workgroup
    if lds_bytes:
        workgroups = min(workgroups, target.lds_bytes_per_unit // _round_up(lds_bytes, target.lds_granule))
    if waves_per_workgroup > 1:
        workgroups = min(workgroups, target.max_workgroups_per_unit)
    return _divide_up(workgroups * waves_per_workgroup, target.simds_per_unit)


def vgpr_limit(target: Target, workgroup_lanes: int) -> int:
    """The most vector registers that a wave may have, given that all waves of a workgroup must fit one unit."""
    share = target.vgprs_per_simd // _divide_up(_waves_per_workgroup(target, workgroup_lanes), target.simds_per_unit)
    return min(target.max_vgprs, share - share % target.vgpr_granule)


def _waves_per_workgroup(target: Target, lanes: int) -> int:
    """A workgroup that is too large for a narrow target is taken to fill a unit."""
    return min(_divide_up(max(lanes, 1), target.wave_size), target.max_waves_per_simd * target.simds_per_unit)


def _divide_up(value: int, divisor: int) -> int:
    return -(-value // divisor)


def _round_up(value: int, granule: int) -> int:
    return _divide_up(value, granule) * granule
