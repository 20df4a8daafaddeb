"""The rows that stand for a program's registers, and what a write to each file does."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import layout as kinds
from wavec.backend import program as wave
from wavec.backend.layout import Layout
from wavec.backend.program import Program, Reg
from wavec.simulator.code import Code
from wavec.simulator.engine import isa
from wavec.simulator.number_types import ADDRESS, BOOL, float_type, integer_type

WRITE_MODES: Final = (isa.FIRST, isa.KEEP, isa.SPOIL)
"""By file, for a write from the vector unit."""


@final
class Registers:
    def __init__(self, code: Code, program: Program) -> None:
        self.code = code
        counts = [*program.register_counts, *program.spill_slots]
        first = code.rows(sum(counts))
        code.emit(isa.FORGET, first, x=sum(counts))
        self._files: list[list[int]] = []  # The registers of each file, and then its spill slots.
        for count in counts:
            self._files.append(list(range(first, first + count)))
            first += count

    def row(self, reg: Reg) -> int:
        if reg.file == wave.CONSTANT:
            return self.code.constant(reg.number)
        return self.code.undefined if reg.file == wave.UNDEFINED else self._files[reg.file][reg.number]

    def slot(self, file: int, number: int) -> int:
        return self._files[3 + file][number]

    def read(self, regs: list[Reg], widths: list[int]) -> list[int]:
        """A row for each number. One of 64 bits is in two registers."""
        rows: list[int] = []
        position = 0
        for width in widths:
            if width == 64:
                rows += self.code.repacked([self.row(regs[position]), self.row(regs[position + 1])], 32, 64)
            else:
                rows.append(self.row(regs[position]))
            position += 2 if width == 64 else 1
        return rows

    def write(self, regs: list[Reg], rows: list[int], widths: list[int]) -> None:
        """None of the rows may be a register."""
        words: list[int] = []
        for position in range(len(rows)):
            words += self.code.repacked([rows[position]], 64, 32) if widths[position] == 64 else [rows[position]]
        for position in range(len(regs)):
            self.code.assign(self.row(regs[position]), words[position], WRITE_MODES[regs[position].file])

    def write_last(self, regs: list[Reg], row: int, width: int) -> None:
        """For the value that the last instruction made."""
        if width == 64:
            self.write(regs, [row], [width])
        else:
            self.code.direct_last(self.row(regs[0]), WRITE_MODES[regs[0].file])


def type_in_memory(kind: int, size: int) -> int:
    if kind == kinds.BOOL or kind == kinds.ADDRESS:
        return BOOL if kind == kinds.BOOL else ADDRESS
    return 8 * size | (isa.IS_FLOAT if kind == kinds.FLOAT else isa.IS_SIGNED if kind == kinds.SINT else 0)


def type_of(scalar: Layout) -> int:
    if scalar.kind == kinds.FLOAT:
        return float_type(scalar.bits, scalar.encoding)
    if scalar.kind == kinds.UINT or scalar.kind == kinds.SINT:
        return integer_type(scalar.bits, scalar.kind == kinds.SINT)
    return type_in_memory(scalar.kind, scalar.size)
