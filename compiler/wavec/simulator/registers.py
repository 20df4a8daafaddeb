"""The register files and the exec mask of a batch of waves.

A value is its data and its poison: a bool array that is true where the data is undefined, or None. Each has the shape
(waves, lanes), or 1 for an axis along which it does not vary, and is never changed in place.

A write to some of the lanes is only noted, with the value under it. The two are merged if the register is used under
another mask, which most never are, so a branch's body runs as fast as code that all lanes run.
"""

from typing import Final

import numpy as np

from wavec.backend.program import CONSTANT, MASK, SCALAR, UNDEFINED, VECTOR, Reg
from wavec.simulator.state import Array

Value = tuple[Array, Array | None]

TRUE: Final = np.ones((1, 1), np.bool_)
FALSE: Final = np.zeros((1, 1), np.bool_)
UNDEFINED_WORD: Final[Value] = (np.zeros((1, 1), np.uint32), TRUE)

# A key is `number << 4`, plus a file and these flags.
FILE_BITS: Final = 7
_SPILLED: Final = 8
_BOOLEAN_CONSTANT: Final = 5
_UNDEFINED_BOOLEAN: Final = 6


def key_of(reg: Reg) -> int:
    return reg.number << 4 | reg.file


def boolean_key(reg: Reg) -> int:
    if reg.file == CONSTANT:
        return reg.number << 4 | _BOOLEAN_CONSTANT
    return _UNDEFINED_BOOLEAN if reg.file == UNDEFINED else key_of(reg)


def slot_key(file: int, slot: int) -> int:
    return slot << 4 | _SPILLED | file


def either(a: Array | None, b: Array | None) -> Array | None:
    return b if a is None else a if b is None else a | b


def any_lane(flags: Array) -> Array:
    """A column with a bool for each wave."""
    return np.asarray(flags.any(axis=1, keepdims=True))


def blend(where: Array, new: Value, old: Value) -> Value:
    data = np.where(where, new[0], old[0])
    return data, either(None if new[1] is None else new[1] & where, None if old[1] is None else old[1] > where)


class Registers(dict[int, Value]):
    """Indexing by a key gives a value that is right in the active lanes."""

    def __init__(self, present: Array) -> None:
        self.shape: tuple[int, int] = present.shape
        self.present = present
        self.occupied = any_lane(present)
        self._present_count = int(np.count_nonzero(present))
        self._occupied_count = int(np.count_nonzero(self.occupied))
        self.active = present  # False in all lanes of a wave that is waiting.
        self.active_count = self._present_count
        self.lanes: Array | None = None  # `active`, or None if that is every lane that is present.
        self.waves: Array | None = None  # The running waves, or None for all.
        self.wave_count = self._occupied_count
        self._held: dict[int, tuple[Array, Array | None, Array | None, Value | None]] = {}
        self._first: Array | None = None

    def activate(self, active: Array, count: int) -> None:
        self.active = active
        self.active_count = count
        self.lanes = None if count == self._present_count else active
        self._first = None
        self.clear()

    def run_waves(self, waves: Array, active: Array) -> None:
        self.wave_count = int(np.count_nonzero(waves))
        self.waves = None if self.wave_count == self._occupied_count else waves
        self.activate(active, int(np.count_nonzero(active)))

    def running(self) -> Array:
        return self.occupied if self.waves is None else self.waves

    def __missing__(self, key: int) -> Value:
        held = self._held.get(key)
        if held is not None and held[2] is self.lanes:
            data, poison = held[0], held[1]
        else:
            data, poison = self.in_all_lanes(key)
        value = self[key] = (data, self.if_active(poison))
        return value

    def in_all_lanes(self, key: int) -> Value:
        """A value that is right in every lane of the running waves."""
        held = self._held.get(key)
        if held is not None and held[2] is self.waves:
            return held[0], held[1]
        return self._merged(key)

    def _merged(self, key: int) -> Value:
        held = self._held.get(key)
        if held is None:
            return _initial(key)
        data, poison, where, under = held
        if where is not None:
            if under is None:
                poison = either(poison, ~where)
            else:
                data, poison = blend(where, (data, poison), under)
            self._held[key] = (data, poison, None, None)
        return data, poison

    def write(self, key: int, data: Array, poison: Array | None) -> None:
        """Write as the vector unit does."""
        file = key & FILE_BITS
        if file == VECTOR:
            self.write_where(key, data, poison, self.lanes)
        elif file == SCALAR:
            self.write_where(key, self.first(data), None if poison is None else self.first(poison), self.waves)
        else:
            under = None
            if self.waves is not None and key in self._held:
                old, old_poison = self._merged(key)
                under = (old, either(old_poison, self.waves))
            self._held[key] = (data, poison, self.lanes, under)
            self[key] = (data, poison)

    def write_mask(self, key: int, data: Array, poison: Array | None) -> None:
        """Write every lane, as the scalar unit does."""
        self.write_where(key, data, poison, self.waves)
        if poison is not None:
            del self[key]  # It may be poison in inactive lanes alone, which the next read finds out.

    def write_where(self, key: int, data: Array, poison: Array | None, where: Array | None) -> None:
        under = None
        if where is not None and (held := self._held.get(key)) is not None:
            under = held[3] if held[2] is where else self._merged(key)
        self._held[key] = (data, poison, where, under)
        self[key] = (data, poison)

    def first(self, data: Array) -> Array:
        """What each wave holds in its first active lane."""
        if data.shape[1] == 1:
            return data
        if self._first is None:
            waves, lanes = self.shape
            self._first = (self.active.argmax(axis=1) + np.arange(0, waves * lanes, lanes))[:, None]
        return self.spread(data).take(self._first)

    def spread(self, data: Array) -> Array:
        """The same with the full shape."""
        if data.shape == self.shape:
            return data
        full = np.empty(self.shape, data.dtype)
        full[...] = data
        return full

    def if_active(self, flags: Array | None) -> Array | None:
        """The flags, or None if no active lane has one."""
        return flags if flags is not None and np.count_nonzero(flags & self.active) else None


def _initial(key: int) -> Value:
    file = key & FILE_BITS
    if file == CONSTANT:
        return np.array(key >> 4 & 0xFFFFFFFF, np.uint32, ndmin=2), None
    if file == _BOOLEAN_CONSTANT:
        return TRUE if key >> 4 else FALSE, None
    return (FALSE, TRUE) if file in (MASK, _UNDEFINED_BOOLEAN) else UNDEFINED_WORD
