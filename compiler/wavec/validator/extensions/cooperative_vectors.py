"""Cooperative vectors. They share their type with long vectors."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import array_length, element_type, operand_of
from wavec.ir.types import UNKNOWN, is_array, is_op, is_pointer, pointee
from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.spirv.grammar import enumerants
from wavec.spirv.opcode_traits import opcode_table, opcodes_listed
from wavec.validator.context import Context, Rule
from wavec.validator.extensions.cooperative_memory import check_shared_pointer, holds_numbers
from wavec.validator.extensions.operands import VECTOR, check_agree, known_word
from wavec.validator.instructions.shapes import OperandShape, lanes, refuse, sizes_agree
from wavec.validator.instructions.signatures import signatures

_PACKED: Final = enumerants("ComponentType", "SignedInt8PackedNV UnsignedInt8PackedNV")
_INTEGERS: Final = OperandShape("int32+")
_FLOATS: Final = OperandShape("float16|32+")

# The ordinary instructions that do not mix the two kinds of vector type.
_FROM_OPERAND: Final = 1  # The result has this type if, and only if, its operand has.
_FROM_RESULT: Final = 2  # The operands have it if the result has.
_ORDINARY: Final = opcode_table(
    0,
    [
        (_FROM_OPERAND, opcodes_listed("ConvertFToU ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert")),
        (_FROM_OPERAND, [op.Bitcast]),
        (_FROM_RESULT, opcodes_listed("SNegate IAdd ISub IMul SDiv")),
    ],
)


def _points_to_array(value: Inst) -> bool:
    array = pointee(value.type)
    return array is not None and is_array(array) and holds_numbers(element_type(array))


_NAMED: Final = {
    "vector": VECTOR,
    "array": OperandShape("a pointer to an array of numbers or vectors", _points_to_array),
    "product": OperandShape(
        "a cooperative vector of 32-bit integers, or of 16- or 32-bit floats",
        lambda value: VECTOR.fits(value, value) and (_INTEGERS.fits(value, value) or _FLOATS.fits(value, value)),
    ),
}
_MATRIX: Final = "array int32|64 int32/constant"  # Where it lies, its offset there, and how to read its components.
_SHAPE: Final = "int32/constant int32/constant int32/constant bool/constant"  # M, K, the layout and Transpose.


def _type(context: Context, inst: Inst) -> None:
    if element_type(inst).op == op.TypeBool and not context.has(Capability.LongVectorEXT):
        refuse(context, inst, "type.vector", "a cooperative vector holds numbers, not booleans")


def check_ordinary_use(context: Context, inst: Inst) -> None:
    treatment = _ORDINARY[inst.op]
    if not treatment or (inst.op == op.Bitcast and context.has(Capability.LongVectorEXT)):
        return
    given = is_op(inst.type, op.TypeVectorIdEXT)
    if (given or treatment == _FROM_OPERAND) and any(VECTOR.fits(inst, arg) != given for arg in inst.args):
        refuse(context, inst, "vector.operand", "an OpTypeVectorIdEXT cannot be mixed with another kind of type here")
    elif given and inst.op == op.Bitcast:
        sizes = [array_length(inst.result_type()), array_length(operand_of(inst).result_type())]
        check_agree(context, inst, sizes, "vector.dimensions", "the numbers of components")


def _pointers(context: Context, inst: Inst) -> None:
    for operand in inst.args:
        if is_pointer(operand.type):
            check_shared_pointer(context, inst, operand, "vector")


def _multiply(context: Context, inst: Inst) -> None:
    _pointers(context, inst)
    vector, interpretation = inst.args[:2]
    first = 8 if inst.op == op.CooperativeVectorMatrixMulAddNV else 5
    rows, columns = inst.args[first : first + 2]
    check_agree(context, inst, [rows, array_length(inst.result_type())], "vector.dimensions", "M and the result's size")
    if known_word(interpretation) != UNKNOWN and known_word(interpretation) not in _PACKED:
        if not sizes_agree(known_word(columns), lanes(vector.result_type())):
            refuse(context, inst, "vector.dimensions", "K and the input's size must be equal")


def _outer_product(context: Context, inst: Inst) -> None:
    _pointers(context, inst)
    left, right = inst.args[2:4]
    if element_type(left.result_type()) is not element_type(right.result_type()):
        refuse(context, inst, "vector.component", "both vectors must have the same component type")


DECLARATIONS: Final[dict[int, Rule]] = {op.TypeVectorIdEXT: _type}
RULES: Final[dict[int, Rule]] = {
    **signatures(
        "vector",
        {
            "CooperativeVectorLoadNV": "vector <- array int32|64",
            "CooperativeVectorStoreNV CooperativeVectorReduceSumAccumulateNV": "<- array int32|64 vector",
        },
        _pointers,
        _NAMED,
    ),
    **signatures(
        "vector",
        {
            "CooperativeVectorMatrixMulNV": f"product <- number+ int32/constant {_MATRIX} {_SHAPE}",
            "CooperativeVectorMatrixMulAddNV": f"product <- number+ int32/constant {_MATRIX} {_MATRIX} {_SHAPE}",
        },
        _multiply,
        _NAMED,
    ),
    **signatures(
        "vector",
        {"CooperativeVectorOuterProductAccumulateNV": "<- array int32|64 vector vector int32 int32 int32"},
        _outer_product,
        _NAMED,
    ),
}
