"""The values that each source has been seen compared with, for later runs to draw at and beside."""

import struct
from array import array
from collections.abc import Iterable

from wavec.ir.arithmetic import to_float
from wavec.simulator.engine import isa
from wavec.simulator.number_types import is_float, width_in

_DOUBLE, _LONG = struct.Struct("d"), struct.Struct("Q")
_PLAIN_FLOATS = (16, 32, 64)


class Hints:
    def __init__(self, tested: Iterable[tuple[int, int]]) -> None:
        """Parameters get the constants that the code compares with, each as its type and its bits."""
        self._table = array("Q", bytes(16 * isa.HINTS * (isa.SOURCES + 1)))
        self._packed = b""
        for number_type, bits in sorted(tested):
            self.add_constant(isa.SOURCES, number_type, bits)

    def add_constant(self, source: int, number_type: int, bits: int) -> None:
        if not is_float(number_type):
            self._add(2 * source, bits)
        elif number_type & isa.FORMAT in _PLAIN_FLOATS and bits >> width_in(number_type) == 0:
            self.add(source, to_float(bits, width_in(number_type)))

    def add(self, source: int, value: float) -> None:
        """An integer may be converted before it is compared, and so may a float."""
        self._add(2 * source + 1, _LONG.unpack(_DOUBLE.pack(value))[0])
        if value.is_integer():
            self._add(2 * source, int(value) % (1 << 64))

    def _add(self, part: int, bits: int) -> None:
        start, table = part * isa.HINTS, self._table
        count = table[start]
        if count < isa.HINTS - 1 and bits not in table[start + 1 : start + 1 + count]:
            table[start], table[start + 1 + count], self._packed = count + 1, bits, b""

    @property
    def packed(self) -> bytes:
        self._packed = self._packed or self._table.tobytes()
        return self._packed
