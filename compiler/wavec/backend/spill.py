"""Spilling. A spilled value lives in its slot, and has a register only at the instructions that mention it."""

from __future__ import annotations

from heapq import heappop, heappush

from wavec.backend.intervals import Interval, Liveness
from wavec.backend.program import CONSTANT, MOVE, RELOAD, SALU, SPILL, VECTOR, VMEM, Instruction, Reg


def choose_spills(liveness: Liveness, intervals: list[Interval], file: int, limit: int) -> None:
    """Mark intervals until no point needs more than `limit` registers, the most rarely used for their length first.

    One sweep is enough: at the points already passed, a spilled value needs at most the register that it had.
    """
    waiting = sorted(intervals, key=lambda interval: interval.start)
    ending = [0] * (2 * len(liveness.code) + 1)
    candidates: list[tuple[float, int]] = []
    started = live = 0
    for point in range(2 * len(liveness.code)):
        while started < len(waiting) and waiting[started].start == point:
            interval = waiting[started]
            heappush(candidates, (interval.weight / (interval.end - interval.start + 1), started))
            ending[interval.end] += 1
            started += 1
            live += 1
        instruction = liveness.code[point // 2]
        regs = instruction.dests if point % 2 else instruction.sources
        if live + len(regs) > limit:
            operands = {liveness.of(reg) for reg in regs if reg.file == file}
            room = limit - len([operand for operand in operands if operand.is_spilled])
            kept: list[tuple[float, int]] = []
            while live > room:
                candidate = heappop(candidates)
                victim = waiting[candidate[1]]
                if victim in operands:
                    kept.append(candidate)
                elif victim.end >= point:
                    victim.is_spilled = True
                    ending[victim.end] -= 1
                    live -= 1
            for candidate in kept:
                heappush(candidates, candidate)
        live -= ending[point]


def insert_spill_code(liveness: Liveness, files: list[list[Interval]]) -> list[Instruction]:
    """The code with reloads and spills. The intervals of their temporary registers are added to `files`."""
    code: list[Instruction] = []
    for index, instruction in enumerate(liveness.code):
        if instruction.op == MOVE and instruction.sources[0].file < CONSTANT:
            if liveness.of(instruction.sources[0]) is liveness.of(instruction.dests[0]):
                continue
        if not _any_spilled(liveness, instruction.sources) and not _any_spilled(liveness, instruction.dests):
            code.append(instruction)
            continue
        reloaded: dict[Interval, Reg] = {}
        spilled: dict[Interval, Reg] = {}
        instruction.sources = [_stand_in(liveness, reg, 2 * index, reloaded, files) for reg in instruction.sources]
        instruction.dests = [_stand_in(liveness, reg, 2 * index + 1, spilled, files) for reg in instruction.dests]
        for slot, reg in reloaded.items():
            code.append(Instruction(RELOAD, VMEM if reg.file == VECTOR else SALU, [reg], [], slot.number))
        code.append(instruction)
        for slot, reg in spilled.items():
            code.append(Instruction(SPILL, VMEM if reg.file == VECTOR else SALU, [], [reg], slot.number))
    return code


def _any_spilled(liveness: Liveness, regs: list[Reg]) -> bool:
    for reg in regs:
        if reg.file < CONSTANT and liveness.of(reg).is_spilled:
            return True
    return False


def _stand_in(
    liveness: Liveness, reg: Reg, point: int, chosen: dict[Interval, Reg], files: list[list[Interval]]
) -> Reg:
    if reg.file >= CONSTANT or not (interval := liveness.of(reg)).is_spilled:
        return reg
    if interval not in chosen:
        chosen[interval] = Reg(reg.file, 0)
        files[reg.file].append(Interval(chosen[interval], point, point))
    return chosen[interval]
