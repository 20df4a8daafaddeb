"""Takes the lines and the source text out of a front end's module, which leaves what it writes without `-g`."""

from __future__ import annotations

from typing import Final, final

from wavec.errors import InvalidModuleError, NewerModuleError
from wavec.records.line_table import LineTable
from wavec.spirv import grammar, op
from wavec.spirv.opcode_traits import IS_TERMINATOR, LEADING_IDS, opcode_set
from wavec.spirv.scanner import Scanner
from wavec.spirv.words import HEADER_WORDS, MAGIC, MAX_ID_BOUND, decode_string, module_words, to_bytes

_LEFT_OUT: Final = opcode_set([op.SourceContinued, op.ModuleProcessed])
_LITTLE_ENDIAN: Final = to_bytes([MAGIC])
_BARE_SOURCE: Final = to_bytes([3 << 16 | op.Source])
_ONLY_IDS: Final = opcode_set(
    [
        entry.value
        for entry in grammar.CORE.by_value.values()
        if all(each.kind.form == grammar.ID for each in entry.operands)
    ]
)


def take_lines(spirv: bytes) -> tuple[bytes, LineTable | None]:
    """A module that is malformed, or has one of the `DebugInfo` sets, stays as it is."""
    try:
        words = module_words(_without_text(spirv))
        taker = _Taker(words)
        if words[3] > MAX_ID_BOUND or not taker.copy():
            return spirv, None
    except InvalidModuleError:
        return spirv, None
    return taker.finish()


def _without_text(spirv: bytes) -> bytes:
    """With its includes the text is often ten times the code, and not worth making into words."""
    pieces, start, at = [], 0, 4 * HEADER_WORDS
    while spirv.startswith(_LITTLE_ENDIAN) and at + 4 <= len(spirv):
        opcode, size = spirv[at] | spirv[at + 1] << 8, 4 * (spirv[at + 2] | spirv[at + 3] << 8)
        if not size or at + size > len(spirv) or opcode == op.TypeVoid:
            break
        if opcode == op.SourceContinued or (opcode == op.Source and size > 12):
            pieces += [spirv[start:at], _BARE_SOURCE + spirv[at + 4 : at + 12] if opcode == op.Source else b""]
            start = at + size
        at += size
    return b"".join([*pieces, spirv[start:]])


@final
class _Taker:
    def __init__(self, words: list[int]) -> None:
        self.words = words
        self.scanner = Scanner(words)
        self.out = words[:HEADER_WORDS]
        self.ids: list[int] = []  # The places in `out` that hold one.
        self.strings: dict[int, int] = {}
        self.wide: set[int] = set()  # Integer types of 64 bits, and their values.
        self.keeps_ids = False  # Since any word of an unknown instruction may be one.
        self.source_at = 0
        self.has_source = False
        self.first_function = 0
        self.offsets: list[int] = []
        self.files: list[int] = []
        self.lines: list[int] = []

    def copy(self) -> bool:
        """All but the strings, of which it is not yet known whether anything else uses them."""
        words, scanner, out = self.words, self.scanner, self.out
        offset = HEADER_WORDS
        while offset < len(words):
            opcode, end = words[offset] & 0xFFFF, offset + (words[offset] >> 16)
            if not offset < end <= len(words):
                return False
            if opcode == op.Line and end - offset == 4:
                self._mark(words[offset + 1], words[offset + 2])
            elif opcode == op.NoLine:
                self._mark(0, 0)
            elif opcode == op.String and end - offset > 2:
                self.source_at = self.source_at or len(out)
                self.strings[words[offset + 1]] = offset
            elif opcode == op.Source and end - offset >= 3:
                if not self.has_source:  # Each included file has one too.
                    out += [3 << 16 | op.Source, words[offset + 1], words[offset + 2]]
                self.has_source = True
            elif opcode == op.Capability:
                out += words[offset:end]
            elif opcode >= grammar.OPCODE_LIMIT or not _LEFT_OUT[opcode]:
                self._copy_known_or_not(offset, end)
            offset = end
        return not any(imported.is_debug_info for imported in scanner.imports.values())

    def _copy_known_or_not(self, offset: int, end: int) -> None:
        try:
            self._copy_instruction(self.scanner.begin(offset), offset, end)
        except InvalidModuleError as error:
            # The instructions of an unknown set look malformed.
            if not (isinstance(error, NewerModuleError) or self.keeps_ids):
                raise
            self.keeps_ids = True
            self.ids += range(len(self.out) + 1, len(self.out) + end - offset)
            self.out += self.words[offset:end]

    def _copy_instruction(self, entry: grammar.Entry, offset: int, end: int) -> None:
        words, scanner, out = self.words, self.scanner, self.out
        opcode, shift = entry.value, len(out) - offset
        position = offset + 1 + int(entry.has_type) + int(entry.has_result)
        if opcode == op.TypeInt and end > position and words[position] > 32:
            self.wide.add(words[offset + 1])
        elif entry.has_type and self.wide and words[offset + 1] in self.wide:
            self.wide.add(words[offset + 2])
        elif opcode == op.Switch and end > position:
            scanner.literal_words = 2 if words[position] in self.wide else 1
        if opcode == op.Function and not self.first_function:
            self.first_function = len(out)
        has_only_ids = _ONLY_IDS[opcode] != 0 or end - position <= LEADING_IDS[opcode]
        for place in range(offset + 1, end if has_only_ids else position):
            self.ids.append(place + shift)
        if not has_only_ids:
            scanner.scan_operands(position)
            for index in range(scanner.count):
                if scanner.kinds[index].form == grammar.ID:
                    self.ids.append(scanner.starts[index] + shift)
        out += words[offset:end]
        if IS_TERMINATOR[opcode]:
            self._mark(0, 0)

    def _mark(self, file: int, line: int) -> None:
        if self.offsets and self.offsets[-1] == len(self.out):
            self.files[-1], self.lines[-1] = file, line
        elif line or (self.lines and self.lines[-1]):
            self.offsets.append(len(self.out))
            self.files.append(file)
            self.lines.append(line)

    def finish(self) -> tuple[bytes, LineTable | None]:
        words, out, strings = self.words, self.out, self.strings
        unused = set(strings)
        highest = max(unused) if unused else 0
        for place in self.ids:
            if out[place] <= highest:
                unused.discard(out[place])
        numbers = [0]
        for number in range(1, words[3]):
            numbers.append(numbers[-1] + int(self.keeps_ids or number not in unused))
        for place in self.ids:
            if out[place] < len(numbers):
                out[place] = numbers[out[place]]
        out[3] = numbers[-1] + 1
        kept: list[int] = []
        for number, offset in strings.items():
            if number not in unused and number < len(numbers):
                kept += [words[offset], numbers[number], *words[offset + 2 : offset + (words[offset] >> 16)]]
        out[self.source_at : self.source_at] = kept
        if not self.offsets:
            return to_bytes(out), None
        indexes = {file: index for index, file in enumerate(dict.fromkeys(self.files))}
        table = LineTable(
            size=len(out),
            first_function=self.first_function + len(kept),
            names=[self._name(file) for file in indexes],
            offsets=[offset + len(kept) for offset in self.offsets],
            files=[indexes[file] for file in self.files],
            lines=self.lines,
        )
        return to_bytes(out), table

    def _name(self, file: int) -> str:
        text = decode_string(self.words, self.strings[file] + 2) if file in self.strings else ""
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
