"""Live intervals over the linear order of a program, and the coalescing of moves.

Instruction `i` reads at point `2 * i` and writes at `2 * i + 1`, so a destination may take a dying source's register.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final, final

from wavec.backend.program import CONSTANT, JUMP, LABEL, MOVE, TRAP, VECTOR, Instruction, Program, Reg

_TRIPS_BY_DEPTH: Final = [1, 8, 64, 512]


@final
class Interval:
    """The points from `start` to `end`, both included, at which `reg` needs a register of its own."""

    def __init__(self, reg: Reg, start: int, end: int) -> None:
        self.reg = reg
        self.start = start
        self.end = end
        self.last_mention = end
        self.weight = 0  # How often it is mentioned, by a guess at trip counts.
        self.merged_into: Interval | None = None
        self.is_spilled = False
        self.number = -1  # Its physical register, or its slot if it is spilled.

    def root(self) -> Interval:
        interval = self
        while (parent := interval.merged_into) is not None:
            interval.merged_into = parent.merged_into or parent
            interval = interval.merged_into
        return interval


@final
class Loops:
    """Loops by instruction index. Index `i` is in `depths[i]` loops, the innermost of which starts at `headers[i]`."""

    def __init__(self, code: list[Instruction]) -> None:
        self.last_of: dict[int, int] = {}  # By the index of the loop's label.
        labels: dict[int, int] = {}
        for index, instruction in enumerate(code):
            if instruction.op == LABEL:
                labels[instruction.number] = index
            elif instruction.op == JUMP and instruction.number in labels:
                self.last_of[labels[instruction.number]] = index
        self.depths: list[int] = []
        self.headers: list[int] = []
        around = [-1]
        for index, instruction in enumerate(code):
            if instruction.op == LABEL and index in self.last_of:
                around.append(index)
            self.depths.append(len(around) - 1)
            self.headers.append(around[-1])
            if instruction.op == JUMP and self.last_of.get(around[-1], -1) == index:
                around.pop()

    def trips(self, index: int) -> int:
        """A guess at how often an instruction runs."""
        return _TRIPS_BY_DEPTH[min(self.depths[index], len(_TRIPS_BY_DEPTH) - 1)]


@final
class Liveness:
    def __init__(self, program: Program) -> None:
        self.code = program.code
        self.loops = Loops(program.code)
        self.by_number: list[list[Interval | None]] = [[None] * count for count in program.register_counts]
        self.by_file: list[list[Interval]] = [[], [], []]
        for index, instruction in enumerate(program.code):
            trips = self.loops.trips(index)
            for reg in instruction.sources:
                self._mention(reg, 2 * index, trips)
            for reg in instruction.dests:
                self._mention(reg, 2 * index + 1, trips)
        if self.loops.last_of:
            self._stretch_over_loops()

    def of(self, reg: Reg) -> Interval:
        interval = self.by_number[reg.file][reg.number]
        assert interval is not None
        return interval.root()

    def _mention(self, reg: Reg, point: int, trips: int) -> None:
        if reg.file >= CONSTANT:
            return
        interval = self.by_number[reg.file][reg.number]
        if interval is None:
            interval = self.by_number[reg.file][reg.number] = Interval(reg, point, point)
            self.by_file[reg.file].append(interval)
        interval.end = interval.last_mention = point
        interval.weight += trips

    def _stretch_over_loops(self) -> None:
        starts: list[int] = []  # Of the loops around this instruction, outermost first.
        negated_ends: list[int] = []
        for index, instruction in enumerate(self.code):
            if self.loops.headers[index] == index:
                starts.append(2 * index)
                negated_ends.append(-2 * self.loops.last_of[index] - 1)
            if not starts:
                continue
            for reg in instruction.sources + instruction.dests:
                if reg.file >= CONSTANT:
                    continue
                interval = self.of(reg)
                if reg.is_variable:
                    interval.start = min(interval.start, starts[0])
                    interval.end = max(interval.end, -negated_ends[0])
                    continue
                if interval.start < starts[-1]:  # Live into a loop, so every trip needs it.
                    interval.end = max(interval.end, -negated_ends[bisect_right(starts, interval.start)])
                # Later trips would overwrite a scalar register or mask that lanes which have left still need.
                if reg.file != VECTOR and interval.last_mention > -negated_ends[-1]:
                    interval.start = min(interval.start, starts[bisect_right(negated_ends, -interval.last_mention)])
            if 2 * index + 1 == -negated_ends[-1]:
                starts.pop()
                negated_ends.pop()

    def coalesce(self) -> None:
        """Give the two sides of a move one interval where the source dies there and the destination is free."""
        for intervals in self.by_file:
            for interval in intervals:
                interval.last_mention = -1
        run_start = 0  # The point at which the present run of code without control instructions began.
        back_edge_copies = self._back_edge_copies()
        for index, instruction in enumerate(self.code):
            if instruction.op <= TRAP:
                run_start = 2 * index
            elif instruction.op == MOVE and instruction.sources[0].file == instruction.dests[0].file:
                source, dest = self.of(instruction.sources[0]), self.of(instruction.dests[0])
                if source is not dest and source.end == 2 * index and dest.last_mention < source.start:
                    # Lanes that write the source and miss the move must not need what the destination held.
                    header = self.loops.headers[index]
                    dead_on_exit = index in back_edge_copies and self.loops.headers[source.start // 2] == header
                    if dest.start > source.end or source.start > run_start or dead_on_exit:
                        source.merged_into = dest
                        dest.start = min(dest.start, source.start)
                        dest.weight += source.weight
            for reg in instruction.sources:
                if reg.file < CONSTANT:
                    self.of(reg).last_mention = 2 * index
            for reg in instruction.dests:
                if reg.file < CONSTANT:
                    self.of(reg).last_mention = 2 * index + 1

    def _back_edge_copies(self) -> set[int]:
        """Moves that every lane runs on its way to the next trip, to a register that nothing after the loop reads."""
        copies: set[int] = set()
        for last in self.loops.last_of.values():
            index = last - 1
            while self.code[index].op > TRAP:
                if self.code[index].op == MOVE:
                    dest = self.of(self.code[index].dests[0])
                    if dest.end == 2 * last + 1 and not dest.reg.is_variable:
                        copies.add(index)
                index -= 1
        return copies
