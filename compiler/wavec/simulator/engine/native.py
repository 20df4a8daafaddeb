"""The engine's types, and the few operations that C and Python spell differently. `native.pxi` has the C side."""

import math
import struct
from collections.abc import Callable
from mmap import mmap
from typing import TypeAlias

i64 = int
u64 = int
f64 = float
U8s: TypeAlias = memoryview
U16s: TypeAlias = memoryview
U32s: TypeAlias = memoryview
U64s: TypeAlias = memoryview
I64s: TypeAlias = memoryview
F64s: TypeAlias = "memoryview[float]"

Storage: TypeAlias = bytes | bytearray | mmap

_SINGLE, _WORD, _DOUBLE, _LONG = (struct.Struct(code) for code in "fIdQ")


def u8s(storage: Storage) -> U8s:
    """A view. In C it does not keep its storage alive."""
    return memoryview(storage)


def u16s(storage: Storage) -> U16s:
    return memoryview(storage).cast("H")


def u32s(storage: Storage) -> U32s:
    return memoryview(storage).cast("I")


def u64s(storage: Storage) -> U64s:
    return memoryview(storage).cast("Q")


def i64s(storage: Storage) -> I64s:
    return memoryview(storage).cast("q")


def f64s(storage: Storage) -> F64s:
    return memoryview(storage).cast("d")


def u32s_from(view: U32s, start: i64) -> U32s:
    return view[start:]


def u64s_from(view: U64s, start: i64) -> U64s:
    return view[start:]


def i64s_from(view: I64s, start: i64) -> I64s:
    return view[start:]


def copy_u8s(dest: U8s, at: i64, source: U8s, start: i64, count: i64) -> None:
    dest[at : at + count] = source[start : start + count]


def copy_u64s(dest: U64s, at: i64, source: U64s, start: i64, count: i64) -> None:
    dest[at : at + count] = source[start : start + count]


def fill_u8s(dest: U8s, at: i64, count: i64, value: i64) -> None:
    dest[at : at + count] = bytes([value]) * count


def fill_u64s(dest: U64s, at: i64, count: i64, value: u64) -> None:
    dest[at : at + count] = u64s(_LONG.pack(value) * count)


def as_signed(bits: u64, width: i64) -> i64:
    return bits - (1 << width) if bits >> (width - 1) & 1 else bits


def as_unsigned(value: i64) -> u64:
    return value & 0xFFFFFFFFFFFFFFFF


def count_ones(bits: u64) -> i64:
    return bits.bit_count()


def bit_length(bits: u64) -> i64:
    return bits.bit_length()


def single_of(bits: u64) -> f64:
    value: float = _SINGLE.unpack(_WORD.pack(bits & 0xFFFFFFFF))[0]
    return value


def single_bits(value: f64) -> u64:
    """Rounds to the nearest."""
    if abs(value) >= 2.0**128 - 2.0**103:
        value *= math.inf
    bits: int = _WORD.unpack(_SINGLE.pack(value))[0]
    return bits


def double_of(bits: u64) -> f64:
    value: float = _DOUBLE.unpack(_LONG.pack(bits))[0]
    return value


def double_bits(value: f64) -> u64:
    bits: int = _LONG.unpack(_DOUBLE.pack(value))[0]
    return bits


def divided(a: f64, b: f64) -> f64:
    return a / b if b else a * math.copysign(math.inf, b)


def _whole(rounding: Callable[[float], int]) -> Callable[[f64], f64]:
    return lambda a: math.copysign(rounding(a), a) if math.isfinite(a) else a


def _total(function: Callable[..., float], overflow: Callable[..., float] = lambda *_: math.inf) -> Callable[..., f64]:
    """C gives a NaN or an infinity where Python raises."""

    def total(*operands: float) -> f64:
        try:
            return function(*operands)
        except ValueError:
            return math.nan
        except OverflowError:
            return overflow(*operands)

    return total


floor, ceil, trunc, rint = _whole(math.floor), _whole(math.ceil), _whole(math.trunc), _whole(round)
sin, cos, tan, asin, acos = _total(math.sin), _total(math.cos), _total(math.tan), _total(math.asin), _total(math.acos)
sinh, cosh = _total(math.sinh, lambda a: a * math.inf), _total(math.cosh)
acosh, atanh, sqrt = _total(math.acosh), _total(math.atanh), _total(math.sqrt)
exp, exp2, log, log2 = _total(math.exp), _total(math.exp2), _total(math.log), _total(math.log2)
power, fmod, ldexp = _total(math.pow), _total(math.fmod), _total(math.ldexp, lambda a, _: a * math.inf)
atan, atan2, tanh, asinh = math.atan, math.atan2, math.tanh, math.asinh
fabs, copysign, isnan, isinf, isfinite = math.fabs, math.copysign, math.isnan, math.isinf, math.isfinite
