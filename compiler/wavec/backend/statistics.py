"""The statistics of an allocated program."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.intervals import Loops
from wavec.backend.occupancy import occupancy
from wavec.backend.program import CONSTANT, MASK, SCALAR, VECTOR, Program
from wavec.backend.timing import SKIPPED, Timing
from wavec.records.stats import Stats
from wavec.spirv.enums import ExecutionModel

_LDS_BYTES_PER_FRAGMENT_INPUT: Final = 48
_LOCATION_BYTES: Final = 16
_GUESSED_TRIPS: Final = 8
_MOST_GUESSED_RUNS: Final = 512
_MOST_RUNS: Final = 16_384


def measure(program: Program) -> Stats:
    target = program.target
    loops = Loops(program.code)
    timing = Timing(program)
    units = timing.units
    registers, slots = program.register_counts, program.spill_slots
    sgprs = registers[SCALAR] + registers[MASK] * target.sgprs_per_mask
    spilled_sgprs = slots[SCALAR] + slots[MASK] * target.sgprs_per_mask
    width, height, depth = program.workgroup_size
    lds_bytes = program.shared_bytes + _LDS_BYTES_PER_FRAGMENT_INPUT * _fragment_inputs(program)
    kinds = [instruction.op for instruction in program.code]
    return Stats(
        sgprs=sgprs,
        vgprs=registers[VECTOR],
        spilled_sgprs=spilled_sgprs,
        spilled_vgprs=slots[VECTOR],
        scratch_bytes=(program.scratch_bytes + 4 * slots[VECTOR]) * target.wave_size + 4 * spilled_sgprs,
        lds_bytes=program.shared_bytes,
        occupancy=occupancy(target, registers[VECTOR], sgprs, lds_bytes, width * height * depth),
        instructions=sum(units) - units[wave.NO_UNIT],
        valu=units[wave.VALU],
        salu=units[wave.SALU],
        smem=units[wave.SMEM],
        vmem=units[wave.VMEM],
        lds=units[wave.LDS],
        branch=units[wave.BRANCH],
        loops=len(loops.last_of),
        uniform_branches=kinds.count(wave.JUMP_IF) + kinds.count(wave.JUMP_UNLESS),
        divergent_branches=kinds.count(wave.SPLIT),
        cycles=_estimate_cycles(program, timing, loops),
    )


def _fragment_inputs(program: Program) -> int:
    if program.model != ExecutionModel.Fragment:
        return 0
    return sum(-(-varying.layout.size // _LOCATION_BYTES) for varying in program.inputs if varying.built_in < 0)


def _runs_of_loops(program: Program, loops: Loops) -> dict[int, int]:
    """How often each loop's body runs, by the index of its label. -1 stands for the code outside all loops."""
    runs = {-1: 1}
    around: list[int] = []
    for start in sorted(loops.last_of):
        del around[loops.depths[start] - 1 :]
        outer, trips = runs[around[-1] if around else -1], program.known_trips.get(program.code[start].number)
        runs[start] = (
            max(outer, min(outer * _GUESSED_TRIPS, _MOST_GUESSED_RUNS))
            if trips is None
            else min(outer * trips, _MOST_RUNS)
        )
        around.append(start)
    return runs


def _estimate_cycles(program: Program, timing: Timing, loops: Loops) -> int:
    """For a wave that issues in order and waits for a load at its first use."""
    ready = [[0] * count for count in program.register_counts]
    runs = _runs_of_loops(program, loops)
    clock = cycles = 0  # The clock passes through each loop once.
    for index, instruction in enumerate(program.code):
        issue = timing.issue[index]
        if issue == SKIPPED:
            continue
        before = clock
        for reg in instruction.sources:
            if reg.file < CONSTANT:
                clock = max(clock, ready[reg.file][reg.number])
        clock += issue
        cycles += (clock - before) * runs[loops.headers[index]]
        for reg in instruction.dests:
            if reg.file < CONSTANT:
                ready[reg.file][reg.number] = clock + timing.latency[index]
    return cycles
