"""Component-wise arithmetic on arrays. It agrees with `ir.arithmetic` wherever that gives a result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from wavec.backend import program
from wavec.ir.arithmetic import GLSL
from wavec.simulator.state import Array
from wavec.spirv import op
from wavec.spirv.enums import Glsl

Function = Callable[..., Any]


@dataclass(frozen=True)
class Kernel:
    """`kinds` has a letter for each operand and then for the result, to whose type the function's result is cast."""

    kinds: str
    function: Function
    undefined: Function | None = None
    """Where the result is undefined."""
    fault: str = ""
    """The cause, if it is undefined behaviour to get there."""


def _bits(a: Array) -> int:
    return 8 * a.itemsize


def _rounded_once(function: Function) -> Function:
    return lambda *operands: function(*(operand.astype(np.float64) for operand in operands))


def _same(a: Array) -> Array:
    return a


def _is_zero_divisor(a: Array, b: Array) -> Any:
    return b == 0


def _signed_division_fails(a: Array, b: Array) -> Any:
    return (b == 0) | ((b == -1) & (a == -(1 << _bits(a) - 1)))


def _shift(function: Function, kinds: str) -> Kernel:
    return Kernel(kinds, lambda a, count: function(a, count.astype(a.dtype)), lambda a, count: count >= _bits(a))


def _ones(like: Array, count: Array) -> Any:
    """NumPy shifts all bits out when the count is the whole width."""
    return ~(~np.zeros((1, 1), like.dtype) << count.astype(like.dtype))


def _insert_field(base: Array, field: Array, offset: Array, count: Array) -> Any:
    shift = offset.astype(base.dtype)
    mask = _ones(base, count) << shift
    return base & ~mask | field << shift & mask


def _extract_field(base: Array, offset: Array, count: Array) -> Any:
    """Shifts the field to the top and back, so a signed base extends its sign."""
    spare = _bits(base) - count.astype(base.dtype)
    return base << spare - offset.astype(base.dtype) >> spare


def _field_overflows(base: Array, *rest: Array) -> Any:
    return rest[-2].astype(np.float64) + rest[-1] > _bits(base)


_REVERSED_BYTES: Final = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.uint8)


def _reverse_bits(a: Array) -> Array:
    return _REVERSED_BYTES[np.ascontiguousarray(a).view(np.uint8)].view(a.dtype).byteswap()


def highest_bit(a: Array) -> Any:
    """-1 for 0."""
    for power in range(_bits(a).bit_length() - 1):
        a = a | a >> (1 << power)
    return np.bitwise_count(a).astype(np.int32) - 1


def lowest_bit(a: Array) -> Any:
    return highest_bit(a & -a)


def _multiply_high(a: Array, b: Array) -> Any:
    if a.itemsize < 8:
        wide = np.dtype(f"{a.dtype.kind}8")
        return a.astype(wide) * b >> _bits(a)
    # By halves, of which the low ones are unsigned.
    a_low, a_high, b_low, b_high = a & 0xFFFFFFFF, a >> 32, b & 0xFFFFFFFF, b >> 32
    middle = a_high * b_low + (a_low * b_low >> 32 & 0xFFFFFFFF)
    return a_high * b_high + (middle >> 32) + (a_low * b_high + (middle & 0xFFFFFFFF) >> 32)


def _smaller(a: Array, b: Array) -> Array:
    return np.where(b < a, b, a)  # Unlike np.minimum, it says which of two zeros.


def _larger(a: Array, b: Array) -> Array:
    return np.where(b > a, b, a)


def _smaller_number(a: Array, b: Array) -> Array:
    return np.where((b < a) | np.isnan(a), b, a)


def _larger_number(a: Array, b: Array) -> Array:
    return np.where((b > a) | np.isnan(a), b, a)


def _has_nan(a: Array, b: Array) -> Any:
    return np.isnan(a) | np.isnan(b)


def _clamp(
    kinds: str, smaller: Function, larger: Function, undefined: Function = lambda a, low, high: low > high
) -> Kernel:
    return Kernel(kinds, lambda a, low, high: smaller(larger(a, low), high), undefined)


