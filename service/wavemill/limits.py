"""The stated limits on what is submitted and on what one job may use."""

import os
from dataclasses import dataclass

MIB = 1 << 20

MAX_MODULE_BYTES = 32 * MIB
MAX_REQUEST_BYTES = 64 * MIB
MAX_MODULES_PER_RUN = 200_000
"""A module counts once for each target."""
MAX_MODULES_PER_UPLOAD = 10_000
MAX_NAME_BYTES = 1024
MAX_LABEL_BYTES = 256
MAX_TARGETS = 32
MAX_PASSES = 1000
MAX_PAGE_ITEMS = 1000
MAX_ANCESTORS = 200
MAX_UNPACKED_TOOLCHAIN_BYTES = 1024 * MIB

TRANSFER_BYTES = 8 * MIB
"""Modules travel in batches that close once they hold this much."""

DEFAULT_LEASE_SECONDS = 30.0


@dataclass(frozen=True, kw_only=True)
class JobLimits:
    seconds: float = 60.0
    memory_mib: int = 4096
    """Address space of the compile process."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
