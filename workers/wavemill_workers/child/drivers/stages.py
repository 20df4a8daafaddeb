"""Vulkan's bit for each of wavec's names of stages."""

from wavemill_workers.child.drivers.errors import DriverError

_IN_ORDER_OF_BITS = (
    *("vertex", "tessellation-control", "tessellation-evaluation", "geometry", "fragment", "compute", "task", "mesh"),
    *("ray-generation", "any-hit", "closest-hit", "miss", "intersection", "callable"),
)
STAGE_NAMES = {1 << index: name for index, name in enumerate(_IN_ORDER_OF_BITS)}


def stage_bit(stage: str) -> int:
    if stage not in _IN_ORDER_OF_BITS:
        raise DriverError(f"Vulkan has no {stage} stage")
    return 1 << _IN_ORDER_OF_BITS.index(stage)