def _smooth_step(low: Array, high: Array, a: Array) -> Any:
    t = np.minimum(np.maximum((a - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def _quantize(a: Array) -> Any:
    half = a.astype(np.float16)
    return np.where(np.abs(half) < 2.0**-14, np.copysign(0, half), half)


def _scale(a: Array, exponent: Array) -> Any:
    return np.ldexp(a, np.maximum(exponent.astype(np.int64), -4096).astype(np.int32))


def _scale_overflows(a: Array, exponent: Array) -> Any:
    return (exponent > np.finfo(a.dtype).maxexp) | (np.isinf(_scale(a, exponent)) & np.isfinite(a))


def _is_not_finite(a: Array) -> Any:
    return ~np.isfinite(a)


def _to_integer(kinds: str, width: int) -> Kernel:
    low = -(2.0 ** (width - 1)) if kinds[-1] == "s" else 0.0

    def out_of_range(a: Array) -> Any:
        whole = np.trunc(a.astype(np.float64))
        return ~((whole >= low) & (whole < low + 2.0**width))

    return Kernel(kinds, np.trunc, out_of_range)


_DIVISION: Final = "an integer division by zero"
_SIGNED_DIVISION: Final = "an integer division by zero, or of the lowest number by -1"

_KERNELS: Final[dict[int, Kernel]] = {
    op.IAdd: Kernel("uuu", np.add),
    op.ISub: Kernel("uuu", np.subtract),
    op.IMul: Kernel("uuu", np.multiply),
    op.SNegate: Kernel("uu", np.negative),
    op.UDiv: Kernel("uuu", np.floor_divide, _is_zero_divisor, _DIVISION),
    op.UMod: Kernel("uuu", np.remainder, _is_zero_divisor, _DIVISION),
    op.SDiv: Kernel("sss", lambda a, b: (a - np.fmod(a, b)) // b, _signed_division_fails, _SIGNED_DIVISION),
    op.SRem: Kernel("sss", np.fmod, _signed_division_fails, _SIGNED_DIVISION),
    op.SMod: Kernel("sss", np.remainder, _signed_division_fails, _SIGNED_DIVISION),
    program.UNSIGNED_MULTIPLY_HIGH: Kernel("uuu", _multiply_high),
    program.SIGNED_MULTIPLY_HIGH: Kernel("sss", _multiply_high),
    op.Not: Kernel("uu", np.invert),
    op.BitwiseAnd: Kernel("uuu", np.bitwise_and),
    op.BitwiseOr: Kernel("uuu", np.bitwise_or),
    op.BitwiseXor: Kernel("uuu", np.bitwise_xor),
    op.ShiftLeftLogical: _shift(np.left_shift, "uuu"),
    op.ShiftRightLogical: _shift(np.right_shift, "uuu"),
    op.ShiftRightArithmetic: _shift(np.right_shift, "sus"),
    op.BitCount: Kernel("uu", np.bitwise_count),
    op.BitReverse: Kernel("uu", _reverse_bits),
    op.BitFieldInsert: Kernel("uuuuu", _insert_field, _field_overflows),
    op.BitFieldUExtract: Kernel("uuuu", _extract_field, _field_overflows),
    op.BitFieldSExtract: Kernel("suus", lambda a, at, n: _extract_field(a, at, n) * (n != 0), _field_overflows),
    op.IEqual: Kernel("uuu", np.equal),
    op.INotEqual: Kernel("uuu", np.not_equal),
    op.ULessThan: Kernel("uuu", np.less),
    op.ULessThanEqual: Kernel("uuu", np.less_equal),
    op.UGreaterThan: Kernel("uuu", np.greater),
    op.UGreaterThanEqual: Kernel("uuu", np.greater_equal),
    op.SLessThan: Kernel("ssu", np.less),
    op.SLessThanEqual: Kernel("ssu", np.less_equal),
    op.SGreaterThan: Kernel("ssu", np.greater),
    op.SGreaterThanEqual: Kernel("ssu", np.greater_equal),
    op.LogicalAnd: Kernel("uuu", np.bitwise_and),
    op.LogicalOr: Kernel("uuu", np.bitwise_or),
    op.LogicalNot: Kernel("uu", np.invert),
    op.LogicalEqual: Kernel("uuu", np.equal),
    op.LogicalNotEqual: Kernel("uuu", np.not_equal),
    op.Select: Kernel("uuuu", np.where),
    op.UConvert: Kernel("uu", _same),
    op.SConvert: Kernel("ss", _same),
    op.FConvert: Kernel("ff", _same),
    op.ConvertUToF: Kernel("uf", _same),
    op.ConvertSToF: Kernel("sf", _same),
    op.QuantizeToF16: Kernel("ff", _quantize),
    op.FAdd: Kernel("fff", np.add),
    op.FSub: Kernel("fff", np.subtract),
    op.FMul: Kernel("fff", np.multiply),
    op.FDiv: Kernel("fff", np.divide),
    op.FRem: Kernel("fff", np.fmod, _is_zero_divisor),
    op.FMod: Kernel("fff", np.remainder, _is_zero_divisor),
    op.FNegate: Kernel("ff", np.negative),
    program.MULTIPLY_ADD: Kernel("ffff", lambda a, b, c: a * b + c),
    program.FREXP_MANTISSA: Kernel("ff", lambda a: np.frexp(a)[0], _is_not_finite),
    program.FREXP_EXPONENT: Kernel("fs", lambda a: np.frexp(a)[1], _is_not_finite),
    op.FOrdEqual: Kernel("ffu", np.equal),
    op.FOrdNotEqual: Kernel("ffu", lambda a, b: (a < b) | (a > b)),
    op.FOrdLessThan: Kernel("ffu", np.less),
    op.FOrdLessThanEqual: Kernel("ffu", np.less_equal),
    op.FOrdGreaterThan: Kernel("ffu", np.greater),
    op.FOrdGreaterThanEqual: Kernel("ffu", np.greater_equal),
    op.FUnordEqual: Kernel("ffu", lambda a, b: ~((a < b) | (a > b))),
    op.FUnordNotEqual: Kernel("ffu", np.not_equal),
    op.FUnordLessThan: Kernel("ffu", lambda a, b: ~(a >= b)),
    op.FUnordLessThanEqual: Kernel("ffu", lambda a, b: ~(a > b)),
    op.FUnordGreaterThan: Kernel("ffu", lambda a, b: ~(a <= b)),
    op.FUnordGreaterThanEqual: Kernel("ffu", lambda a, b: ~(a < b)),
    op.IsNan: Kernel("fu", np.isnan),
    op.IsInf: Kernel("fu", np.isinf),
    GLSL + Glsl.SAbs: Kernel("ss", np.abs),
    GLSL + Glsl.SSign: Kernel("ss", np.sign),
    GLSL + Glsl.UMin: Kernel("uuu", np.minimum),
    GLSL + Glsl.UMax: Kernel("uuu", np.maximum),
    GLSL + Glsl.SMin: Kernel("sss", np.minimum),
    GLSL + Glsl.SMax: Kernel("sss", np.maximum),
    GLSL + Glsl.UClamp: _clamp("uuuu", np.minimum, np.maximum),
    GLSL + Glsl.SClamp: _clamp("ssss", np.minimum, np.maximum),
    GLSL + Glsl.FindILsb: Kernel("us", lowest_bit),
    GLSL + Glsl.FindUMsb: Kernel("us", highest_bit),
    GLSL + Glsl.FindSMsb: Kernel("ss", lambda a: highest_bit(np.where(a < 0, ~a, a))),
    GLSL + Glsl.FAbs: Kernel("ff", np.abs),
    GLSL + Glsl.FSign: Kernel("ff", np.sign, np.isnan),
    GLSL + Glsl.Round: Kernel("ff", np.rint),
    GLSL + Glsl.RoundEven: Kernel("ff", np.rint),
    GLSL + Glsl.Trunc: Kernel("ff", np.trunc),
    GLSL + Glsl.Floor: Kernel("ff", np.floor),
    GLSL + Glsl.Ceil: Kernel("ff", np.ceil),
    GLSL + Glsl.Fract: Kernel("ff", lambda a: a - np.floor(a)),
    GLSL + Glsl.FMin: Kernel("fff", _smaller, _has_nan),
    GLSL + Glsl.FMax: Kernel("fff", _larger, _has_nan),
    GLSL + Glsl.FClamp: _clamp("ffff", _smaller, _larger, lambda a, low, high: np.isnan(a) >= (low <= high)),
    GLSL + Glsl.NMin: Kernel("fff", _smaller_number),
    GLSL + Glsl.NMax: Kernel("fff", _larger_number),
    GLSL + Glsl.NClamp: _clamp("ffff", _smaller_number, _larger_number),
    GLSL + Glsl.FMix: Kernel("ffff", lambda a, b, t: a * (1 - t) + b * t),
    GLSL + Glsl.Step: Kernel("fff", lambda edge, a: (~(a < edge)).astype(a.dtype)),
    GLSL + Glsl.SmoothStep: Kernel("ffff", _smooth_step, lambda low, high, a: low >= high),
    GLSL + Glsl.Fma: Kernel("ffff", lambda a, b, c: a * b + c),
    GLSL + Glsl.Ldexp: Kernel("fsf", _scale, _scale_overflows),
    GLSL + Glsl.Radians: Kernel("ff", _rounded_once(np.radians)),
    GLSL + Glsl.Degrees: Kernel("ff", _rounded_once(np.degrees)),
    GLSL + Glsl.Sqrt: Kernel("ff", np.sqrt, lambda a: a < 0),
    GLSL + Glsl.InverseSqrt: Kernel("ff", _rounded_once(lambda a: 1 / np.sqrt(a)), lambda a: a <= 0),
    GLSL + Glsl.Sin: Kernel("ff", _rounded_once(np.sin)),
    GLSL + Glsl.Cos: Kernel("ff", _rounded_once(np.cos)),
    GLSL + Glsl.Tan: Kernel("ff", _rounded_once(np.tan)),
    GLSL + Glsl.Asin: Kernel("ff", _rounded_once(np.arcsin), lambda a: np.abs(a) > 1),
    GLSL + Glsl.Acos: Kernel("ff", _rounded_once(np.arccos), lambda a: np.abs(a) > 1),
    GLSL + Glsl.Atan: Kernel("ff", _rounded_once(np.arctan)),
    GLSL + Glsl.Atan2: Kernel("fff", _rounded_once(np.arctan2), lambda y, x: (y == 0) & (x == 0)),
    GLSL + Glsl.Sinh: Kernel("ff", _rounded_once(np.sinh)),
    GLSL + Glsl.Cosh: Kernel("ff", _rounded_once(np.cosh)),
    GLSL + Glsl.Tanh: Kernel("ff", _rounded_once(np.tanh)),
    GLSL + Glsl.Asinh: Kernel("ff", _rounded_once(np.arcsinh)),
    GLSL + Glsl.Acosh: Kernel("ff", _rounded_once(np.arccosh), lambda a: a < 1),
    GLSL + Glsl.Atanh: Kernel("ff", _rounded_once(np.arctanh), lambda a: np.abs(a) >= 1),
    GLSL + Glsl.Exp: Kernel("ff", _rounded_once(np.exp)),
    GLSL + Glsl.Exp2: Kernel("ff", _rounded_once(np.exp2)),
    GLSL + Glsl.Log: Kernel("ff", _rounded_once(np.log), lambda a: a <= 0),
    GLSL + Glsl.Log2: Kernel("ff", _rounded_once(np.log2), lambda a: a <= 0),
    GLSL + Glsl.Pow: Kernel("fff", _rounded_once(np.power), lambda a, b: (a < 0) | ((a == 0) & (b <= 0))),
}


def find_kernel(operation: int, result_width: int) -> Kernel:
    if operation in (op.ConvertFToU, op.ConvertFToS):
        return _to_integer("fu" if operation == op.ConvertFToU else "fs", result_width)
    return _KERNELS[operation]
