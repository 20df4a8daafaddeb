"""Friendly names for ids: `%main`, `%gl_Position`, `%v4float`, `%uint_1`, `%_ptr_Function_float`."""

from __future__ import annotations

import re
from typing import Final, final

from wavec.spirv import op
from wavec.spirv.grammar import KINDS, enumerant_name
from wavec.spirv.words import decode_string
from wavec.text.literals import NumberTypes

# A name is repeated at each use and inside the names of other types, so without a limit the text could be quadratic.
_LONGEST: Final = 256
_NOT_IN_NAMES: Final = re.compile(r"[^A-Za-z0-9_]")
_BUILT_IN: Final = KINDS["Decoration"].by_name["BuiltIn"].value
_INTEGER_NAMES: Final = {8: "char", 16: "short", 32: "int", 64: "long"}
_FIXED_NAMES: Final = {op.TypeVoid: "void", op.TypeBool: "bool", op.ConstantTrue: "true", op.ConstantFalse: "false"}


@final
class Names:
    """An id that has no name goes by its number, which no name can equal."""

    def __init__(self, words: list[int], numbers: NumberTypes) -> None:
        self._words = words
        self._numbers = numbers
        self._names: dict[int, str] = {}
        self._next_suffix: dict[str, int] = {}  # Its keys are the names in use.

    def of(self, number: int) -> str:
        return self._names.get(number) or str(number)

    def note(self, start: int, end: int) -> None:
        """Learn from the instruction in `words[start:end]`, which may be malformed. An id keeps its first name."""
        words = self._words
        opcode = words[start] & 0xFFFF
        count = end - start
        if opcode == op.Name and count > 2:
            self._give(words[start + 1], decode_string(words[start + 2 : min(end, start + _LONGEST)]) or "_")
        elif opcode == op.Decorate and count == 4 and words[start + 2] == _BUILT_IN:
            self._give(words[start + 1], _built_in_name(words[start + 3]))
        elif (opcode == op.ConstantTrue or opcode == op.ConstantFalse) and count == 3:
            self._give(words[start + 2], _FIXED_NAMES[opcode])
        elif opcode == op.Constant and count > 3:
            number_type = self._numbers.types.get(words[start + 1])
            value = None if number_type is None else number_type.text(words, start + 3, end)
            if value is not None:
                self._give(words[start + 2], f"{self.of(words[start + 1])}_{value.replace('-', 'n')}")
        elif count > 1 and (op.TypeVoid <= opcode <= op.TypePointer or opcode == op.TypeUntypedPointerKHR):
            self._give(words[start + 1], self._type_name(opcode, start, count))

    def _type_name(self, opcode: int, start: int, count: int) -> str:
        result = self._words[start + 1]
        first = self._words[start + 2] if count > 2 else 0
        second = self._words[start + 3] if count > 3 else 0
        if opcode == op.TypeInt:
            if first in _INTEGER_NAMES:
                return ("" if second else "u") + _INTEGER_NAMES[first]
            return f"{'i' if second else 'u'}{first}"
        if opcode == op.TypeFloat:
            known = self._numbers.types.get(result)
            return f"fp{first}" if known is None or known.float_format is None else known.float_format.name
        if opcode == op.TypeVector:
            return f"v{second}{self.of(first)}"
        if opcode == op.TypeMatrix:
            return f"mat{second}{self.of(first)}"
        if opcode == op.TypeArray:
            return f"_arr_{self.of(first)}_{self.of(second)}"
        if opcode == op.TypeRuntimeArray:
            return f"_runtimearr_{self.of(first)}"
        if opcode == op.TypeStruct:
            return f"_struct_{result}"
        if opcode == op.TypePointer:
            return f"_ptr_{enumerant_name('StorageClass', first)}_{self.of(second)}"
        if opcode == op.TypeUntypedPointerKHR:
            return f"_ptr_{enumerant_name('StorageClass', first)}"
        return _FIXED_NAMES.get(opcode, "")

    def _give(self, number: int, wanted: str) -> None:
        if not wanted or number in self._names:
            return
        base = _NOT_IN_NAMES.sub("_", wanted[:_LONGEST])
        if base.isdigit():
            base = "_" + base
        name = base
        while name in self._next_suffix:
            name = f"{base}_{self._next_suffix[base]}"
            self._next_suffix[base] += 1
        self._next_suffix[name] = 0
        self._names[number] = name


def _built_in_name(value: int) -> str:
    """As GLSL spells it."""
    name = enumerant_name("BuiltIn", value).replace("Workgroup", "WorkGroup")
    return "gl_" + (name[:-2] + "ID" if name.endswith("Id") else name)
