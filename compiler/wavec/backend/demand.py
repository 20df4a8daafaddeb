"""How many registers a program on virtual registers will need."""

from __future__ import annotations

from wavec.backend.abi import reserved_registers
from wavec.backend.intervals import Interval, Liveness
from wavec.backend.program import MASK, SCALAR, VECTOR, Program, Reg
from wavec.backend.timing import Timing


def intervals_by_file(program: Program, liveness: Liveness) -> list[list[Interval]]:
    """After coalescing, and with the reserved registers."""
    liveness.coalesce()
    files = [[each for each in intervals if each.merged_into is None] for intervals in liveness.by_file]
    for file, start, end in reserved_registers(program):
        files[file].append(Interval(Reg(file, 0), start, end))
    return files


def peak(intervals: list[Interval], instructions: int) -> int:
    changes = [0] * (2 * instructions + 2)
    for interval in intervals:
        changes[interval.start] += 1
        changes[interval.end + 1] -= 1
    live = most = 0
    for change in changes:
        live += change
        most = max(most, live)
    return most


def demand(program: Program) -> tuple[int, int, int]:
    """To compare two forms of a program by: scalar registers to spill, vector registers, and cycles of issue."""
    target, liveness = program.target, Liveness(program)
    peaks = [peak(intervals, len(program.code)) for intervals in intervals_by_file(program, liveness)]
    spilled = max(peaks[SCALAR] + peaks[MASK] * target.sgprs_per_mask - target.max_sgprs, 0)
    issue = [max(cycles, 0) * liveness.loops.trips(index) for index, cycles in enumerate(Timing(program).issue)]
    return spilled, peaks[VECTOR], sum(issue)
