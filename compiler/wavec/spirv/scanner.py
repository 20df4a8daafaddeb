"""Finds what each word of a binary is, by following the grammar."""

from __future__ import annotations

from typing import Final, final

from wavec.errors import InvalidModuleError, malformed, unknown
from wavec.spirv import grammar, op
from wavec.spirv.grammar import CORE, KINDS, OPCODE_LIMIT, Entry, InstructionSet, Kind, Operand
from wavec.spirv.words import decode_string, string_end

_ENTRIES: Final[list[Entry | None]] = [CORE.by_value.get(opcode) for opcode in range(OPCODE_LIMIT)]
_ID: Final = KINDS["IdRef"]
_NUMBER: Final = KINDS["LiteralContextDependentNumber"]
_ANY_IDS: Final = [Operand(_ID, grammar.REPEATED)]


@final
class Scanner:
    """Scans the instructions of one module, in order: call `begin`, then `scan_operands`.

    The operands of the latest instruction are then the first `count` items of `kinds` and `starts`;
    `starts[count]` is the instruction's end. A pair gives two operands, and so do an enumerant and its parameter.
    """

    def __init__(self, words: list[int]) -> None:
        self.words = words
        self.offset = 0
        self.end = 0
        self.count = 0
        self.kinds: list[Kind] = []
        self.starts: list[int] = [0]
        self.imports: dict[int, InstructionSet] = {}
        self.first_use: dict[Entry, int] = {}  # Each enumerant and extended instruction seen, with its offset.
        self.literal_words = 1  # The width of the literals of OpSwitch, which the caller must find.
        self._entry = CORE.by_value[op.Nop]

    def begin(self, offset: int) -> Entry:
        """Move to the instruction at `offset`, and check that it is known and holds its type and result."""
        first = self.words[offset]
        opcode = first & 0xFFFF
        self.offset = offset
        self.end = offset + (first >> 16)
        if self.end == offset:
            raise malformed("binary.word-count", offset, "an instruction has a word count of 0")
        entry = _ENTRIES[opcode] if opcode < OPCODE_LIMIT else None
        if entry is None:
            if self.end > len(self.words):
                raise malformed("binary.truncated", offset, "an instruction runs past the end of the file")
            raise unknown(f"the opcode {opcode}", offset)
        self._entry = entry
        if self.end > len(self.words):
            raise self._fault("binary.truncated", "runs past the end of the file")
        if entry.has_result and self.end - offset < (3 if entry.has_type else 2):
            raise self._fault("binary.operands", "ends before its result id")
        return entry

    def scan_operands(self, position: int) -> None:
        """Scan from `position`, the word after the type and result, to the end of the instruction."""
        self.count = 0
        opcode = self._entry.value
        if opcode == op.Switch:
            position = self._scan_switch(position)
        else:
            position = self._scan(self._entry.operands, position)
        if position < self.end:
            raise self._fault("binary.operands", f"has {self.end - position} more words than its operands take")
        self.starts[self.count] = position
        if opcode == op.ExtInstImport:
            name = decode_string(self.words, self.offset + 2)
            imported = grammar.extended_set(name)
            if imported is None:
                raise unknown(f"the instruction set {name[:100]!r}", self.offset)
            self.imports[self.words[self.offset + 1]] = imported

    def _scan(self, operands: list[Operand], position: int) -> int:
        end = self.end
        for operand in operands:
            if position >= end:
                if operand.quantifier == grammar.ONCE:
                    raise self._fault("binary.operands", f"ends before its {operand.kind.name} operand")
                break
            position = self._scan_one(operand.kind, position)
            while operand.quantifier == grammar.REPEATED and position < end:
                position = self._scan_one(operand.kind, position)
        return position

    def _scan_one(self, kind: Kind, position: int) -> int:
        form = kind.form
        if form == grammar.PAIR:
            return self._scan(kind.parts, position)
        self._record(kind, position)
        if form == grammar.ID or form == grammar.WORD:
            return position + 1
        if form == grammar.STRING:
            position = string_end(self.words, position, self.end)
            if position > self.end:
                raise self._fault("binary.string", "has a string with no terminating NUL")
            return position
        if form == grammar.NUMBER:
            return self.end
        value = self.words[position]
        position += 1
        if form == grammar.VALUE_ENUM:
            return self._scan_enumerant(kind, value, position)
        if form == grammar.BIT_ENUM:
            while value:
                bit = value & -value
                position = self._scan_enumerant(kind, bit, position)
                value ^= bit
            return position
        if form == grammar.EXTENDED_OPCODE:
            position = self._scan(self._extended_operands(self.words[position - 2], value), position)
            if position < self.end:
                raise self._fault("binary.operands", "has more operands than its extended instruction takes")
            return position
        inner = CORE.by_value.get(value)
        if inner is None:
            raise unknown(f"the opcode {value}", self.offset)
        if not inner.has_type or value in (op.SpecConstantOp, op.ExtInst, op.ExtInstWithForwardRefsKHR):
            raise self._fault("binary.opcode", f"cannot compute opcode {value}")
        return self._scan(inner.operands, position)

    def _scan_enumerant(self, kind: Kind, value: int, position: int) -> int:
        enumerant = kind.by_value.get(value)
        if enumerant is None:
            raise unknown(f"the {kind.name} {value}", self.offset)
        if enumerant not in self.first_use:
            self.first_use[enumerant] = self.offset
        return self._scan(enumerant.operands, position) if enumerant.operands else position

    def _extended_operands(self, set_id: int, number: int) -> list[Operand]:
        imported = self.imports.get(set_id)
        if imported is None:
            raise self._fault("binary.extended-set", f"takes its set from %{set_id}, which is no OpExtInstImport")
        entry = imported.by_value.get(number)
        if imported.non_semantic:  # Any revision may add instructions and operands, but only ids.
            return _ANY_IDS
        if entry is None:
            raise unknown(f"instruction {number} of {imported.name}", self.offset)
        if entry not in self.first_use:
            self.first_use[entry] = self.offset
        return entry.operands

    def _scan_switch(self, position: int) -> int:
        width = self.literal_words
        if self.end - position < 2 or (self.end - position - 2) % (width + 1):
            raise self._fault("binary.operands", "needs a selector, a default and whole (literal, label) pairs")
        self._record(_ID, position)
        self._record(_ID, position + 1)
        position += 2
        while position < self.end:
            self._record(_NUMBER, position)
            self._record(_ID, position + width)
            position += width + 1
        return position

    def _record(self, kind: Kind, position: int) -> None:
        count = self.count
        if count == len(self.kinds):
            self.kinds.append(kind)
            self.starts.append(0)
        self.kinds[count] = kind
        self.starts[count] = position
        self.count = count + 1

    def _fault(self, code: str, problem: str) -> InvalidModuleError:
        return malformed(code, self.offset, f"{self._entry.name} {problem}")
