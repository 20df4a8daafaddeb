"""Questions about types. They accept anything, and None, so the validator can ask before it knows."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.spirv import op

UNKNOWN: Final = -1


def is_op(inst: Inst | None, opcode: int) -> bool:
    return inst is not None and inst.op == opcode


def scalar_of(value_type: Inst | None) -> Inst | None:
    """The component type of a vector; any other type as it is."""
    return value_type.args[0] if value_type is not None and value_type.op == op.TypeVector else value_type


def lane_count(value_type: Inst | None) -> int:
    """The number of components of a vector; 1 for any other type."""
    return value_type.literals[0] if value_type is not None and value_type.op == op.TypeVector else 1


def lane_of_parts(parts: list[Inst], lane: int) -> tuple[Inst, int]:
    """Where one lane of a valid vector is, among the scalars and vectors that it is put together from."""
    for part in parts:
        if lane < lane_count(part.type):
            return part, lane
        lane -= lane_count(part.type)
    raise AssertionError("a valid vector has all its lanes")


def bit_width(value_type: Inst | None) -> int:
    """The width of a number or of a vector's components; 0 for any other type."""
    scalar = scalar_of(value_type)
    return scalar.literals[0] if scalar is not None and (scalar.op == op.TypeInt or scalar.op == op.TypeFloat) else 0


def is_scalar(value_type: Inst | None) -> bool:
    return is_op(value_type, op.TypeFloat) or is_op(value_type, op.TypeInt) or is_op(value_type, op.TypeBool)


def is_array(value_type: Inst | None) -> bool:
    return is_op(value_type, op.TypeArray) or is_op(value_type, op.TypeRuntimeArray)


def is_pointer(value_type: Inst | None) -> bool:
    return is_op(value_type, op.TypePointer) or is_op(value_type, op.TypeUntypedPointerKHR)


def pointee(pointer_type: Inst | None) -> Inst | None:
    return pointer_type.args[0] if pointer_type is not None and pointer_type.op == op.TypePointer else None


def storage_class(pointer_type: Inst | None) -> int:
    return pointer_type.literals[0] if pointer_type is not None and is_pointer(pointer_type) else UNKNOWN


def integer_value(value: Inst) -> int:
    """The bits of an integer constant as an unsigned number. `UNKNOWN` for anything else, spec constants included."""
    value_type = value.type
    if value_type is None or value_type.op != op.TypeInt:
        return UNKNOWN
    if value.op == op.Constant:
        literals = value.literals
        if len(literals) > 1:
            return literals[0] | literals[1] << 32
        width = value_type.literals[0]
        return literals[0] if width >= 32 else literals[0] & ((1 << width) - 1)
    return 0 if value.op == op.ConstantNull else UNKNOWN


def decorated_number(inst: Inst, kind: int) -> int:
    """The first parameter of a decoration, such as which `BuiltIn` it is. `UNKNOWN` if `inst` lacks it."""
    decoration = inst.decoration(kind)
    return UNKNOWN if decoration is None else decoration.literals[1]


def member_count(composite: Inst) -> int:
    """How many members a composite type has. `UNKNOWN` if that is not fixed, or if it is no composite."""
    opcode = composite.op
    if opcode == op.TypeVector or opcode == op.TypeMatrix:
        return composite.literals[0]
    if opcode == op.TypeStruct:
        return len(composite.args)
    return integer_value(composite.args[1]) if opcode == op.TypeArray else UNKNOWN


def member_type(composite: Inst, index: int) -> Inst:
    """The type of a member that the composite type is known to have."""
    return composite.args[index if composite.op == op.TypeStruct else 0]
