"""Counts the cycles of each wave as if it ran alone, issuing in order and waiting for a load at its first use."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from wavec.backend.program import CONSTANT, Program
from wavec.backend.timing import SKIPPED, Timing
from wavec.simulator.registers import key_of
from wavec.simulator.state import Array


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Instructions of which only the first can wait, and only the last writes a register that loads write."""

    awaited: list[int]
    cycles: int
    written: list[int]
    latency: int


class Timetable:
    """The stretches of each block of a program."""

    def __init__(self, program: Program) -> None:
        self._code = program.code
        self._timing = Timing(program)
        loads = (each for each, latency in zip(self._code, self._timing.latency, strict=True) if latency)
        self._loaded = {key_of(reg) for each in loads for reg in each.dests if reg.file < CONSTANT}
        self._blocks: dict[int, list[_Stretch]] = {}

    def of(self, start: int, end: int) -> list[_Stretch]:
        if start not in self._blocks:
            self._blocks[start] = self._divide(start, end)
        return self._blocks[start]

    def _divide(self, start: int, end: int) -> list[_Stretch]:
        stretches: list[_Stretch] = []
        for at in range(start, end):
            if (cycles := self._timing.issue[at]) == SKIPPED:
                continue
            awaited = [key for key in map(key_of, self._code[at].sources) if key in self._loaded]
            written = [key for key in map(key_of, self._code[at].dests) if key in self._loaded]
            if stretches and not awaited and not stretches[-1].written:
                before = stretches.pop()
                awaited, cycles = before.awaited, before.cycles + cycles
            stretches.append(_Stretch(awaited, cycles, written, self._timing.latency[at]))
        return stretches


class Clock:
    """For the waves of one batch."""

    def __init__(self, timetable: Timetable, waves: int) -> None:
        self._timetable = timetable
        self._now = np.zeros((waves, 1), np.int64)
        self._ready: dict[int, Array] = defaultdict(partial(np.zeros, (waves, 1), np.int64))

    def advance(self, start: int, end: int, running: Array) -> None:
        now = self._now[running]
        for stretch in self._timetable.of(start, end):
            for key in stretch.awaited:
                now = np.maximum(now, self._ready[key][running])
            now += stretch.cycles
            for key in stretch.written:
                self._ready[key][running] = now + stretch.latency
        self._now[running] = now

    def total(self) -> int:
        return int(self._now.sum())
