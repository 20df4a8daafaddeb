"""Arm's tensors: their types, constants, reads and writes."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import element_type
from wavec.ir.types import UNKNOWN, integer_value, is_op, is_scalar, member_count
from wavec.spirv import op
from wavec.spirv.opcode_traits import IS_CONSTANT
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.shapes import (
    OperandShape,
    check_type,
    component,
    describe,
    mismatch,
    refuse,
    sizes_agree,
)
from wavec.validator.instructions.signatures import each, signatures
from wavec.validator.types import is_integer_constant

# The operands of a tensor type. The last two are optional.
_RANK: Final = 1
_SHAPE: Final = 2

_OUT_OF_BOUNDS_VALUE: Final = 2
_MAKE_AVAILABLE: Final = 4
_MAKE_VISIBLE: Final = 8
_NON_PRIVATE: Final = 16

_NAMED: Final = {
    "tensor": OperandShape(
        "a tensor with a rank",
        lambda value: is_op(value.type, op.TypeTensorARM) and len(value.result_type().args) > _RANK,
    )
}


def _rank(tensor: Inst) -> int:
    return integer_value(tensor.args[_RANK]) if len(tensor.args) > _RANK else UNKNOWN


def _extents(tensor: Inst) -> list[int]:
    """Empty where the shape is not spelled out."""
    shape = tensor.args[_SHAPE]
    spelled_out = shape.op == op.ConstantComposite or shape.op == op.SpecConstantComposite
    return [integer_value(extent) for extent in shape.args] if spelled_out else []


def _has_one_integer_each(value: Inst, rank: int) -> bool:
    array = value.type
    if array is None or array.op != op.TypeArray or element_type(array).op != op.TypeInt:
        return False
    return sizes_agree(member_count(array), rank)


def _type(context: Context, inst: Inst) -> None:
    args = inst.args
    if not is_scalar(element_type(inst)):
        problem = "the element type must be a scalar type"
    elif len(args) > _RANK and (not is_integer_constant(args[_RANK]) or _rank(inst) == 0):
        problem = "the rank must be a positive integer constant"
    elif len(args) <= _SHAPE:
        return
    elif not IS_CONSTANT[args[_SHAPE].op] or not _has_one_integer_each(args[_SHAPE], _rank(inst)):
        problem = "the shape must be a constant array with one integer for each dimension"
    elif any(integer_value(extent) == 0 for extent in args[_SHAPE].args):
        problem = "no dimension can have the size 0"
    else:
        return
    refuse(context, inst, "type.tensor", problem)


def _is_shaped(context: Context, inst: Inst, code: str) -> bool:
    shaped = len(inst.result_type().args) > _SHAPE
    return shaped or refuse(context, inst, code, "a tensor that is made of constituents needs a type with a shape")


def _constant(context: Context, inst: Inst) -> None:
    """A tensor is made of its slices along the outermost dimension."""
    tensor = inst.result_type()
    if tensor.op != op.TypeTensorARM or not _is_shaped(context, inst, "constant.type"):
        return
    extents, rank = _extents(tensor), _rank(tensor)
    if extents and not sizes_agree(extents[0], len(inst.args)):
        message = f"the type %{tensor.id} takes {extents[0]} constituents, not {len(inst.args)}"
        refuse(context, inst, "constant.constituent-count", message)
        return
    for part in inst.args if rank != UNKNOWN else []:
        found = part.result_type()
        if not (found is element_type(tensor) if rank == 1 else _is_slice(found, tensor, extents)):
            needed = describe(element_type(tensor)) if rank == 1 else "a tensor with the result's inner dimensions"
            mismatch(context, inst, part, "constant.constituent-type", "constituent", needed)
            return


def _is_slice(part: Inst, tensor: Inst, extents: list[int]) -> bool:
    if part.op != op.TypeTensorARM or len(part.args) <= _SHAPE or element_type(part) is not element_type(tensor):
        return False
    inner = zip(_extents(part), extents[1:], strict=False)
    return sizes_agree(_rank(part), _rank(tensor) - 1) and all(sizes_agree(own, needed) for own, needed in inner)


def _replicate(context: Context, inst: Inst) -> None:
    tensor = inst.result_type()
    topic = "composite.operand" if inst.op == op.CompositeConstructReplicateEXT else "constant.constituent-type"
    if tensor.op == op.TypeTensorARM and _is_shaped(context, inst, topic):
        check_type(context, inst, inst.args[0], element_type(tensor), topic, "the value")


def _access(context: Context, inst: Inst) -> None:
    reads = inst.op == op.TensorReadARM
    tensor, coordinates = inst.args[0].result_type(), inst.args[1]
    value, scalar = inst if reads else inst.args[2], element_type(tensor)
    data, mask = value.result_type(), inst.literals[0] if inst.literals else 0
    if data is not scalar and not (data.op == op.TypeArray and element_type(data) is scalar):
        role = "the result" if reads else "the object"
        mismatch(context, inst, value, "tensor.element", role, f"{describe(scalar)} or an array of them")
    elif not _has_one_integer_each(coordinates, _rank(tensor)):
        needed = "an array with one integer for each dimension"
        mismatch(context, inst, coordinates, "tensor.coordinates", "the coordinates", needed)
    elif mask & (_MAKE_AVAILABLE if reads else _MAKE_VISIBLE | _OUT_OF_BOUNDS_VALUE):
        refuse(context, inst, "tensor.access", "a tensor operand does not apply to an access in this direction")
    elif mask & (_MAKE_AVAILABLE | _MAKE_VISIBLE) and not mask & _NON_PRIVATE:
        refuse(
            context, inst, "tensor.access", "an element that is made available or visible needs NonPrivateElementARM"
        )
    elif mask & _OUT_OF_BOUNDS_VALUE:
        fallback = inst.args[2].result_type()
        if (element_type(fallback) if fallback.op == op.TypeArray else component(fallback)) is not scalar:
            mismatch(context, inst, inst.args[2], "tensor.element", "the out-of-bounds value", describe(scalar))


def _size(context: Context, inst: Inst) -> None:
    rank, dimension = _rank(inst.args[0].result_type()), integer_value(inst.args[1])
    if rank != UNKNOWN and dimension >= rank:
        refuse(context, inst, "tensor.dimension", f"there is no dimension {dimension} in a tensor of rank {rank}")


DECLARATIONS: Final[dict[int, Rule]] = {
    op.TypeTensorARM: _type,
    **each("ConstantComposite SpecConstantComposite", _constant),
    **each("ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT", _replicate),
}
RULES: Final[dict[int, Rule]] = {
    op.CompositeConstructReplicateEXT: _replicate,
    **signatures("tensor", {"TensorReadARM TensorWriteARM": "<- tensor"}, _access, _NAMED),
    **signatures("tensor", {"TensorQuerySizeARM": "int <- tensor int/constant"}, _size, _NAMED),
}
