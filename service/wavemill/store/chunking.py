"""Cut a run into chunks: large enough to hide the cost of a task, small enough to keep every worker busy."""

from collections.abc import Mapping
from typing import TypeVar

from wavemill.limits import MIB

# Cost is in bytes of input, which compile time roughly follows. The largest chunk is worth about a second.
_JOB_COST = 1024
_VERIFIED_JOB_COST = 16 * 1024
_VERIFIED_BYTE_COST = 10
_MIN_CHUNK_COST = 64 * 1024
_MAX_CHUNK_COST = MIB
_CHUNKS_PER_SLOT = 3

Key = TypeVar("Key")


def assign_chunks(sizes: Mapping[Key, int], slots: int, *, verify: bool) -> dict[Key, int]:
    """Number each item's chunk, from 1. Large modules go first and chunks shrink, so that workers end together."""
    job_cost, byte_cost = (_VERIFIED_JOB_COST, _VERIFIED_BYTE_COST) if verify else (_JOB_COST, 1)
    remaining = byte_cost * sum(sizes.values()) + job_cost * len(sizes)
    numbers = {}
    number = room = 0
    for key in sorted(sizes, key=sizes.__getitem__, reverse=True):
        cost = byte_cost * sizes[key] + job_cost
        if cost > room:
            number += 1
            room = max(_MIN_CHUNK_COST, min(_MAX_CHUNK_COST, remaining // (slots * _CHUNKS_PER_SLOT)))
        numbers[key] = number
        room -= cost
        remaining -= cost
    return numbers
