"""Qualcomm's conversions between a cooperative matrix and an array in each invocation, which holds one line of it."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import element_type, operand_of
from wavec.ir.types import UNKNOWN, integer_value, member_count
from wavec.spirv import op
from wavec.spirv.enums import Scope
from wavec.validator.context import Context, Rule
from wavec.validator.extensions.cooperative_matrices import ACCUMULATOR, COLUMNS, ROWS, SCOPE, USE, USE_B
from wavec.validator.extensions.operands import ARRAY, MATRIX
from wavec.validator.instructions.shapes import OperandShape, refuse, sizes_agree, width
from wavec.validator.instructions.signatures import signatures

_FLOAT: Final = OperandShape("float16|32")
_BYTE: Final = OperandShape("int8")
_WORD: Final = OperandShape("int32")
_PACKED: Final = OperandShape("uint32")
_LINE_BITS: Final = 256  # In a row of A or a column of B.


def _holds_elements(value: Inst) -> bool:
    array = value.result_type()
    return array.op == op.TypeArray and (_FLOAT.fits_type(element_type(array)) or _WORD.fits_type(element_type(array)))


_NAMED: Final = {
    "matrix": MATRIX,
    "array": ARRAY,
    "elements": OperandShape("an array of 32-bit integers, or of 16- or 32-bit floats", _holds_elements),
}


def _bits(count: int, scalar: Inst) -> int:
    return UNKNOWN if count == UNKNOWN else count * width(scalar)


def _convert(context: Context, inst: Inst) -> None:
    result, source = inst.result_type(), operand_of(inst).result_type()
    matrix, array = (source, result) if result.op == op.TypeArray else (result, source)
    scalar, element, use = element_type(matrix), element_type(array), integer_value(matrix.args[USE])
    line = _bits(integer_value(matrix.args[ROWS if use == USE_B else COLUMNS]), scalar)
    if not sizes_agree(integer_value(matrix.args[SCOPE]), Scope.Subgroup):
        refuse(context, inst, "matrix.scope", "the matrix must have the Subgroup scope")
    elif element is not scalar and not _PACKED.fits_type(element):
        refuse(context, inst, "matrix.component", "the array must hold the component type, or 32-bit unsigned integers")
    elif use > ACCUMULATOR:
        refuse(context, inst, "matrix.use", f"{use} is not a use")
    elif use == UNKNOWN:
        return
    elif not _FLOAT.fits_type(scalar) and not (_WORD if use == ACCUMULATOR else _BYTE).fits_type(scalar):
        message = "the components must be 16- or 32-bit floats, or integers of 8 bits, or of 32 in an accumulator"
        refuse(context, inst, "matrix.component", message)
    elif use != ACCUMULATOR and not sizes_agree(line, _LINE_BITS):
        refuse(context, inst, "matrix.dimensions", f"a row of A, or a column of B, must have {_LINE_BITS} bits")
    elif not sizes_agree(line if use == ACCUMULATOR else _LINE_BITS, _bits(member_count(array), element)):
        refuse(context, inst, "matrix.dimensions", "the array must have as many bits as one line of the matrix")


def _bitcast(context: Context, inst: Inst) -> None:
    result, source = inst.result_type(), operand_of(inst).result_type()
    sizes = [_bits(member_count(array), element_type(array)) for array in (result, source)]
    if not sizes_agree(sizes[0], sizes[1]):
        refuse(context, inst, "conversion.total-width", "both arrays must have the same number of bits")


def _slice(context: Context, inst: Inst) -> None:
    if element_type(inst.result_type()) is not element_type(operand_of(inst).result_type()):
        refuse(context, inst, "composite.operand", "both arrays must have the same element type")


RULES: Final[dict[int, Rule]] = {
    **signatures(
        "matrix",
        {"CompositeConstructCoopMatQCOM": "matrix <- array", "CompositeExtractCoopMatQCOM": "array <- matrix"},
        _convert,
        _NAMED,
    ),
    **signatures("conversion", {"BitCastArrayQCOM": "elements <- elements"}, _bitcast, _NAMED),
    **signatures("composite", {"ExtractSubArrayQCOM": "elements <- elements int32"}, _slice, _NAMED),
}
