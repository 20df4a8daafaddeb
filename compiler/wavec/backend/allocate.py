"""Register allocation: simplify, coalesce moves, spill what exceeds the target's files, then number what is left."""

from __future__ import annotations

from operator import attrgetter

from wavec.backend.combine import combine_accesses
from wavec.backend.demand import intervals_by_file, peak
from wavec.backend.intervals import Interval, Liveness
from wavec.backend.lane_addresses import settle_addresses
from wavec.backend.occupancy import vgpr_limit
from wavec.backend.program import MASK, MOVE, SCALAR, VECTOR, Instruction, Program
from wavec.backend.simplify import simplify
from wavec.backend.spill import choose_spills, insert_spill_code
from wavec.backend.tuning import COMBINES_ACCESSES
from wavec.errors import Error


def prepare(program: Program) -> None:
    """All that comes before registers are assigned."""
    simplify(program)
    if COMBINES_ACCESSES.get():
        combine_accesses(program, most_vgprs(program))
    settle_addresses(program)


def most_vgprs(program: Program) -> int:
    width, height, depth = program.workgroup_size
    return vgpr_limit(program.target, width * height * depth)


def allocate(program: Program) -> None:
    """Make every register physical, and set `register_counts` and `spill_slots`."""
    prepare(program)
    target, max_vgprs = program.target, most_vgprs(program)
    liveness = Liveness(program)
    files = intervals_by_file(program, liveness)
    peaks = [peak(intervals, len(program.code)) for intervals in files]
    if peaks[VECTOR] > max_vgprs or peaks[SCALAR] + peaks[MASK] * target.sgprs_per_mask > target.max_sgprs:
        for file, limit in enumerate(_limits(program, peaks, max_vgprs)):
            if peaks[file] > limit:
                choose_spills(liveness, files[file], file, limit)
        program.spill_slots = [_number([each for each in intervals if each.is_spilled]) for intervals in files]
        program.code = insert_spill_code(liveness, files)
    for file, intervals in enumerate(files):
        program.register_counts[file] = _number([each for each in intervals if not each.is_spilled])
        for interval in liveness.by_file[file] + intervals:
            interval.reg.number = interval.root().number
    program.code = [instruction for instruction in program.code if not _is_idle_move(instruction)]


def _limits(program: Program, peaks: list[int], max_vgprs: int) -> list[int]:
    """How many registers each file may have. Masks and scalars share one budget, half each if both want more."""
    target = program.target
    needs = [0, 0, 0]
    for instruction in program.code:
        for operands in (instruction.sources, instruction.dests):
            for file in (SCALAR, VECTOR, MASK):
                if len(operands) > needs[file]:
                    needs[file] = max(needs[file], len({reg.number for reg in operands if reg.file == file}))
    size = target.sgprs_per_mask
    for name, need, limit in (
        ("vector", needs[VECTOR], max_vgprs),
        ("scalar", needs[SCALAR] + needs[MASK] * size, target.max_sgprs),
    ):
        if need > limit:
            raise Error(
                f"entry point {program.name!r} needs {need} {name} registers for the operands of its instructions, "
                f"and target {target.name} allows it {limit}"
            )
    share = max(target.max_sgprs - peaks[SCALAR], target.max_sgprs // 2)
    masks = max(needs[MASK], min(peaks[MASK], min(share, target.max_sgprs - needs[SCALAR]) // size))
    return [target.max_sgprs - masks * size, max_vgprs, masks]


def _number(intervals: list[Interval]) -> int:
    """Greedy numbering in order of start needs no more numbers than are live at once. Returns how many."""
    by_end = sorted(intervals, key=attrgetter("end"))
    free: list[int] = []
    count = ended = 0
    for interval in sorted(intervals, key=attrgetter("start")):
        while by_end[ended].end < interval.start:
            free.append(by_end[ended].number)
            ended += 1
        if not free:
            free.append(count)
            count += 1
        interval.number = free.pop()
    return count


def _is_idle_move(instruction: Instruction) -> bool:
    if instruction.op != MOVE:
        return False
    dest, source = instruction.dests[0], instruction.sources[0]
    return dest.file == source.file and dest.number == source.number
