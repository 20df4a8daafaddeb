"""Finds accesses to one place by two invocations with no barrier between them.

Each place remembers, for each kind of access, the range of lanes that made one and the time of the latest. A barrier
orders a later access after them if that whole range lies in its workgroup, or in its wave.
"""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from wavec.simulator.state import Array

READ: Final = "read"
WRITE: Final = "write"
ATOMIC: Final = "atomic"
_CONFLICTS: Final = {READ: (WRITE, ATOMIC), WRITE: (WRITE, READ, ATOMIC), ATOMIC: (WRITE, READ)}


@dataclass(frozen=True)
class Accessors:
    """The lanes that make an access. Lanes are numbered from 1 over the whole dispatch, and time counts barriers."""

    lane: Array
    time: int
    scopes: list[tuple[Array, int, Array]]
    """For the workgroup and the wave, if they have had a barrier: the first lane, the size and that barrier's time."""


class _Trace:
    def __init__(self, places: int) -> None:
        self.low, self.high, self.time = np.zeros((3, places), np.int64)

    def conflicts(self, places: Array, accessors: Accessors) -> Any:
        low, high = self.low[places], self.high[places]
        found = (high != 0) & ((low != accessors.lane) | (high != accessors.lane))
        if np.count_nonzero(found):
            for first, size, time in accessors.scopes:
                found &= (low < first) | (high >= first + size) | (self.time[places] >= time)
        return found

    def record(self, places: Array, accessors: Accessors) -> None:
        # Accesses that are ordered before this one are forgotten, unless another lane here races with them.
        ordered = ~self.conflicts(places, accessors)
        low, high = self.low[places], self.high[places]
        self.low[places] = np.iinfo(np.int64).max
        self.high[places] = 0
        np.minimum.at(self.low, places, np.where(ordered, accessors.lane, np.minimum(low, accessors.lane)))
        np.maximum.at(self.high, places, np.where(ordered, accessors.lane, np.maximum(high, accessors.lane)))
        self.time[places] = accessors.time


class History:
    """Of one memory. A place is as large as the smallest piece that the program writes."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._traces: dict[str, _Trace] = {}
        self._atomics: tuple[_Trace, Array] | None = None

    def race(self, kind: str, places: Array, place_size: int, accessors: Accessors, changes: Array | None) -> str:
        """Record an access, and return the kind of an earlier one that it races with, or nothing.

        A write races only where it `changes` the value.
        """
        for other in _CONFLICTS[kind]:
            if other in self._traces:
                found = self._traces[other].conflicts(places, accessors)
                if np.count_nonzero(found if changes is None else found & changes):
                    return other
        if kind not in self._traces:
            self._traces[kind] = _Trace(self._size // place_size)
        self._traces[kind].record(places, accessors)
        return ""

    def order_matters(self, words: Array, accessors: Accessors, family: int) -> bool:
        """Record atomics. Those of one `family` other than 0 give the same result in any order."""
        if self._atomics is None:
            self._atomics = _Trace(self._size // 4), np.zeros(self._size // 4, np.int32)
        trace, families = self._atomics
        follows_another = trace.conflicts(words, accessors)
        trace.record(words, accessors)
        if family == 0:
            matters = np.count_nonzero(trace.conflicts(words, accessors))
        else:
            matters = np.count_nonzero(follows_another & (families[words] != family))
        families[words] = family
        return bool(matters)
