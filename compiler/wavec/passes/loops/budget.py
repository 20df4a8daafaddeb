"""How many vector registers loop passes may use on a target."""

from typing import Final

from wavec.analysis.pressure import VECTOR, Pressure
from wavec.targets.target import Target

_RESERVED: Final = 6  # For what selection adds to the pressure of the IR: built-in inputs, addresses and temporaries.


def register_steps(target: Target) -> list[int]:
    """The pressures past which a SIMD holds one wave fewer, lowest first. Past the last, values spill."""
    steps: list[int] = []
    for waves in range(target.max_waves_per_simd, 0, -1):
        share = target.vgprs_per_simd // waves
        step = min(share - share % target.vgpr_granule, target.max_vgprs) - _RESERVED
        if not steps or step > steps[-1]:
            steps.append(step)
    return steps


def register_budget(target: Target, pressure: Pressure) -> int:
    """The most that any point of a function may need without costing it a wave."""
    steps = register_steps(target)
    peak = max([figures[VECTOR] for figures in pressure.blocks.values()])
    return min([step for step in steps if step >= peak] or [steps[-1]])
