"""Turns a binary into assembly text. It works on the words, not the IR, so it shows invalid modules too."""

from __future__ import annotations

from typing import Final, final

from wavec.errors import InvalidModuleError, NewerModuleError
from wavec.spirv import grammar, op
from wavec.spirv.grammar import CORE, KINDS, Kind
from wavec.spirv.scanner import Scanner
from wavec.spirv.words import HEADER_WORDS, module_words, to_bytes
from wavec.text.header import header_lines
from wavec.text.literals import FLOAT_WORD, UNSIGNED_WORD, NumberType, NumberTypes
from wavec.text.names import Names
from wavec.text.tokens import quote

_OPCODE_COLUMN: Final = 15
_LONGEST_IN_DIAGNOSTIC: Final = 200
_LITERAL_FLOAT: Final = KINDS["LiteralFloat"]
_SETS_SHOWN_BY_NUMBER: Final = ("NonSemantic.DebugPrintf", "NonSemantic.DebugBreak")  # spirv-as lacks their names.


def disassemble_module(
    spirv: bytes,
    *,
    raw_ids: bool = False,
    header: bool = True,
    indent: bool = True,
    offsets: bool = False,
    keep_unknown: bool = False,
) -> str:
    """With `keep_unknown`, an instruction that does not fit the grammar is written as OpUnknown and not refused.

    A module that is newer than the grammar always is, and with raw ids, since those in OpUnknown are plain numbers.
    """
    words = module_words(spirv)
    column = _OPCODE_COLUMN if indent else 0
    lines = header_lines(words) if header else []
    try:
        lines += _lines(words, _Printer(words, raw_ids, column), offsets, keep_unknown)
    except NewerModuleError:
        lines += ["; OpUnknown stands for what this wavec does not know."] if header else []
        lines += _lines(words, _Printer(words, True, column, _unknown_offsets(words)), offsets, True)
    return "\n".join([*lines, ""])


def _unknown_offsets(words: list[int]) -> set[int]:
    printer, found = _Printer(words, True, 0), set()
    for offset in printer.offsets:
        try:
            printer.instruction(offset)
        except InvalidModuleError:
            found.add(offset)
    return found


def _lines(words: list[int], printer: _Printer, offsets: bool, keep_unknown: bool) -> list[str]:
    lines = []
    offset = HEADER_WORDS
    while offset < len(words):
        end = offset + (words[offset] >> 16)
        try:
            line = printer.instruction(offset)
        except InvalidModuleError:
            if not keep_unknown or not offset < end <= len(words):
                raise
            line = printer.unknown_instruction(offset)
        lines.append(f"{line} ; {4 * offset:#010x}, word {offset}" if offsets else line)
        offset = end
    return lines


def instruction_texts(words: list[int], offsets: list[int]) -> dict[int, str]:
    """One short line for the instruction at each offset. An offset at which none starts is left out."""
    printer = _Printer(words, False, 0)
    wanted = set(offsets)
    texts: dict[int, str] = {}
    for offset in printer.offsets:
        if offset in wanted or words[offset] & 0xFFFF == op.ExtInstImport:
            try:
                text = printer.instruction(offset)
            except InvalidModuleError:
                text = printer.unknown_instruction(offset)
            if offset in wanted:
                texts[offset] = _short_line(text)
    return texts


def _short_line(text: str) -> str:
    if len(text) > _LONGEST_IN_DIAGNOSTIC:
        text = text[: _LONGEST_IN_DIAGNOSTIC - 3] + "..."
    return text if text.isprintable() else "".join([char if char.isprintable() else " " for char in text])


