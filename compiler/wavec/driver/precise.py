"""Turns the inexact float rules of another optimiser off, so that its output can be compared exactly."""

import struct
from array import array

from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.opcode_traits import IS_TYPE

_MAGIC = 0x07230203
_FLOAT_ARITHMETIC = {op.FNegate, op.FAdd, op.FSub, op.FMul, op.FDiv, op.FRem, op.FMod, op.ExtInst}
_FLOAT_ARITHMETIC.update(range(op.VectorTimesScalar, op.Dot + 1))


def all_precise(source: bytes) -> bytes:
    """The module with NoContraction on all float arithmetic."""
    words = array("I", source)
    if words[0] != _MAGIC:
        words.byteswap()
    decorations = bytearray()
    first_type, place = 0, 5
    while place < len(words):
        opcode = words[place] & 0xFFFF
        if not first_type and IS_TYPE[opcode]:
            first_type = place
        if opcode in _FLOAT_ARITHMETIC:
            decorations += struct.pack("=3I", 3 << 16 | op.Decorate, words[place + 2], Decoration.NoContraction)
        place += words[place] >> 16
    return words[:first_type].tobytes() + decorations + words[first_type:].tobytes()
