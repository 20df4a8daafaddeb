"""Drivers' statistics, under the names that wavec has for the same things."""

import re
from functools import cache

from wavemill_workers.child.drivers.structs import text

_NAMES = {
    "subgroups_per_simd": "occupancy",
    "scratch_size": "scratch_bytes",
    "lds_size": "lds_bytes",
    "code_size": "code_bytes",
    "pre_sched_sgprs": "presched_sgprs",
    "pre_sched_vgprs": "presched_vgprs",
    "latency": "cycles",
    "branches": "branch",
    "instruction_count": "instructions",
    "cycle_count": "cycles",
    "loop_count": "loops",
    "scratch_memory_size": "scratch_bytes",
    "workgroup_memory_size": "lds_bytes",
}
# Vulkan does not say which way is better. VOPD counts instructions that issue in pairs.
HIGHER_IS_BETTER = re.compile("occupancy|vopd|.*(max_waves|waves_per|warps_per|max_dispatch_width).*")


@cache
def name_of(statistic: bytes) -> str | None:
    """None for a hash."""
    name = "_".join(re.findall("[a-z0-9]+", text(statistic).lower()))
    return None if "hash" in name else _NAMES.get(name, name)
