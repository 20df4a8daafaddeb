"""Reading constants. A specialization constant is not one: its value is unknown until a pipeline is made."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import width_of
from wavec.ir.types import UNKNOWN, integer_value, lane_count, scalar_of
from wavec.spirv import op
from wavec.spirv.opcode_traits import opcode_set

IS_KNOWN: Final = opcode_set([op.Constant, op.ConstantTrue, op.ConstantFalse, op.ConstantComposite, op.ConstantNull])


def arithmetic_width(value_type: Inst) -> int:
    """The width of a scalar or a vector's lanes for `arithmetic.evaluate`, or 0 if that cannot work on the type."""
    scalar = scalar_of(value_type)
    if scalar is None:
        return 0
    if scalar.op == op.TypeBool:
        return 1
    if scalar.op == op.TypeInt or (scalar.op == op.TypeFloat and len(scalar.literals) == 1):
        width = width_of(scalar)
        return width if width == 32 or width == 64 or width == 16 or (width == 8 and scalar.op == op.TypeInt) else 0
    return 0


def scalar_bits(value: Inst) -> int:
    """The bits of a scalar constant, or `UNKNOWN`."""
    opcode = value.op
    if opcode == op.Constant:
        if value.result_type().op == op.TypeInt:
            return integer_value(value)
        literals = value.literals
        return literals[0] if len(literals) == 1 else literals[0] | literals[1] << 32
    if opcode == op.ConstantTrue:
        return 1
    return 0 if opcode == op.ConstantFalse or opcode == op.ConstantNull else UNKNOWN


def lane_bits(value: Inst) -> list[int] | None:
    """The bits of each lane of a scalar or vector constant."""
    if value.op == op.ConstantComposite:
        lanes = [scalar_bits(part) for part in value.args]
        return None if UNKNOWN in lanes else lanes
    bits = scalar_bits(value)
    return None if bits == UNKNOWN else [bits] * lane_count(value.type)


def splat_bits(value: Inst) -> int:
    """The bits that all lanes of a scalar or vector constant share, or `UNKNOWN`."""
    if value.op != op.ConstantComposite:
        return scalar_bits(value)
    bits = scalar_bits(value.args[0])
    for part in value.args:
        if scalar_bits(part) != bits:
            return UNKNOWN
    return bits
