"""Scalar arithmetic on the bits of the operands, for the passes, the analyses and the back end's constants.

The simulator has its own, in `simulator/engine`, so that it is an independent judge. Tests compare the two.

Booleans are 1 bit wide. `NO_RESULT` stands for anything that SPIR-V leaves undefined or that devices may disagree on,
such as division by zero, denormals and the payload of a NaN.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable
from typing import Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import instruction_number, instruction_set
from wavec.spirv import op
from wavec.spirv.enums import Glsl

NO_RESULT: Final = -1
GLSL: Final = 1 << 16
"""Added to the number of a GLSL.std.450 instruction, this gives an operation that no opcode equals."""

_FLOAT_FORMATS: Final = {16: "<e", 32: "<f", 64: "<d"}
_SMALLEST_NORMAL: Final = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}


def operation_of(module: Module, inst: Inst) -> int:
    """The instruction's operation as `evaluate` numbers them."""
    return (
        GLSL + instruction_number(inst) if inst.op == op.ExtInst and instruction_set(inst) is module.glsl else inst.op
    )


def to_signed(bits: int, width: int) -> int:
    return bits - (1 << width) if bits >> (width - 1) else bits


def to_float(bits: int, width: int) -> float:
    value: float = struct.unpack(_FLOAT_FORMATS[width], bits.to_bytes(width // 8, "little"))[0]
    return value


def from_float(value: float, width: int) -> int:
    """Rounds to nearest even. Raises `OverflowError` past the largest finite number."""
    return int.from_bytes(struct.pack(_FLOAT_FORMATS[width], value), "little")


def _truncated_quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _clamp(value: float, low: float, high: float) -> float:
    if low > high:
        raise ValueError("the bounds are crossed")
    return min(max(value, low), high)


def _clamp_integer(value: int, low: int, high: int) -> int:
    if low > high:
        raise ValueError("the bounds are crossed")
    return min(max(value, low), high)


def _power(base: float, exponent: float) -> float:
    if base < 0 or (base == 0 and exponent <= 0):
        raise ValueError("outside the domain")
    return math.pow(base, exponent)


_UNSIGNED: Final[dict[int, Callable[..., int]]] = {
    op.IAdd: operator.add,
    op.ISub: operator.sub,
    op.IMul: operator.mul,
    op.UDiv: operator.floordiv,
    op.UMod: operator.mod,
    op.SNegate: operator.neg,
    op.Not: operator.invert,
    op.BitwiseAnd: operator.and_,
    op.BitwiseOr: operator.or_,
    op.BitwiseXor: operator.xor,
    op.BitCount: int.bit_count,
    op.ShiftLeftLogical: operator.lshift,
    op.ShiftRightLogical: operator.rshift,
    op.UConvert: operator.pos,
    op.Bitcast: operator.pos,
    op.IEqual: operator.eq,
    op.INotEqual: operator.ne,
    op.ULessThan: operator.lt,
    op.ULessThanEqual: operator.le,
    op.UGreaterThan: operator.gt,
    op.UGreaterThanEqual: operator.ge,
    op.LogicalAnd: operator.and_,
    op.LogicalOr: operator.or_,
    op.LogicalNot: operator.invert,
    op.LogicalEqual: operator.eq,
    op.LogicalNotEqual: operator.ne,
    GLSL + Glsl.UMin: min,
    GLSL + Glsl.UMax: max,
    GLSL + Glsl.UClamp: _clamp_integer,
    GLSL + Glsl.FindILsb: lambda a: (a & -a).bit_length() - 1,
    GLSL + Glsl.FindUMsb: lambda a: a.bit_length() - 1,
}
_SIGNED: Final[dict[int, Callable[..., int]]] = {
    op.SDiv: _truncated_quotient,
    op.SRem: operator.mod,
    op.SMod: operator.mod,
    op.SConvert: operator.pos,
    op.ShiftRightArithmetic: operator.rshift,
    op.SLessThan: operator.lt,
    op.SLessThanEqual: operator.le,
    op.SGreaterThan: operator.gt,
    op.SGreaterThanEqual: operator.ge,
    GLSL + Glsl.SAbs: abs,
    GLSL + Glsl.SSign: lambda a: (a > 0) - (a < 0),
    GLSL + Glsl.SMin: min,
    GLSL + Glsl.SMax: max,
    GLSL + Glsl.SClamp: _clamp_integer,
    GLSL + Glsl.FindSMsb: lambda a: (~a if a < 0 else a).bit_length() - 1,
}
_FLOAT: Final[dict[int, Callable[..., float]]] = {
    op.FAdd: operator.add,
    op.FSub: operator.sub,
    op.FMul: operator.mul,
    op.FDiv: operator.truediv,
    op.FNegate: operator.neg,
    op.FConvert: operator.pos,
    GLSL + Glsl.FAbs: abs,
    GLSL + Glsl.Floor: lambda a: math.copysign(math.floor(a), a),
    GLSL + Glsl.Ceil: lambda a: math.copysign(math.ceil(a), a),
    GLSL + Glsl.Trunc: lambda a: math.copysign(math.trunc(a), a),
    GLSL + Glsl.RoundEven: lambda a: math.copysign(round(a), a),
    GLSL + Glsl.Fract: lambda a: abs(a - math.floor(a)),
    GLSL + Glsl.FMin: min,
    GLSL + Glsl.FMax: max,
    GLSL + Glsl.FClamp: _clamp,
    GLSL + Glsl.Step: lambda edge, a: float(a >= edge),
    GLSL + Glsl.Radians: math.radians,
    GLSL + Glsl.Degrees: math.degrees,
    GLSL + Glsl.Sqrt: math.sqrt,
    GLSL + Glsl.InverseSqrt: lambda a: 1 / math.sqrt(a),
    GLSL + Glsl.Sin: math.sin,
    GLSL + Glsl.Cos: math.cos,
    GLSL + Glsl.Tan: math.tan,
    GLSL + Glsl.Asin: math.asin,
    GLSL + Glsl.Acos: math.acos,
    GLSL + Glsl.Atan: math.atan,
    GLSL + Glsl.Exp: math.exp,
    GLSL + Glsl.Exp2: math.exp2,
    GLSL + Glsl.Log: math.log,
    GLSL + Glsl.Log2: math.log2,
    GLSL + Glsl.Pow: _power,
}
# Python's comparisons are ordered, apart from `!=`.
_FLOAT_TESTS: Final[dict[int, Callable[..., bool]]] = {
    op.FOrdEqual: operator.eq,
    op.FOrdNotEqual: lambda a, b: a < b or a > b,
    op.FOrdLessThan: operator.lt,
    op.FOrdLessThanEqual: operator.le,
    op.FOrdGreaterThan: operator.gt,
    op.FOrdGreaterThanEqual: operator.ge,
    op.FUnordEqual: lambda a, b: not (a < b or a > b),
    op.FUnordNotEqual: operator.ne,
    op.FUnordLessThan: lambda a, b: not a >= b,
    op.FUnordLessThanEqual: lambda a, b: not a > b,
    op.FUnordGreaterThan: lambda a, b: not a <= b,
    op.FUnordGreaterThanEqual: lambda a, b: not a < b,
    op.IsNan: math.isnan,
    op.IsInf: math.isinf,
}
_SHIFTS: Final = (op.ShiftLeftLogical, op.ShiftRightLogical, op.ShiftRightArithmetic)
_CONVERSIONS: Final = (op.ConvertFToU, op.ConvertFToS, op.ConvertUToF, op.ConvertSToF)

OPERATIONS: Final = frozenset([*_UNSIGNED, *_SIGNED, *_FLOAT, *_FLOAT_TESTS, *_CONVERSIONS])


def evaluate(operation: int, operands: list[int], width: int, result_width: int) -> int:
    """The result's bits. `width` is that of the first operand."""
    try:
        if operation in _UNSIGNED or operation in _SIGNED:
            return _evaluate_integer(operation, operands, width) & ((1 << result_width) - 1)
        if operation == op.ConvertUToF or operation == op.ConvertSToF:
            value = operands[0] if operation == op.ConvertUToF else to_signed(operands[0], width)
            return _rounded(float(value), result_width) if abs(value) <= 1 << 53 else NO_RESULT
        return _evaluate_float(operation, [to_float(bits, width) for bits in operands], width, result_width)
    except (ArithmeticError, ValueError):
        return NO_RESULT


def _evaluate_integer(operation: int, operands: list[int], width: int) -> int:
    if operation in _SHIFTS and operands[1] >= width:
        raise ValueError("shifted by the whole width")
    if operation in _UNSIGNED:
        return int(_UNSIGNED[operation](*operands))
    signed = [to_signed(bits, width) for bits in operands]
    if operation == op.SDiv and signed[0] == -(1 << (width - 1)) and signed[1] == -1:
        raise OverflowError("the quotient does not fit")
    if (operation == op.SRem or operation == op.SMod) and min(signed) < 0:
        raise ValueError("Vulkan leaves the remainder of a negative number open")
    return int(_SIGNED[operation](*signed))


def _evaluate_float(operation: int, values: list[float], width: int, result_width: int) -> int:
    if any(_is_denormal(value, width) for value in values):
        return NO_RESULT
    if operation in _FLOAT_TESTS:
        return int(_FLOAT_TESTS[operation](*values))
    if not all(math.isfinite(value) for value in values):
        return NO_RESULT
    if operation in _FLOAT:
        return _rounded(float(_FLOAT[operation](*values)), result_width)
    whole = math.trunc(values[0])
    lowest = 0 if operation == op.ConvertFToU else -(1 << (result_width - 1))
    return whole & ((1 << result_width) - 1) if 0 <= whole - lowest < 1 << result_width else NO_RESULT


def _is_denormal(value: float, width: int) -> bool:
    return 0 < abs(value) < _SMALLEST_NORMAL[width]


def _rounded(value: float, width: int) -> int:
    return from_float(value, width) if math.isfinite(value) and not _is_denormal(value, width) else NO_RESULT
