"""Arithmetic on one lane's floats. Each step is done in double precision and then rounded, and `Fma` is not fused."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.formats import decode, encode, rounded, two_to
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import (
    acos,
    acosh,
    as_signed,
    as_unsigned,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    ceil,
    copysign,
    cos,
    cosh,
    divided,
    double_bits,
    exp,
    exp2,
    f64,
    fabs,
    floor,
    fmod,
    i64,
    isfinite,
    isinf,
    isnan,
    ldexp,
    log,
    log2,
    power,
    rint,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
    trunc,
    u64,
)
from wavec.spirv import op
from wavec.spirv.enums import Glsl

_PI: Final = 3.141592653589793


def floats_compare(operation: i64, a: f64, b: f64) -> bool:
    if operation == op.IsNan:
        return isnan(a)
    if operation == op.IsInf:
        return isinf(a) != 0
    if isnan(a) or isnan(b):
        return (operation - op.FOrdEqual) & 1 == 1  # Each unordered comparison follows its ordered twin.
    if operation <= op.FUnordEqual:
        return a == b
    if operation <= op.FUnordNotEqual:
        return a != b
    if operation <= op.FUnordLessThan:
        return a < b
    if operation <= op.FUnordGreaterThan:
        return a > b
    return a <= b if operation <= op.FUnordLessThanEqual else a >= b


def float_result(m: Machine, operation: i64, form: i64, a: f64, b: f64, c: f64) -> f64:
    """The caller rounds it."""
    if operation == op.FMul:
        return a * b
    if operation == op.FAdd:
        return a + b
    if operation in (isa.MULTIPLY_ADD, isa.GLSL + Glsl.Fma):
        return rounded(a * b, form) + c
    if operation == op.FSub:
        return a - b
    if operation == op.FDiv:
        return divided(a, b)
    if operation == op.FNegate:
        return -a
    if operation in (op.FRem, op.FMod):
        m.is_undefined = b == 0.0
        rest = fmod(a, b)
        if operation == op.FRem:
            return rest
        return copysign(0.0, b) if rest == 0.0 else rest + b if (rest < 0.0) != (b < 0.0) else rest
    if operation == op.QuantizeToF16:
        half = rounded(a, 16)
        return copysign(0.0, half) if fabs(half) < two_to(-14) else half
    if operation == isa.FREXP_MANTISSA:
        m.is_undefined = not isfinite(a)
        return ldexp(a, -_frexp_exponent(a))
    if isa.GLSL + Glsl.Radians <= operation <= isa.GLSL + Glsl.InverseSqrt:
        return _transcendental(m, operation - isa.GLSL, a, b)
    return _common_function(m, operation - isa.GLSL, form, a, b, c)


def smaller(a: f64, b: f64) -> f64:
    """It prefers a number to a NaN, and the first of two zeros."""
    return b if b < a or isnan(a) else a


def larger(a: f64, b: f64) -> f64:
    return b if b > a or isnan(a) else a


def _common_function(m: Machine, glsl: i64, form: i64, a: f64, b: f64, c: f64) -> f64:
    if glsl == Glsl.FAbs:
        return fabs(a)
    if glsl in (Glsl.FMin, Glsl.FMax):
        m.is_undefined = isnan(a) or isnan(b)
    if glsl in (Glsl.FMin, Glsl.NMin):
        return smaller(a, b)
    if glsl in (Glsl.FMax, Glsl.NMax):
        return larger(a, b)
    if glsl in (Glsl.FClamp, Glsl.NClamp):
        m.is_undefined = b > c if glsl == Glsl.NClamp else isnan(a) or not b <= c
        return smaller(larger(a, b), c)
    if glsl == Glsl.FMix:
        return rounded(a * rounded(1.0 - c, form), form) + rounded(b * c, form)
    if glsl == Glsl.Floor:
        return floor(a)
    if glsl == Glsl.Fract:
        return a - floor(a)
    if glsl == Glsl.Ceil:
        return ceil(a)
    if glsl == Glsl.Trunc:
        return trunc(a)
    if glsl in (Glsl.Round, Glsl.RoundEven):
        return rint(a)
    if glsl == Glsl.FSign:
        m.is_undefined = isnan(a)
        return 1.0 if a > 0.0 else -1.0 if a < 0.0 else 0.0
    if glsl == Glsl.Step:
        return 0.0 if b < a else 1.0
    m.is_undefined = a >= b  # SmoothStep.
    t = rounded(divided(rounded(c - a, form), rounded(b - a, form)), form)
    t = 0.0 if t < 0.0 else 1.0 if t > 1.0 else t
    return rounded(t * t, form) * rounded(3.0 - 2.0 * t, form)


def _transcendental(m: Machine, glsl: i64, a: f64, b: f64) -> f64:
    m.work += 12
    if glsl == Glsl.Sqrt:
        m.is_undefined = a < 0.0
        return sqrt(a)
    if glsl in (Glsl.InverseSqrt, Glsl.Log, Glsl.Log2):
        m.is_undefined = a <= 0.0
        return log(a) if glsl == Glsl.Log else log2(a) if glsl == Glsl.Log2 else divided(1.0, sqrt(a))
    if glsl == Glsl.Pow:
        m.is_undefined = a < 0.0 or (a == 0.0 and b <= 0.0)
        return power(a, b)
    if glsl in (Glsl.Exp, Glsl.Exp2):
        return exp(a) if glsl == Glsl.Exp else exp2(a)
    if glsl in (Glsl.Sin, Glsl.Cos, Glsl.Tan):
        return sin(a) if glsl == Glsl.Sin else cos(a) if glsl == Glsl.Cos else tan(a)
    if glsl in (Glsl.Asin, Glsl.Acos):
        m.is_undefined = fabs(a) > 1.0
        return asin(a) if glsl == Glsl.Asin else acos(a)
    if glsl in (Glsl.Sinh, Glsl.Cosh, Glsl.Tanh):
        return sinh(a) if glsl == Glsl.Sinh else cosh(a) if glsl == Glsl.Cosh else tanh(a)
    if glsl in (Glsl.Radians, Glsl.Degrees):
        return a * (_PI / 180.0) if glsl == Glsl.Radians else a * (180.0 / _PI)
    if glsl == Glsl.Atan2:
        m.is_undefined = a == 0.0 and b == 0.0
        return atan2(a, b)
    if glsl == Glsl.Acosh:
        m.is_undefined = a < 1.0
        return acosh(a)
    if glsl == Glsl.Atanh:
        m.is_undefined = fabs(a) >= 1.0
        return atanh(a)
    return atan(a) if glsl == Glsl.Atan else asinh(a)


def _frexp_exponent(a: f64) -> i64:
    if a == 0.0 or not isfinite(a):
        return 0
    boost = 64 if fabs(a) < 1.0 else 0  # Makes a denormal normal.
    return i64(double_bits(a * two_to(boost)) >> 52 & 0x7FF) - 1022 - boost


def converted(m: Machine, operation: i64, source: i64, dest: i64, a: u64, b: u64) -> u64:
    """An operation that has a float on one side only, or floats of two formats."""
    if operation == op.ConvertUToF:
        return encode(f64(a), dest)
    if operation == op.ConvertSToF:
        return encode(f64(as_signed(a, source & isa.WIDTH)), dest)
    value = decode(a, source)
    width = dest & isa.WIDTH
    if operation == op.FConvert:
        return encode(value, dest)
    if operation == op.ConvertFToU:
        m.is_undefined = not 0.0 <= trunc(value) < two_to(width)
        return 0 if m.is_undefined else u64(fabs(value))
    if operation == op.ConvertFToS:
        m.is_undefined = not -two_to(width - 1) <= trunc(value) < two_to(width - 1)
        return 0 if m.is_undefined else as_unsigned(i64(value))
    if operation == isa.FREXP_EXPONENT:
        m.is_undefined = not isfinite(value)
        return as_unsigned(_frexp_exponent(value))
    if operation == isa.GLSL + Glsl.Ldexp:
        exponent = as_signed(b, 32)
        scaled = rounded(ldexp(value, max(min(exponent, 4096), -4096)), dest)
        highest = 16 if width == 16 else 128 if width == 32 else 1024
        m.is_undefined = exponent > highest or (isinf(scaled) != 0 and isfinite(value))
        return encode(scaled, dest)
    return 1 if floats_compare(operation, value, decode(b, source)) else 0
