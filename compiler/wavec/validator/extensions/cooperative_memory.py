"""Loads and stores of cooperative matrices, and the memory operands of these and of cooperative vectors."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import element_type, pointer_of, return_type, stored_value
from wavec.ir.types import UNKNOWN, integer_value, is_pointer, member_count, pointee, storage_class
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, Capability, MemoryAccess, StorageClass
from wavec.spirv.grammar import enumerant_name, enumerants
from wavec.spirv.opcode_traits import IS_CONSTANT
from wavec.validator.context import Context, Rule
from wavec.validator.extensions.cooperative_matrices import COLUMNS, ROWS, callback_type
from wavec.validator.extensions.operands import MATRIX, NV_MATRIX
from wavec.validator.extensions.tensor_addressing import LAYOUT, VIEW
from wavec.validator.instructions.memory import check_access
from wavec.validator.instructions.memory_survey import MemorySurvey
from wavec.validator.instructions.shapes import (
    OperandShape,
    describe,
    is_cooperative_matrix,
    is_vector,
    lanes,
    refuse,
    sizes_agree,
    width,
)
from wavec.validator.instructions.signatures import signatures

_SHARED: Final = (StorageClass.Workgroup, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer)
_STRIDED: Final = enumerants("CooperativeMatrixLayout", "RowMajorKHR ColumnMajorKHR")
_BLOCKED: Final = enumerants("CooperativeMatrixLayout", "RowBlockedInterleavedARM ColumnBlockedInterleavedARM")
_HAS_VIEW: Final = 1
_HAS_DECODER: Final = 2
_HAS_VECTOR_DECODER: Final = 4

_LOAD: Final = MemoryAccess.MakePointerAvailable
_STORE: Final = MemoryAccess.MakePointerVisible
# The memory operand that each access may not have, and how many ids come before those of its mask.
_ACCESSES: Final = {
    op.CooperativeMatrixLoadKHR: (_LOAD, 3),
    op.CooperativeMatrixLoadNV: (_LOAD, 3),
    op.CooperativeMatrixLoadTensorNV: (_LOAD, 3),
    op.CooperativeVectorLoadNV: (_LOAD, 2),
    op.CooperativeMatrixStoreKHR: (_STORE, 4),
    op.CooperativeMatrixStoreNV: (_STORE, 4),
    op.CooperativeMatrixStoreTensorNV: (_STORE, 3),
    op.CooperativeVectorStoreNV: (_STORE, 3),
}

_NUMBERS: Final = OperandShape("number*")


def holds_numbers(data: Inst | None) -> bool:
    return data is not None and _NUMBERS.fits_type(data) and not is_cooperative_matrix(data)


_NAMED: Final = {
    "matrix": MATRIX,
    "nv": NV_MATRIX,
    "layout": LAYOUT,
    "typed": OperandShape("a typed pointer", lambda value: pointee(value.type) is not None),
    "numbers": OperandShape("a pointer to a number or a vector", lambda value: holds_numbers(pointee(value.type))),
    "memory": OperandShape(
        "an untyped pointer, or a pointer to a number or a vector",
        lambda value: is_pointer(value.type) and (pointee(value.type) is None or holds_numbers(pointee(value.type))),
    ),
}


def check_shared_pointer(context: Context, inst: Inst, pointer: Inst, topic: str) -> None:
    storage = storage_class(pointer.type)
    portable = inst.op == op.CooperativeMatrixLoadKHR or inst.op == op.CooperativeMatrixStoreKHR
    if pointer.op == op.Undef and context.addressing_model == AddressingModel.Logical:
        refuse(context, inst, topic + ".pointer", f"%{pointer.id} is undefined, but a logical pointer needs a variable")
    elif storage not in _SHARED and (context.vulkan or not portable):
        message = (
            f"%{pointer.id} points to {enumerant_name('StorageClass', storage)} storage, "
            "but must point to Workgroup, StorageBuffer or PhysicalStorageBuffer"
        )
        refuse(context, inst, topic + ".pointer", message, "Pointer-08973" if topic == "matrix" else None)


def _pointer(context: Context, inst: Inst) -> None:
    check_shared_pointer(context, inst, pointer_of(inst), "matrix")


def _layout_and_stride(context: Context, inst: Inst) -> None:
    _pointer(context, inst)
    loads = inst.op == op.CooperativeMatrixLoadKHR
    operands = inst.args[1 if loads else 2 :]
    layout = integer_value(operands[0])
    if layout in _BLOCKED and not context.has(Capability.CooperativeMatrixLayoutsARM):
        refuse(context, inst, "feature.capability", "this layout needs the capability CooperativeMatrixLayoutsARM")
    elif len(operands) == 1:
        if layout in _STRIDED or layout in _BLOCKED:
            refuse(context, inst, "matrix.stride", "this layout needs a stride")
    elif layout in _BLOCKED:
        _check_blocks(context, inst, (inst if loads else stored_value(inst)).result_type(), layout, operands[1])


def _check_blocks(context: Context, inst: Inst, matrix: Inst, layout: int, stride: Inst) -> None:
    """A block has 4 rows of 16 bytes. The stride counts the blocks that are interleaved."""
    count = integer_value(stride)
    if not IS_CONSTANT[stride.op] or count not in (1, 2, 4, UNKNOWN):
        refuse(context, inst, "matrix.stride", "the stride of a blocked layout must be a constant 1, 2 or 4")
    elif count != UNKNOWN:
        by_rows = layout == _BLOCKED[0]
        rows = 4 if by_rows else 4 * count
        columns = max(128 // max(width(matrix), 1), 1) * (count if by_rows else 1)
        if max(integer_value(matrix.args[ROWS]), 0) % rows or max(integer_value(matrix.args[COLUMNS]), 0) % columns:
            refuse(context, inst, "matrix.dimensions", f"this layout needs a multiple of {rows}x{columns} elements")


def check_access_operands(survey: MemorySurvey, inst: Inst) -> None:
    """For any instruction whose other operands are sound."""
    if inst.op in _ACCESSES and inst.literals:
        forbidden, first = _ACCESSES[inst.op]
        following = check_access(survey, inst, [pointer_of(inst)], forbidden, 0, first)
        if inst.op == op.CooperativeMatrixLoadTensorNV or inst.op == op.CooperativeMatrixStoreTensorNV:
            _check_addressing(survey.context, inst, inst.args[following:])


def _check_addressing(context: Context, inst: Inst, operands: list[Inst]) -> None:
    mask = inst.literals[-1]
    if mask & _HAS_VIEW:
        VIEW.check(context, inst, operands.pop(0), "matrix.operand", "the view")
    if operands and inst.op == op.CooperativeMatrixStoreTensorNV:
        refuse(context, inst, "matrix.function", "only a load can decode")
    elif mask & _HAS_VECTOR_DECODER and not mask & _HAS_DECODER:
        refuse(context, inst, "matrix.function", "DecodeVectorFunc needs a DecodeFunc too")
    else:
        for position, function in enumerate(operands):
            signature = callback_type(context, inst, function)
            if signature is not None:
                _check_decoder(context, inst, signature, position > 0)


def _check_decoder(context: Context, inst: Inst, signature: Inst, gives_vector: bool) -> None:
    scalar, returned, parameters = element_type(inst.result_type()), return_type(signature), signature.args[1:]
    dimensions = integer_value(inst.args[2].result_type().args[0])
    if gives_vector:
        if not is_vector(returned) or element_type(returned) is not scalar or lanes(returned) not in (2, 4, 8, UNKNOWN):
            message = f"the function must return a vector of 2, 4 or 8 components, each {describe(scalar)}"
            refuse(context, inst, "matrix.function", message)
    elif returned is not scalar:
        refuse(context, inst, "matrix.function", f"the function must return {describe(scalar)}")
    if (
        len(parameters) < 3
        or storage_class(parameters[0]) != StorageClass.PhysicalStorageBuffer
        or not all(each.op == op.TypeArray and sizes_agree(member_count(each), dimensions) for each in parameters[1:3])
    ):
        message = "the function must take a PhysicalStorageBuffer pointer and two arrays with one element a dimension"
        refuse(context, inst, "matrix.function", message)


RULES: Final[dict[int, Rule]] = {
    **signatures(
        "matrix",
        {
            "CooperativeMatrixLoadKHR": "matrix <- memory int/constant int",
            "CooperativeMatrixStoreKHR": "<- memory matrix int/constant int",
        },
        _layout_and_stride,
        _NAMED,
    ),
    **signatures(
        "matrix",
        {
            "CooperativeMatrixLoadNV": "nv <- numbers int bool/constant",
            "CooperativeMatrixStoreNV": "<- numbers nv int bool/constant",
            "CooperativeMatrixLoadTensorNV": "matrix <- typed result layout",
            "CooperativeMatrixStoreTensorNV": "<- typed matrix layout",
        },
        _pointer,
        _NAMED,
    ),
}
