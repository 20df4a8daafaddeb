"""Numeric literals, whose spelling and size depend on a type declared earlier in the module."""

from __future__ import annotations

import re
from typing import Final, final

from wavec.spirv import op
from wavec.spirv.grammar import enumerant_name
from wavec.text.floats import FLOAT32, FORMATS, FloatFormat, format_float, parse_float
from wavec.text.tokens import TokenError, shown

_INTEGER: Final = re.compile(r"[-+]?(?:(0[xX][0-9a-fA-F]++)|(0[0-7]*+)|[1-9][0-9]*+)")
_MOST_DIGITS: Final = 100


@final
class NumberType:
    def __init__(self, width: int, signed: bool, float_format: FloatFormat | None) -> None:
        self.width = width
        self.signed = signed
        self.float_format = float_format
        self.word_count = (width + 31) // 32

    def parse(self, token: str) -> int:
        """The literal's words as one number, low word first."""
        if self.float_format is not None:
            return parse_float(token, self.float_format)
        match = _INTEGER.fullmatch(token)
        if match is None:
            raise TokenError(f"expected an integer, found {shown(token)}")
        base = 16 if match.group(1) else 8 if match.group(2) else 10
        limit: int = 1 << self.width
        value = int(token, base) if len(token) <= _MOST_DIGITS else limit
        if self.signed and base == 16 and limit >> 1 <= value < limit:
            value -= limit  # Hex gives the bits, sign included.
        lowest = -(limit >> 1) if self.signed else 0
        if not lowest <= value < lowest + limit:
            kind = "a signed" if self.signed else "an unsigned"
            raise TokenError(f"{shown(token)} does not fit in {kind} {self.width}-bit integer")
        return value + (1 << 32 * self.word_count) if value < 0 else value

    def text(self, words: list[int], start: int, end: int) -> str | None:
        """The literal that `parse` turns into exactly these words, if there is one."""
        if end - start != self.word_count:
            return None
        bits = words[start] if self.word_count == 1 else words[start] | words[start + 1] << 32
        if self.signed:
            if bits >> 32 * self.word_count - 1:
                bits -= 1 << 32 * self.word_count
            return str(bits) if bits >> self.width - 1 in (0, -1) else None
        if bits >> self.width:
            return None
        return str(bits) if self.float_format is None else format_float(bits, self.float_format)


UNSIGNED_WORD: Final = NumberType(32, False, None)
SIGNED_WORD: Final = NumberType(32, True, None)
FLOAT_WORD: Final = NumberType(32, False, FLOAT32)


@final
class NumberTypes:
    """The scalar types of a module, and the values that have them, as far as it has been read."""

    def __init__(self) -> None:
        self.types: dict[int, NumberType] = {}
        self.values: dict[int, NumberType] = {}

    def note(self, words: list[int], start: int, end: int, has_type: bool) -> None:
        """Learn from the instruction in `words[start:end]`, which has a result and may be malformed."""
        opcode = words[start] & 0xFFFF
        if end - start < 3:
            return
        if has_type:
            number_type = self.types.get(words[start + 1])
            if number_type is not None:
                self.values[words[start + 2]] = number_type
        elif opcode == op.TypeInt and end - start == 4 and 0 < words[start + 2] <= 64:
            self.types[words[start + 1]] = NumberType(words[start + 2], words[start + 3] != 0, None)
        elif opcode == op.TypeFloat:
            encoding = enumerant_name("FPEncoding", words[start + 3]) if end - start > 3 else ""
            float_format = FORMATS.get((words[start + 2], encoding))
            if float_format is not None:
                self.types[words[start + 1]] = NumberType(float_format.width, False, float_format)

    def of_literals(self, opcode: int, first_operand: int) -> NumberType | None:
        """The type of the literals of a constant or a switch."""
        if opcode != op.Switch:
            return self.types.get(first_operand)
        selector = self.values.get(first_operand)
        return selector if selector is not None and selector.float_format is None else None
