"""The cycles of one wave, estimated in ACO's way so that the two agree on what got slower."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import program as wave
from wavec.backend.estimate.flow import Flow
from wavec.backend.estimate.memories import Memories, writes_memory
from wavec.backend.program import CONSTANT, Program
from wavec.backend.timing import SKIPPED, Timing

_TRIPS_BY_DEPTH: Final = [1, 8, 32, 64, 128, 256, 512]
_UNIFORM_SHARE: Final = 0.5  # How often an arm of a branch runs.
_DIVERGENT_SHARE: Final = 0.75
_RESULT_DELAYS: Final = {wave.SALU: 1, wave.VALU: 3}  # Cycles after its issue.
_SCALAR_CACHE_MISS: Final = 200
_LOADS_IN_FLIGHT: Final = 12
_EARLIEST: Final = 128  # How many instructions earlier the scheduler may issue a load.


@final
class Latency:
    """A wave issues in order and waits for a load at its first use, but loads start once their addresses are known."""

    def __init__(self, program: Program, flow: Flow, timing: Timing, memories: Memories) -> None:
        self.waits = 0  # Instructions that wait for memory.
        ready = [[0] * count for count in program.register_counts]
        soonest = [[0] * count for count in program.register_counts]  # If only its operands held a value up.
        arrived = [0] * (wave.BRANCH + 1)  # By unit: results up to this time have been waited for.
        units = [[wave.NO_UNIT] * count for count in program.register_counts]
        clocks: list[int] = []
        clock, index, total, drained = 0, -1, 0.0, 0
        for block, runs in enumerate(_runs_of_blocks(flow)):
            began = fence = clock
            arrivals: list[int] = []
            for instruction in flow.blocks[block]:
                index += 1
                clocks.append(clock)
                issue, start, unit = timing.issue[index], began, instruction.unit
                for reg in instruction.sources:
                    if reg.file < CONSTANT:
                        clock = max(clock, ready[reg.file][reg.number])
                        start = max(start, soonest[reg.file][reg.number])
                        source = units[reg.file][reg.number]
                        if source != wave.NO_UNIT and ready[reg.file][reg.number] > arrived[source]:
                            arrived[source] = ready[reg.file][reg.number]
                            self.waits += 1
                clock += 0 if issue == SKIPPED else issue
                done = clock + (_RESULT_DELAYS.get(unit, 0) if issue > 0 else 0)
                start += max(issue, 0)
                is_load = timing.latency[index] > 0 and len(instruction.dests) > 0
                if is_load:
                    start = max(start, clocks[max(index - _EARLIEST, 0)])
                    if not memories.is_fixed_read(instruction):
                        start = max(start, fence)
                    if unit == wave.VMEM and len(arrivals) >= _LOADS_IN_FLIGHT:
                        start = max(start, arrivals[-_LOADS_IN_FLIGHT])
                    misses = unit == wave.SMEM and instruction.sources[-1].file != CONSTANT
                    start = done = min(start, clock) + (_SCALAR_CACHE_MISS if misses else timing.latency[index])
                    if unit == wave.VMEM:
                        arrivals.append(done)
                elif writes_memory(instruction):
                    fence, drained = clock, max(drained, clock + timing.latency[index])
                elif instruction.op == wave.BARRIER:
                    fence = clock
                for reg in instruction.dests:
                    ready[reg.file][reg.number], soonest[reg.file][reg.number] = done, start
                    units[reg.file][reg.number] = unit if is_load else wave.NO_UNIT
            total += (clock - began) * runs
        self.cycles = round(total) + max(drained - clock, 0)


def _runs_of_blocks(flow: Flow) -> list[float]:
    """A test that leaves a loop makes no arm of the rest of its body."""
    dominators, count = flow.dominators, len(flow.blocks)
    entries = [0] * count
    for block in range(count):
        for target in flow.logical[block] if dominators.reaches(block) else []:
            entries[target] += 1 if target > block else 0
    shares = [1.0] * count
    for block in range(1, count):
        above = dominators.parent[block] if dominators.reaches(block) else block - 1
        loop = flow.loop_of[block]
        if flow.depths[above] > flow.depths[block]:
            shares[block] = shares[flow.loop_of[above]]
        elif entries[block] == 1 and len(flow.logical[above]) > 1:
            goes_on = loop >= 0 and dominators.dominates(block, flow.latches[loop])
            share = _DIVERGENT_SHARE if flow.ending(above) == wave.SPLIT else _UNIFORM_SHARE
            shares[block] = shares[above] * (1 if goes_on else share)
        else:
            shares[block] = shares[above]
    deepest = len(_TRIPS_BY_DEPTH) - 1
    return [shares[block] * _TRIPS_BY_DEPTH[min(flow.depths[block], deepest)] for block in range(count)]
