"""Removes the code that selection made in vain: unused components, and jumps that go nowhere."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program, Reg

_JUMPS: Final = (wave.JUMP, wave.JUMP_IF, wave.JUMP_UNLESS, wave.JUMP_IF_NO_LANES)
_ONLY_GIVE_RESULTS: Final = frozenset(
    [
        wave.MOVE,
        wave.KEEP_LANES,
        wave.ALU,
        wave.DERIVATIVE,
        wave.SUBGROUP,
        wave.LOAD,
        wave.BUFFER_SIZE,
        wave.IS_HELPER,
        wave.BOUND,
        wave.CLEAR,
        wave.LANE_OFFSET,
        wave.AFFINE,
    ]
)


def clean_up(program: Program, trims: bool = True) -> None:
    """Unless it `trims` the results of loads, no instruction changes."""
    program.code = _without_needless_jumps(_without_dead_code(program, trims), program.label_count)
    _renumber(program)


def _without_dead_code(program: Program, trims: bool) -> list[Instruction]:
    writers: dict[Reg, list[Instruction]] = {}
    pending: list[Instruction] = []
    for instruction in program.code:
        if _is_removable(instruction):
            for reg in instruction.dests:
                writers.setdefault(reg, []).append(instruction)
        else:
            pending.append(instruction)
    needed: set[Instruction] = set()
    while pending:
        for reg in pending.pop().sources:
            if reg in writers:
                for writer in writers.pop(reg):
                    if writer not in needed:
                        needed.add(writer)
                        pending.append(writer)
    code = [instruction for instruction in program.code if instruction in needed or not _is_removable(instruction)]
    for instruction in code:
        if trims and (instruction.op == wave.LOAD or instruction.op == wave.IMAGE):
            _trim(instruction, writers)
    return code


def _is_removable(instruction: Instruction) -> bool:
    return instruction.op in _ONLY_GIVE_RESULTS or (instruction.op == wave.IMAGE and len(instruction.dests) > 0)


def _trim(instruction: Instruction, unused: dict[Reg, list[Instruction]]) -> None:
    """Drop unused elements from the end of a result, and from the start of a load."""
    access, dests = instruction.access, instruction.dests
    step = 2 if access is not None and access.size == 8 else 1
    while dests and dests[-1] in unused and dests[-step] in unused:
        dests = dests[:-step]
    while access is not None and dests and dests[0] in unused and dests[step - 1] in unused:
        dests = dests[step:]
        access.offset += access.size
    instruction.dests = dests


def _without_needless_jumps(code: list[Instruction], label_count: int) -> list[Instruction]:
    is_target = [False] * label_count
    reachable: list[Instruction] = []
    falls_through = True
    for instruction in code:  # Only a loop jumps backwards, and its label is reached from above.
        falls_through = falls_through or (instruction.op == wave.LABEL and is_target[instruction.number])
        if falls_through:
            reachable.append(instruction)
            if instruction.op in _JUMPS:
                is_target[instruction.number] = True
                falls_through = instruction.op != wave.JUMP
    is_target = [False] * label_count
    kept: list[Instruction] = []
    labels_ahead: set[int] = set()
    for instruction in reversed(reachable):
        if instruction.op == wave.LABEL:
            labels_ahead.add(instruction.number)
        elif instruction.op in _JUMPS and instruction.number in labels_ahead:
            continue
        else:
            if labels_ahead:
                labels_ahead.clear()
            if instruction.op in _JUMPS:
                is_target[instruction.number] = True
        kept.append(instruction)
    return [
        instruction for instruction in reversed(kept) if instruction.op != wave.LABEL or is_target[instruction.number]
    ]


def _renumber(program: Program) -> None:
    counts = [0, 0, 0]
    seen: set[Reg] = set()
    for instruction in program.code:
        for regs in (instruction.sources, instruction.dests):
            for reg in regs:
                if reg.file <= wave.MASK and reg not in seen:
                    seen.add(reg)
                    reg.number = counts[reg.file]
                    counts[reg.file] += 1
    program.register_counts = counts
