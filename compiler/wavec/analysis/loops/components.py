"""Follows one component of a value back to where it is computed, so that `.y` is never taken for `.x`."""

from typing import Final

from wavec.analysis.divergence.affine import is_integer
from wavec.ir.constants import scalar_bits
from wavec.ir.core import Inst
from wavec.ir.operands import outer_index
from wavec.ir.types import bit_width, is_op, lane_of_parts
from wavec.spirv import op

Component = tuple[Inst, int]
"""A scalar with 0, or a vector with the number of a lane."""

_MOST_STEPS: Final = 64


def component_of(value: Inst, lane: int = 0) -> Component:
    """Sees through copies, extracts, inserts, shuffles, constructs, and casts between integer types."""
    for _ in range(_MOST_STEPS):
        opcode, args = value.op, value.args
        if opcode == op.CopyObject or (opcode == op.Bitcast and _is_same_integer(value, args[0])):
            value = args[0]
        elif opcode == op.CompositeExtract and _is_vector(args[0]):
            value, lane = args[0], outer_index(value)
        elif not _is_vector(value):
            break
        elif opcode == op.CompositeInsert:
            value, lane = (args[0], 0) if outer_index(value) == lane else (args[1], lane)
        elif opcode == op.VectorShuffle and value.literals[lane] != 0xFFFFFFFF:
            value, lane = lane_of_parts(args, value.literals[lane])
        elif opcode == op.CompositeConstruct or opcode == op.ConstantComposite:
            value, lane = lane_of_parts(args, lane)
        else:
            break
    return value, lane


def operands_of(component: Component) -> list[Component]:
    """The operands of a component-wise instruction. A scalar operand serves every lane."""
    inst, lane = component
    args = inst.args[1:] if inst.op == op.ExtInst else inst.args
    return [component_of(arg, lane if _is_vector(arg) else 0) for arg in args]


def constant_bits(component: Component) -> int:
    """`UNKNOWN` unless it is a constant."""
    return scalar_bits(component[0])


def _is_vector(value: Inst) -> bool:
    return is_op(value.type, op.TypeVector)


def _is_same_integer(first: Inst, second: Inst) -> bool:
    return is_integer(first) and is_integer(second) and bit_width(first.type) == bit_width(second.type)
