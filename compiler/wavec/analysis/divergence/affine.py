"""Strides: an integer component that equals `something uniform + stride * lane index`, modulo its width.

Only operations that commute with wrap-around keep a stride. Widening, division and ordered comparison do not.
"""

from typing import Final

from wavec.ir.constants import IS_KNOWN, lane_bits
from wavec.ir.core import Inst
from wavec.ir.operands import composite_of, outer_index
from wavec.ir.types import bit_width, is_op, lane_count, scalar_of
from wavec.spirv import op

NO_STRIDE: Final = -1  # Real strides are kept unsigned.

# The factor of each operand's stride in the result's.
_LINEAR: Final = {
    op.IAdd: [1, 1],
    op.ISub: [1, -1],
    op.SNegate: [-1],
    op.Not: [-1],
    op.CopyObject: [1],
    op.Bitcast: [1],
    op.UConvert: [1],
    op.SConvert: [1],
    op.IEqual: [1, -1],
    op.INotEqual: [1, -1],
}
_COMPONENT_WISE: Final = frozenset(
    [
        *_LINEAR,
        *[op.IMul, op.UDiv, op.SDiv, op.UMod, op.SMod, op.SRem, op.BitwiseAnd, op.BitwiseOr, op.BitwiseXor],
        *[op.ShiftLeftLogical, op.ShiftRightLogical, op.ShiftRightArithmetic],
    ]
)
_UNDEFINED_COMPONENT: Final = 0xFFFFFFFF


def is_integer(value: Inst) -> bool:
    return is_op(scalar_of(value.type), op.TypeInt)


def meet(first: list[int], second: list[int]) -> list[int]:
    return [first[index] if first[index] == second[index] else NO_STRIDE for index in range(len(first))]


def transfer(inst: Inst, operands: list[list[int]]) -> list[int] | None:
    """The strides of a result from those of its operands. Any other type counts as having stride 0 where uniform."""
    opcode = inst.op
    if opcode in _COMPONENT_WISE:
        count = lane_count(inst.type)
        if any(len(strides) != count for strides in operands) or not is_integer(inst.args[0]):
            return None
        return _component_wise(inst, operands, count)
    if not is_integer(inst):
        return None
    if opcode == op.Select:
        return None if any(operands[0]) else meet(operands[1], operands[2])
    if opcode == op.CompositeExtract and is_integer(composite_of(inst)) and len(inst.literals) == 1:
        return [operands[0][outer_index(inst)]]
    if opcode == op.CompositeInsert and len(inst.literals) == 1:
        index = outer_index(inst)
        return operands[1][:index] + operands[0] + operands[1][index + 1 :]
    if opcode == op.CompositeConstruct or opcode == op.VectorShuffle:
        parts = [stride for strides in operands for stride in strides]
        if opcode == op.CompositeConstruct:
            return parts
        return [0 if index == _UNDEFINED_COMPONENT else parts[index] for index in inst.literals]
    return None


def _component_wise(inst: Inst, operands: list[list[int]], count: int) -> list[int]:
    width = bit_width(inst.args[0].type)
    keeps_strides = is_integer(inst) and bit_width(inst.type) <= width
    if keeps_strides:
        width = bit_width(inst.type)
    results: list[int] = []
    for component in range(count):
        strides = [operand[component] for operand in operands]
        stride = 0
        if any(strides):
            factors = None if NO_STRIDE in strides else _factors(inst, component, width)
            stride = NO_STRIDE
            if factors is not None:
                stride = sum([factors[slot] * strides[slot] for slot in range(len(strides))]) & ((1 << width) - 1)
            if not keeps_strides and (stride != 0 or len(strides) == 1):  # Equal strides cancel in an equality.
                stride = NO_STRIDE
        results.append(stride)
    return results


def _factors(inst: Inst, component: int, width: int) -> list[int] | None:
    if inst.op != op.IMul and inst.op != op.ShiftLeftLogical:
        return _LINEAR.get(inst.op)
    left, right = [lane_bits(arg) if IS_KNOWN[arg.op] else None for arg in inst.args]
    if inst.op == op.ShiftLeftLogical:
        return [1 << right[component], 0] if right is not None and right[component] < width else None
    if right is not None:
        return [right[component], 0]
    return None if left is None else [0, left[component]]
