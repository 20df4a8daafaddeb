"""What an operand or a result must look like, written as one word.

    float32x3     a vector of three 32-bit floats          int*/lanes    as many integers as the result has components
    uint32|64     a 32- or 64-bit unsigned scalar          result        a value of the result type
    bool+         a vector of booleans                     first         a value of the first operand's type
    number*       integers or floats, scalar or vector     _             anything

Long vectors and cooperative matrices count as vectors. A size that is not yet known matches any other.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.operands import element_count, element_type, is_signed, width_of
from wavec.ir.types import UNKNOWN, integer_value
from wavec.spirv import op
from wavec.spirv.grammar import opcode_name
from wavec.spirv.opcode_traits import IS_CONSTANT
from wavec.validator.context import Context

_SIGNED: Final = 1
_UNSIGNED: Final = 2
_FLOAT: Final = 4
_BOOL: Final = 8
_KINDS: Final = {
    "int": (_SIGNED | _UNSIGNED, "integer"),
    "uint": (_UNSIGNED, "unsigned integer"),
    "float": (_FLOAT, "float"),
    "bool": (_BOOL, "boolean"),
    "number": (_SIGNED | _UNSIGNED | _FLOAT, "integer or float"),
    "any": (_SIGNED | _UNSIGNED | _FLOAT | _BOOL, "integer, float or boolean"),
}

_SAME_TYPE: Final = 1
_LANES: Final = 2
_WIDTH: Final = 4
_COMPONENT: Final = 8
_FIRST_TYPE: Final = 16
_FIRST_WIDTH: Final = 32
_FIRST_LANES: Final = 64
_CONSTANT: Final = 128
_RELATIONS: Final = {
    "result": (_SAME_TYPE, "of the result type"),
    "lanes": (_LANES, "with as many components as the result"),
    "width": (_WIDTH, "as wide as the result"),
    "component": (_COMPONENT, "with the result's component type"),
    "first": (_FIRST_TYPE, "of the first operand's type"),
    "first-width": (_FIRST_WIDTH, "as wide as the first operand"),
    "first-lanes": (_FIRST_LANES, "with as many components as the first operand"),
    "constant": (_CONSTANT, "that is a constant"),
}

_SCALAR: Final = 0
_EITHER: Final = -1
_VECTOR: Final = -2
_NUMERIC: Final = re.compile(r"([a-z]+?)([\d|]*)(\*|\+|x\d+|)")


def is_vector(value_type: Inst) -> bool:
    return value_type.op == op.TypeVector or value_type.op == op.TypeVectorIdEXT


def is_cooperative_matrix(value_type: Inst) -> bool:
    return value_type.op == op.TypeCooperativeMatrixKHR or value_type.op == op.TypeCooperativeMatrixNV


def component(value_type: Inst) -> Inst:
    return value_type.args[0] if is_vector(value_type) or is_cooperative_matrix(value_type) else value_type


def lanes(value_type: Inst) -> int:
    if value_type.op == op.TypeVector:
        return value_type.literals[0]
    if value_type.op == op.TypeVectorIdEXT:
        return integer_value(value_type.args[1])
    return UNKNOWN if is_cooperative_matrix(value_type) else 1


def width(value_type: Inst) -> int:
    scalar = component(value_type)
    return scalar.literals[0] if scalar.op == op.TypeInt or scalar.op == op.TypeFloat else 0


def sizes_agree(left: int, right: int) -> bool:
    return left == right or left == UNKNOWN or right == UNKNOWN


def differ_only_in_ids(left: Inst | None, right: Inst | None) -> bool:
    """Whether two types whose sizes are constants may be the same once those are specialised."""
    if left is None or right is None or left.op != right.op:
        return False
    if left.op != op.TypeVectorIdEXT and left.op != op.TypeCooperativeMatrixKHR:
        return False
    sizes = zip(left.args[1:], right.args[1:], strict=True)
    return left.args[0] is right.args[0] and all(sizes_agree(integer_value(a), integer_value(b)) for a, b in sizes)


def describe(value_type: Inst) -> str:
    """A type in a few words, for a message."""
    if value_type.op == op.TypeVector:
        return f"a vector of {element_count(value_type)} {_scalar_name(element_type(value_type))}s"
    if value_type.op == op.TypeMatrix:
        return f"a matrix of {element_count(value_type)} columns, each {describe(element_type(value_type))}"
    if value_type.op in (op.TypeInt, op.TypeFloat, op.TypeBool):
        return f"a scalar {_scalar_name(value_type)}"
    return f"an {opcode_name(value_type.op)} (%{value_type.id})"


def _scalar_name(scalar: Inst) -> str:
    if scalar.op == op.TypeInt:
        return f"{width_of(scalar)}-bit {'signed' if is_signed(scalar) else 'unsigned'} integer"
    if scalar.op == op.TypeFloat:
        return f"{width_of(scalar)}-bit float"
    return "boolean" if scalar.op == op.TypeBool else opcode_name(scalar.op)


@final
class OperandShape:
    def __init__(self, text: str, test: Callable[[Inst], bool] | None = None) -> None:
        """Parse the notation above. With a `test` of the value, `text` is instead its description."""
        self.test = test
        self.description = text
        self.kinds = 0
        self.widths = 0  # The usual widths are powers of two, so they serve as their own bits.
        self.size = _EITHER
        self.relations = 0
        if test is None and text != "_":
            self._parse(text.split("/"))
        self.is_result = self.relations == _SAME_TYPE and not self.kinds

    def _parse(self, parts: list[str]) -> None:
        self.description = "a value"
        if parts[0] not in _RELATIONS:
            match = _NUMERIC.fullmatch(parts.pop(0))
            assert match is not None
            self.kinds, noun = _KINDS[match[1]]
            if match[2]:
                self.widths = sum(int(bits) for bits in match[2].split("|"))
                noun = f"{match[2].replace('|', '- or ')}-bit {noun}"
            forms = {"": (_SCALAR, "scalar"), "*": (_EITHER, "scalar or vector"), "+": (_VECTOR, "vector")}
            self.size, form = forms.get(match[3]) or (int(match[3][1:]), f"{match[3][1:]}-component vector")
            self.description = f"a {form} of {noun} type"
        for part in parts:
            self.relations |= _RELATIONS[part][0]
        if parts:
            self.description += " " + " and ".join([_RELATIONS[part][1] for part in parts])

    def fits_type(self, value_type: Inst) -> bool:
        """Whether the kind, width and size are right."""
        scalar = component(value_type)
        if scalar.op == op.TypeFloat:
            kind = _FLOAT
        elif scalar.op == op.TypeInt:
            kind = _SIGNED if is_signed(scalar) else _UNSIGNED
        else:
            kind = _BOOL if scalar.op == op.TypeBool else 0
        if not kind & self.kinds:
            return False
        if self.widths:
            bits = width_of(scalar)
            if not bits & self.widths or bits & (bits - 1):
                return False
        size = self.size
        if size == _EITHER:
            return True
        if scalar is value_type:
            return size == _SCALAR
        return size == _VECTOR or (size != _SCALAR and sizes_agree(lanes(value_type), size))

    def fits(self, inst: Inst, value: Inst) -> bool:
        """Whether `value`, which is `inst` or one of its operands, has this shape."""
        value_type = value.type
        if value_type is None:
            return False
        if self.kinds and not self.fits_type(value_type):
            return False
        relations = self.relations
        if not relations:
            test = self.test
            return test is None or test(value)
        result = inst.type
        if result is not None and value_type is not result:
            if (
                relations & _SAME_TYPE
                or (relations & _LANES and not sizes_agree(lanes(value_type), lanes(result)))
                or (relations & _WIDTH and width(value_type) != width(result))
                or (relations & _COMPONENT and component(value_type) is not component(result))
            ):
                return False
        if relations < _FIRST_TYPE:
            return True
        first = inst.args[0].type
        if first is not None and value_type is not first:
            if (
                relations & _FIRST_TYPE
                or (relations & _FIRST_WIDTH and width(value_type) != width(first))
                or (relations & _FIRST_LANES and not sizes_agree(lanes(value_type), lanes(first)))
            ):
                return False
        return not relations & _CONSTANT or IS_CONSTANT[value.op] != 0

    def check(self, context: Context, inst: Inst, value: Inst, code: str, role: str, vuid: str | None = None) -> bool:
        """Report `value` unless it fits."""
        return self.fits(inst, value) or mismatch(context, inst, value, code, role, self.description, vuid)


def mismatch(
    context: Context, inst: Inst, value: Inst, code: str, role: str, needed: str, vuid: str | None = None
) -> bool:
    """Report that `value` is not what is `needed`. Always False, so that a check can return it."""
    found = "not a value" if value.type is None else describe(value.type)
    named = role if value is inst else f"{role} %{value.id}"
    return refuse(context, inst, code, f"{named} is {found}, but must be {needed}", vuid)


def check_single_or_amd_half(context: Context, inst: Inst, value: Inst, code: str) -> None:
    """Of floats that are interpolated, or whose derivative is taken."""
    width = width_of(component(value.result_type()))
    if width != 32 and not (width == 16 and "SPV_AMD_gpu_shader_half_float" in context.module.extensions):
        needed = "made of 32-bit floats, or of 16-bit ones with SPV_AMD_gpu_shader_half_float"
        mismatch(context, inst, value, code, "the result" if value is inst else "operand", needed)


def check_type(context: Context, inst: Inst, value: Inst, needed: Inst, code: str, role: str) -> bool:
    return value.type is needed or mismatch(context, inst, value, code, role, describe(needed))


def refuse(context: Context, inst: Inst, code: str, message: str, vuid: str | None = None) -> bool:
    """Report a fault, and return False."""
    context.error(inst, code, message, vuid)
    return False


INT: Final = OperandShape("int")
INT32: Final = OperandShape("int32")
FLOAT32: Final = OperandShape("float32")
BOOL: Final = OperandShape("bool")
