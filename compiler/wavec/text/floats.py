"""Floating-point literals, to and from their bits.

A hex float with the exponent above the largest spells an infinity or a NaN: `0x1p+128`, `0x1.8p+128`.
"""

from __future__ import annotations

import math
import re
from typing import Final, final

from wavec.text.tokens import TokenError, shown

_DECIMAL: Final = re.compile(r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_HEX: Final = re.compile(r"0[xX](?=\.?[0-9a-fA-F])([0-9a-fA-F]*+)\.?([0-9a-fA-F]*+)[pP]([-+]?[0-9]{1,18})")


@final
class FloatFormat:
    def __init__(self, name: str, exponent_bits: int, fraction_bits: int, digits: int, has_infinity: bool) -> None:
        self.name = name
        self.width = 1 + exponent_bits + fraction_bits
        self.fraction_bits = fraction_bits
        self.digits = digits  # Decimal digits that tell all values apart; 0 for formats that are shown in hex.
        self.bias = (1 << exponent_bits - 1) - 1
        self.sign_bit = 1 << self.width - 1
        self.top_exponent = ((1 << exponent_bits) - 1) << fraction_bits
        self.has_infinity = has_infinity
        self.largest = self.top_exponent - 1 if has_infinity else self.sign_bit - 2
        if self.width < 8:  # These have no NaN either.
            self.largest += 1


FLOAT32: Final = FloatFormat("float", 8, 23, 9, True)
FORMATS: Final = {
    (16, ""): FloatFormat("half", 5, 10, 0, True),
    (32, ""): FLOAT32,
    (64, ""): FloatFormat("double", 11, 52, 17, True),
    (16, "BFloat16KHR"): FloatFormat("bfloat16", 8, 7, 0, True),
    (8, "Float8E4M3EXT"): FloatFormat("fp8e4m3", 4, 3, 0, False),
    (8, "Float8E5M2EXT"): FloatFormat("fp8e5m2", 5, 2, 0, True),
    (6, "Float6E2M3EXT"): FloatFormat("fp6e2m3", 2, 3, 0, False),
    (6, "Float6E3M2EXT"): FloatFormat("fp6e3m2", 3, 2, 0, False),
    (4, "Float4E2M1EXT"): FloatFormat("fp4e2m1", 2, 1, 0, False),
}
"""By the width and the encoding of an OpTypeFloat."""


def parse_float(token: str, form: FloatFormat) -> int:
    sign = form.sign_bit if token.startswith("-") else 0
    text = token[1:] if token.startswith(("-", "+")) else token
    match = _HEX.fullmatch(text)
    if match is not None:
        whole, fraction, exponent = match.groups()
        bits = _truncate(int(whole + fraction, 16), int(exponent) - 4 * len(fraction), form)
        if bits >= form.sign_bit:
            bits = form.top_exponent if form.has_infinity else form.largest
        return sign | bits
    if _DECIMAL.fullmatch(text) is None:
        raise TokenError(f"expected a {form.name} such as 1.5 or 0x1.8p+0, found {shown(token)}")
    bits = _decimal_bits(text, form)
    if bits > form.largest:
        raise TokenError(f"{shown(token)} is too large for a {form.name}")
    return sign | bits


def _decimal_bits(text: str, form: FloatFormat) -> int:
    value = float(text)
    if math.isinf(value):
        return form.sign_bit
    if form.width == 64:
        return _truncate_value(value, form)
    bits = _truncate_value(value, FLOAT32)
    middle = (_magnitude(bits, FLOAT32) + _magnitude(bits + 1, FLOAT32)) / 2
    if value > middle or (value == middle and _tie_goes_up(text, middle, bits)):
        bits += 1
    # Narrow formats round toward zero from the float, so that a text gives the same bits as with spirv-as.
    return bits if form is FLOAT32 else _truncate_value(_magnitude(min(bits, FLOAT32.top_exponent), FLOAT32), form)


def _tie_goes_up(text: str, middle: float, below: int) -> bool:
    """Rounding to a double may have made the tie, so the digits decide."""
    from decimal import Decimal

    exact, tie = Decimal(text), Decimal.from_float(middle)
    return below & 1 == 1 if exact == tie else exact > tie


def _truncate_value(value: float, form: FloatFormat) -> int:
    numerator, denominator = value.as_integer_ratio()
    return _truncate(numerator, 1 - denominator.bit_length(), form)


def _truncate(significand: int, exponent: int, form: FloatFormat) -> int:
    """The bits of `significand * 2**exponent`, rounded toward zero. An overflow reaches the sign bit."""
    if significand == 0:
        return 0
    leading = max(exponent + significand.bit_length() - 1, 1 - form.bias)
    if leading > form.bias + 1:
        return form.sign_bit
    shift = exponent - leading + form.fraction_bits
    significand = significand << shift if shift >= 0 else significand >> -shift
    return ((leading + form.bias - 1) << form.fraction_bits) + significand  # The leading 1 carries into the exponent.


def _magnitude(bits: int, form: FloatFormat) -> float:
    field = max(bits >> form.fraction_bits, 1)
    if field > 2 * form.bias + 1:
        return math.ldexp(1.0, form.bias + 2)
    return math.ldexp(float(bits - ((field - 1) << form.fraction_bits)), field - form.bias - form.fraction_bits)


def format_float(bits: int, form: FloatFormat) -> str:
    sign = "-" if bits & form.sign_bit else ""
    bits &= form.sign_bit - 1
    field = bits >> form.fraction_bits
    if form.digits and (bits == 0 or (field > 0 and bits <= form.largest)):
        return sign + format(_magnitude(bits, form), f".{form.digits}g")
    if bits == 0:
        return sign + "0x0p+0"
    shift = max(form.fraction_bits + 1 - bits.bit_length(), 0)  # Subnormals are shown with a leading 1 too.
    fraction = (bits << shift) & ((1 << form.fraction_bits) - 1)
    nibbles = (form.fraction_bits + 3) // 4
    digits = format(fraction << 4 * nibbles - form.fraction_bits, f"0{nibbles}x").rstrip("0")
    return f"{sign}0x1{'.' if digits else ''}{digits}p{max(field, 1) - form.bias - shift:+d}"
