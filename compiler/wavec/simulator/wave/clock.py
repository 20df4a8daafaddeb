"""Counts the cycles of each wave as if it ran alone, issuing in order and waiting for a load at its first use."""

from __future__ import annotations

from typing import final

from wavec.backend.program import CONSTANT, Program
from wavec.backend.timing import SKIPPED, Timing
from wavec.simulator.code import ZERO, Code
from wavec.simulator.engine import isa
from wavec.simulator.number_types import U64
from wavec.spirv import op
from wavec.spirv.enums import Glsl


@final
class Clock:
    """The code keeps the time itself, in rows of its own."""

    def __init__(self, code: Code, program: Program) -> None:
        self._code = code
        self._program = program
        self._timing = Timing(program)
        self.now = self._new_row()
        self._ready: dict[tuple[int, int], int] = {}  # For each register that a load writes, when its value is there.
        for index, instruction in enumerate(program.code):
            for reg in instruction.dests if self._timing.latency[index] else []:
                if reg.file < CONSTANT and (reg.file, reg.number) not in self._ready:
                    self._ready[reg.file, reg.number] = self._new_row()

    def _new_row(self) -> int:
        row = self._code.rows(1)
        self._code.assign(row, ZERO, isa.FIRST)
        return row

    def _set(self, dest: int, operation: int, other: int) -> None:
        self._code.same(operation, U64, self.now, other)
        self._code.direct_last(dest, isa.FIRST)

    def issue(self, index: int) -> None:
        instruction, cycles = self._program.code[index], self._timing.issue[index]
        if cycles == SKIPPED:
            return
        for reg in instruction.sources:
            if (reg.file, reg.number) in self._ready:
                self._set(self.now, isa.GLSL + Glsl.UMax, self._ready[reg.file, reg.number])
        self._set(self.now, op.IAdd, self._code.constant(cycles))
        for reg in instruction.dests:
            if (reg.file, reg.number) in self._ready:
                self._set(self._ready[reg.file, reg.number], op.IAdd, self._code.constant(self._timing.latency[index]))
