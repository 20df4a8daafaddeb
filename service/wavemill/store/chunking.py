"""Cut a run into chunks: large enough to hide the cost of a task, small enough to keep every worker busy."""

from collections.abc import Mapping
from typing import TypeVar

from wavemill.limits import MIB

# Cost is in bytes of input, which compile time roughly follows. The largest chunk is worth about a second.
_JOB_COST = 1024
_MIN_CHUNK_COST = 32 * 1024
_MAX_CHUNK_COST = 2 * MIB
_CHUNKS_PER_SLOT = 3

Key = TypeVar("Key")


def assign_chunks(sizes: Mapping[Key, int], slots: int) -> dict[Key, int]:
    """Number each item's chunk, from 1. Large modules go first and chunks shrink, so that workers end together."""
    remaining = sum(sizes.values()) + _JOB_COST * len(sizes)
    numbers = {}
    number = room = 0
    for key in sorted(sizes, key=sizes.__getitem__, reverse=True):
        cost = sizes[key] + _JOB_COST
        if cost > room:
            number += 1
            room = max(_MIN_CHUNK_COST, min(_MAX_CHUNK_COST, remaining // (slots * _CHUNKS_PER_SLOT)))
        numbers[key] = number
        room -= cost
        remaining -= cost
    return numbers
