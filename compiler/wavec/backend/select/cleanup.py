"""Removes the code that selection made in vain: unused components, and jumps that go nowhere."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program, Reg
from wavec.spirv.opcode_traits import opcode_set

_IS_JUMP: Final = opcode_set([wave.JUMP, wave.JUMP_IF, wave.JUMP_UNLESS, wave.JUMP_IF_NO_LANES])
_ONLY_GIVE_RESULTS: Final = opcode_set(
    [
        wave.MOVE,
        wave.KEEP_LANES,
        wave.ALU,
        wave.DERIVATIVE,
        wave.SUBGROUP,
        wave.BUFFER_SIZE,
        wave.IS_HELPER,
        wave.CLEAR,
        wave.LANE_OFFSET,
        wave.AFFINE,
    ]
)


def clean_up(program: Program, trims: bool = True) -> None:
    """Unless it `trims` the results of loads, no instruction changes."""
    program.code = _without_needless_jumps(without_dead_code(program, trims), program.label_count)
    _renumber(program)


def without_dead_code(program: Program, trims: bool) -> list[Instruction]:
    """One backward sweep marks the registers that are read. A writer that it passes in vain waits for a back edge."""
    is_read = program.new_mark()
    waiting: dict[Reg, list[Instruction]] = {}
    revived: list[Instruction] = []
    for instruction in reversed(program.code):
        if not _is_needed(instruction, is_read):
            for reg in instruction.dests:
                waiting.setdefault(reg, []).append(instruction)
            continue
        _mark_sources(instruction, is_read, waiting, revived)
        while revived:
            _mark_sources(revived.pop(), is_read, waiting, revived)
    code = [instruction for instruction in program.code if _is_needed(instruction, is_read)]
    for instruction in code:
        if trims and (instruction.op == wave.LOAD or instruction.op == wave.IMAGE) and not instruction.is_ordered():
            _trim(instruction, is_read)
    return code


def _is_needed(instruction: Instruction, is_read: int) -> bool:
    for reg in instruction.dests:
        if reg.mark == is_read:
            return True
    if instruction.op == wave.LOAD or (instruction.op == wave.IMAGE and instruction.dests):
        return instruction.is_ordered()
    return not _ONLY_GIVE_RESULTS[instruction.op]


def _mark_sources(
    instruction: Instruction, is_read: int, waiting: dict[Reg, list[Instruction]], revived: list[Instruction]
) -> None:
    for reg in instruction.sources:
        if reg.mark != is_read and reg.file <= wave.MASK:
            reg.mark = is_read
            if reg in waiting:
                revived += waiting.pop(reg)


def _trim(instruction: Instruction, is_read: int) -> None:
    """Drop unused elements from the end of a result, and from the start of a load."""
    access, dests = instruction.access, instruction.dests
    step = 2 if access is not None and access.size == 8 else 1
    while dests and dests[-1].mark != is_read and dests[-step].mark != is_read:
        dests = dests[:-step]
    while access is not None and dests and dests[0].mark != is_read and dests[step - 1].mark != is_read:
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
            if _IS_JUMP[instruction.op]:
                is_target[instruction.number] = True
                falls_through = instruction.op != wave.JUMP
    is_target = [False] * label_count
    kept: list[Instruction] = []
    lies_ahead = [False] * label_count  # Whether nothing but labels stands between here and there.
    labels_ahead: list[Instruction] = []
    for instruction in reversed(reachable):
        if instruction.op == wave.LABEL:
            lies_ahead[instruction.number] = True
            labels_ahead.append(instruction)
        elif _IS_JUMP[instruction.op] and lies_ahead[instruction.number]:
            continue
        else:
            while labels_ahead:
                lies_ahead[labels_ahead.pop().number] = False
            if _IS_JUMP[instruction.op]:
                is_target[instruction.number] = True
        kept.append(instruction)
    return [
        instruction for instruction in reversed(kept) if instruction.op != wave.LABEL or is_target[instruction.number]
    ]


def _renumber(program: Program) -> None:
    is_seen = program.new_mark()
    program.register_counts = [0, 0, 0]
    for instruction in program.code:
        _number_new(instruction.sources, is_seen, program.register_counts)
        _number_new(instruction.dests, is_seen, program.register_counts)


def _number_new(regs: list[Reg], is_seen: int, counts: list[int]) -> None:
    for reg in regs:
        if reg.mark != is_seen and reg.file <= wave.MASK:
            reg.mark = is_seen
            reg.number = counts[reg.file]
            counts[reg.file] += 1
