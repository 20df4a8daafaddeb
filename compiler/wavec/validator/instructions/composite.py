"""Building composites and taking them apart."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import (
    array_length,
    composite_of,
    element_count,
    element_type,
    inserted_into,
    inserted_value,
    operand_of,
)
from wavec.ir.types import UNKNOWN, integer_value, member_count
from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.spirv.opcode_traits import opcode_set
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.shapes import (
    check_type,
    component,
    describe,
    is_cooperative_matrix,
    is_vector,
    lanes,
    mismatch,
    refuse,
    sizes_agree,
)
from wavec.validator.instructions.signatures import signatures

MAX_INDEXES: Final = 255
_UNDEFINED_COMPONENT: Final = 0xFFFFFFFF
HAS_ELEMENTS: Final = opcode_set(
    [
        op.TypeVector,
        op.TypeVectorIdEXT,
        op.TypeMatrix,
        op.TypeArray,
        op.TypeRuntimeArray,
        op.TypeNodePayloadArrayAMDX,
        op.TypeCooperativeMatrixKHR,
        op.TypeCooperativeMatrixNV,
    ]
)
"""The composites whose members all have the type `args[0]`."""


def _size(composite: Inst) -> int:
    return lanes(composite) if is_vector(composite) else member_count(composite)


def _indexed_type(context: Context, inst: Inst, composite: Inst) -> Inst | None:
    indexes = inst.literals
    if not 0 < len(indexes) <= MAX_INDEXES:
        refuse(context, inst, "composite.index-count", f"it has {len(indexes)} indexes, but needs 1 to {MAX_INDEXES}")
        return None
    for index in indexes:
        is_struct = composite.op == op.TypeStruct
        if not is_struct and not HAS_ELEMENTS[composite.op]:
            refuse(context, inst, "composite.index-depth", f"index {index} is applied to {describe(composite)}")
            return None
        size = _size(composite)
        if index >= size and size != UNKNOWN:
            refuse(context, inst, "composite.index-range", f"index {index} is outside a composite of {size} members")
            return None
        composite = composite.args[index if is_struct else 0]
    return composite


def _extract(context: Context, inst: Inst) -> None:
    member = _indexed_type(context, inst, composite_of(inst).result_type())
    if member is not None:
        check_type(context, inst, inst, member, "composite.result", "the result")


def _insert(context: Context, inst: Inst) -> None:
    if check_type(context, inst, inserted_into(inst), inst.result_type(), "composite.operand", "the composite"):
        member = _indexed_type(context, inst, inst.result_type())
        if member is not None:
            check_type(context, inst, inserted_value(inst), member, "composite.operand", "the object")


def _construct(context: Context, inst: Inst) -> None:
    result, parts = inst.result_type(), inst.args
    if is_vector(result):
        _construct_vector(context, inst, result)
        return
    is_struct = result.op == op.TypeStruct
    if not is_struct and (not HAS_ELEMENTS[result.op] or result.op == op.TypeRuntimeArray):
        mismatch(context, inst, inst, "composite.result", "the result", "a composite of fixed size")
        return
    size = 1 if is_cooperative_matrix(result) else member_count(result)
    if not sizes_agree(size, len(parts)):
        refuse(context, inst, "composite.count", f"it has {len(parts)} constituents, but its type needs {size}")
        return
    for slot in range(len(parts)):
        member = result.args[slot if is_struct else 0]
        if not check_type(context, inst, parts[slot], member, "composite.operand", "constituent"):
            return


def _construct_vector(context: Context, inst: Inst, result: Inst) -> None:
    scalar = element_type(result)
    given = 0
    for part in inst.args:
        part_type = part.result_type()
        if part_type is not scalar and not (is_vector(part_type) and element_type(part_type) is scalar):
            mismatch(context, inst, part, "composite.operand", "constituent", f"{describe(scalar)} or a vector of them")
            return
        size = lanes(part_type)
        given = UNKNOWN if given == UNKNOWN or size == UNKNOWN else given + size
    if not sizes_agree(given, lanes(result)):
        refuse(context, inst, "composite.count", f"it has {given} components, but its type needs {lanes(result)}")
    elif len(inst.args) < 2 and result.op == op.TypeVector and not context.has(Capability.LongVectorEXT):
        refuse(context, inst, "composite.count", "a vector must be built from at least two constituents")


def _replicate(context: Context, inst: Inst) -> None:
    result = inst.result_type()
    if result.op == op.TypeStruct or HAS_ELEMENTS[result.op]:
        for member in result.args if result.op == op.TypeStruct else result.args[:1]:
            if not check_type(context, inst, operand_of(inst), member, "composite.operand", "the value"):
                return
    elif result.op != op.TypeTensorARM:
        mismatch(context, inst, inst, "composite.result", "the result", "a composite")


def _shuffle(context: Context, inst: Inst) -> None:
    result = inst.result_type()
    if not is_vector(result) or not sizes_agree(lanes(result), len(inst.literals)):
        mismatch(context, inst, inst, "composite.result", "the result", f"a vector of {len(inst.literals)} components")
        return
    available = 0
    for source in inst.args:
        source_type = source.result_type()
        if not is_vector(source_type) or element_type(source_type) is not element_type(result):
            mismatch(context, inst, source, "composite.operand", "operand", "a vector of the result's component type")
            return
        size = lanes(source_type)
        available += _UNDEFINED_COMPONENT if size == UNKNOWN else size
    for index in inst.literals:
        if index >= available and index != _UNDEFINED_COMPONENT:
            refuse(context, inst, "composite.index-range", f"it picks component {index} of only {available}")
            return


def _copy(context: Context, inst: Inst) -> None:
    if inst.result_type().op == op.TypeVoid:
        refuse(context, inst, "composite.result", "a value of type void cannot be copied")
    else:
        check_type(context, inst, operand_of(inst), inst.result_type(), "composite.operand", "operand")


def _transpose(context: Context, inst: Inst) -> None:
    result, source = inst.result_type(), operand_of(inst).result_type()
    if result.op != op.TypeMatrix:
        mismatch(context, inst, inst, "composite.result", "the result", "a matrix")
    elif (
        source.op != op.TypeMatrix
        or component(element_type(source)) is not component(element_type(result))
        or element_count(source) != lanes(element_type(result))
        or element_count(result) != lanes(element_type(source))
    ):
        needed = "a matrix of the result's component type, with its rows and columns exchanged"
        mismatch(context, inst, operand_of(inst), "composite.operand", "operand", needed)


def check_logical_copy(context: Context, inst: Inst, matching: set[tuple[int, int]]) -> None:
    result, source = inst.result_type(), operand_of(inst).result_type()
    if result is source:
        refuse(context, inst, "composite.logical-copy", "the operand already has the result type: use OpCopyObject")
    check_logical_match(context, inst, result, source, matching)


def check_logical_match(
    context: Context, inst: Inst, result: Inst, source: Inst, matching: set[tuple[int, int]]
) -> None:
    """`matching` keeps the pairs of types that were compared earlier, so that no pair is compared twice."""
    pending = [(result, source)]
    while pending:
        left, right = pending.pop()
        if left is right or (left.index, right.index) in matching:
            continue
        matching.add((left.index, right.index))
        if left.op == op.TypeStruct and right.op == op.TypeStruct and len(left.args) == len(right.args):
            pending.extend(zip(left.args, right.args, strict=True))
        elif (
            left.op == op.TypeArray
            and right.op == op.TypeArray
            and _same_length(array_length(left), array_length(right))
        ):
            pending.append((element_type(left), element_type(right)))
        else:
            message = f"the operand has {describe(right)} where {describe(left)} is needed, which does not match"
            refuse(context, inst, "composite.logical-copy", message)
            return


def _same_length(left: Inst, right: Inst) -> bool:
    return left is right or (integer_value(left) != UNKNOWN and integer_value(left) == integer_value(right))


RULES: Final[dict[int, Rule]] = {
    **signatures(
        "composite",
        {
            "VectorExtractDynamic": "any <- any+/component int",
            "VectorInsertDynamic": "any+ <- result any/component int",
        },
    ),
    op.CompositeExtract: _extract,
    op.CompositeInsert: _insert,
    op.CompositeConstruct: _construct,
    op.CompositeConstructReplicateEXT: _replicate,
    op.VectorShuffle: _shuffle,
    op.CopyObject: _copy,
    op.Transpose: _transpose,
}
