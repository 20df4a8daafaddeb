"""Shapes and questions that several extensions share."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.types import UNKNOWN, bit_width, integer_value, is_op
from wavec.spirv import op
from wavec.validator.context import Context
from wavec.validator.instructions.shapes import OperandShape, refuse


def of_type(description: str, opcode: int) -> OperandShape:
    return OperandShape(description, lambda value: is_op(value.type, opcode))


MATRIX: Final = of_type("a cooperative matrix", op.TypeCooperativeMatrixKHR)
NV_MATRIX: Final = of_type("an NV cooperative matrix", op.TypeCooperativeMatrixNV)
VECTOR: Final = of_type("a cooperative vector", op.TypeVectorIdEXT)
ARRAY: Final = of_type("an array", op.TypeArray)


def known_word(value: Inst) -> int:
    """The value of a 32-bit integer constant that cannot be specialised, or else `UNKNOWN`."""
    return integer_value(value) if bit_width(value.type) == 32 else UNKNOWN


def check_each(context: Context, inst: Inst, values: list[Inst], shape: OperandShape, code: str) -> bool:
    return all(shape.check(context, inst, value, code, "operand") for value in values)


def check_agree(context: Context, inst: Inst, sizes: list[Inst], code: str, what: str) -> bool:
    """Those of the constants `sizes` that are known must be equal."""
    known = sorted({known_word(size) for size in sizes} - {UNKNOWN})
    return len(known) < 2 or refuse(context, inst, code, f"{what} must be equal, not {known[0]} and {known[-1]}")