@final
class _Printer:
    """Prints instructions. An OpExtInstImport must be printed before the instructions that use it."""

    def __init__(self, words: list[int], raw_ids: bool, opcode_column: int, unknown: set[int] | None = None) -> None:
        """An assembler learns no type from the instructions at the `unknown` offsets."""
        self.offsets: list[int] = []  # Of each instruction, up to the first whose word count is wrong.
        self._words = words
        self._opcode_column = opcode_column
        self._scanner = Scanner(words)
        self._numbers = NumberTypes()
        self._names = Names(words, self._numbers)
        self._literal_types: dict[int, NumberType | None] = {}  # By offset, as the assembler will know them there.
        self._survey(raw_ids, unknown or set())

    def _survey(self, raw_ids: bool, unknown: set[int]) -> None:
        words = self._words
        offset = HEADER_WORDS
        while offset < len(words):
            opcode = words[offset] & 0xFFFF
            end = offset + (words[offset] >> 16)
            if end == offset or end > len(words):
                return
            self.offsets.append(offset)
            if (opcode == op.Constant or opcode == op.SpecConstant or opcode == op.Switch) and end > offset + 1:
                self._literal_types[offset] = self._numbers.of_literals(opcode, words[offset + 1])
            entry = CORE.by_value.get(opcode)
            if entry is not None and entry.has_result and offset not in unknown:
                self._numbers.note(words, offset, end, entry.has_type)
            if not raw_ids:
                self._names.note(offset, end)
            offset = end

    def instruction(self, offset: int) -> str:
        words, scanner = self._words, self._scanner
        entry = scanner.begin(offset)
        position = offset + 1
        parts = [entry.name]
        result = ""
        if entry.has_type:
            parts.append(self._id(position))
            position += 1
        if entry.has_result:
            result = self._id(position) + " = "
            position += 1
        if entry.value == op.Switch and position < scanner.end:
            selector = self._numbers.values.get(words[position])
            scanner.literal_words = 1 if selector is None else selector.word_count
        scanner.scan_operands(position)
        raw = False  # After one `!` word, an assembler understands only ids and more such words.
        for index in range(scanner.count):
            kind, start, end = scanner.kinds[index], scanner.starts[index], scanner.starts[index + 1]
            if kind.form == grammar.ID:
                parts.append(self._id(start))
                continue
            text = None if raw else self._literal(kind, start, end)
            raw = text is None
            parts.append(" ".join([f"!{word:#x}" for word in words[start:end]]) if text is None else text)
        return " " * (self._opcode_column - len(result)) + result + " ".join(parts)

    def unknown_instruction(self, offset: int) -> str:
        count = self._words[offset] >> 16
        operands = "".join([f" {word}" for word in self._words[offset + 1 : offset + count]])
        return " " * self._opcode_column + f"OpUnknown({self._words[offset] & 0xFFFF}, {count}){operands}"

    def _id(self, position: int) -> str:
        return "%" + self._names.of(self._words[position])

    def _literal(self, kind: Kind, start: int, end: int) -> str | None:
        """The text of an operand that is no id, or None if no text would assemble to its words."""
        words = self._words
        form = kind.form
        value = words[start]
        if form == grammar.WORD:
            return (FLOAT_WORD if kind is _LITERAL_FLOAT else UNSIGNED_WORD).text(words, start, end)
        if form == grammar.VALUE_ENUM:
            return kind.by_value[value].name
        if form == grammar.BIT_ENUM:
            return _mask_text(kind, value)
        if form == grammar.NUMBER:
            number_type = self._literal_types[self._scanner.offset]
            return None if number_type is None else number_type.text(words, start, end)
        if form == grammar.STRING:
            return _string_text(to_bytes(words[start:end]).rstrip(b"\0"))
        if form == grammar.EXTENDED_OPCODE:
            imported = self._scanner.imports[words[start - 1]]
            extended = None if imported.name in _SETS_SHOWN_BY_NUMBER else imported.by_value.get(value)
            return str(value) if extended is None else extended.name
        return grammar.opcode_name(value).removeprefix("Op")


def _mask_text(kind: Kind, mask: int) -> str:
    if mask in kind.by_value:
        return kind.by_value[mask].name
    return "|".join([kind.by_value[1 << bit].name for bit in range(mask.bit_length()) if mask >> bit & 1]) or "None"


def _string_text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else quote(data.decode())
    except UnicodeDecodeError:
        return None
