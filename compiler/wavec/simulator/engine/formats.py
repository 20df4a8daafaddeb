"""Floats of every format, to and from their bits. All rounding is to the nearest, and ties go to the even one."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.native import (
    as_signed,
    as_unsigned,
    double_bits,
    double_of,
    f64,
    fabs,
    i64,
    isnan,
    rint,
    single_bits,
    single_of,
    u64,
)

INFINITY_BITS: Final = 0x7FF0000000000000
NAN_BITS: Final = 0x7FF8000000000000
_ROUNDER: Final = 2.0**52


def two_to(exponent: i64) -> f64:
    return double_of(u64(exponent + 1023) << 52)


def decode(bits: u64, number_type: i64) -> f64:
    form = number_type & isa.FORMAT
    if form == 32:
        return single_of(bits)
    if form == 16:
        return half_of(bits)
    return double_of(bits) if form == 64 else _decode_rare(bits, form)


def encode(value: f64, number_type: i64) -> u64:
    form = number_type & isa.FORMAT
    if form == 32:
        return single_bits(value)
    if form == 16:
        return half_bits(value)
    return double_bits(value) if form == 64 else _encode_rare(value, form)


def half_of(bits: u64) -> f64:
    magnitude = bits & 0x7FFF
    if 0x400 <= magnitude < 0x7C00:
        return double_of(magnitude + (1008 << 10) << 42 | (bits & 0x8000) << 48)
    return _decode_small(bits, 5, 10, 0x7C00, 0x7C01)


def half_bits(value: f64) -> u64:
    bits = double_bits(value)
    magnitude = bits & 0x7FFFFFFFFFFFFFFF
    if 1009 << 52 <= magnitude < 1038 << 52:
        return (magnitude + (1 << 41) - 1 + (magnitude >> 42 & 1) >> 42) - (1008 << 10) | bits >> 48 & 0x8000
    return _encode_small(value, 5, 10, 0x7C00, 0x7E00)


def rounded(value: f64, number_type: i64) -> f64:
    return decode(encode(value, number_type), number_type)


def _decode_rare(bits: u64, form: i64) -> f64:
    if form == isa.BFLOAT16:
        return single_of(bits << 16)
    if form == isa.E4M3:
        return _decode_small(bits, 4, 3, 0x7F, 0x7F)
    if form == isa.E5M2:
        return _decode_small(bits, 5, 2, 0x7C, 0x7D)
    if form == isa.E8M0:
        return double_of(NAN_BITS) if bits & 0xFF == 0xFF else two_to(i64(bits & 0xFF) - 127)
    if form == isa.MXINT8:
        return f64(as_signed(bits & 0xFF, 8)) / 64.0
    exponent_bits = 3 if form == isa.E3M2 else 2
    return _decode_small(bits, exponent_bits, (form & isa.WIDTH) - 1 - exponent_bits, 0xFF, 0xFF)


def _encode_rare(value: f64, form: i64) -> u64:
    """The formats that have neither an infinity nor a NaN saturate."""
    if form == isa.BFLOAT16:
        return _encode_small(value, 8, 7, 0x7F80, 0x7FC0)
    if form == isa.E4M3:
        return _encode_small(value, 4, 3, 0x7F, 0x7F)
    if form == isa.E5M2:
        return _encode_small(value, 5, 2, 0x7C, 0x7E)
    if form == isa.E8M0:
        return u64(min(max(i64(double_bits(value * 1.3333333333333333) >> 52 & 0x7FF) - 896, 0), 255))
    if form == isa.MXINT8:
        return 0 if isnan(value) else as_unsigned(i64(min(max(rint(value * 64.0), -128.0), 127.0))) & 0xFF
    exponent_bits = 3 if form == isa.E3M2 else 2
    magnitude_bits = (form & isa.WIDTH) - 1
    return _encode_small(value, exponent_bits, magnitude_bits - exponent_bits, (1 << magnitude_bits) - 1, 0)


def _decode_small(bits: u64, exponent_bits: i64, fraction_bits: i64, first_special: i64, first_nan: i64) -> f64:
    magnitude = i64(bits & (1 << exponent_bits + fraction_bits) - 1)
    bias = (1 << exponent_bits - 1) - 1
    if magnitude >= first_special:
        wide = u64(NAN_BITS if magnitude >= first_nan else INFINITY_BITS)
    elif magnitude >> fraction_bits:
        wide = u64(magnitude + (1023 - bias << fraction_bits)) << 52 - fraction_bits
    else:
        wide = double_bits(f64(magnitude) * two_to(1 - bias - fraction_bits))
    return double_of(wide | (bits >> exponent_bits + fraction_bits & 1) << 63)


def _encode_small(value: f64, exponent_bits: i64, fraction_bits: i64, overflow: i64, nan: i64) -> u64:
    bits = double_bits(value)
    bias = (1 << exponent_bits - 1) - 1
    exponent = max(i64(bits >> 52 & 0x7FF) - 1023, 1 - bias)
    if exponent > bias + 1:
        magnitude = nan if isnan(value) else overflow
    else:
        whole = i64(fabs(value) * two_to(fraction_bits - exponent) + _ROUNDER - _ROUNDER)
        magnitude = min(whole + (exponent + bias - 1 << fraction_bits), overflow)
    return u64(magnitude) | bits >> 63 << exponent_bits + fraction_bits
