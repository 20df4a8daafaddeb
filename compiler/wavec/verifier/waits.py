"""Notices a lost wait on memory that others write. No run can: on made-up inputs a wait ends at once or never."""

from collections.abc import Set

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program

LOST_WAIT = "the output lacks a loop in which the input reads coherent or volatile memory, perhaps to wait"


def has_lost_a_wait(reference: Program, optimised: Program, covered_blocks: Set[int]) -> bool:
    """Unrolling removes such a loop too, but keeps its reads."""
    loops, reads = _polling(reference, covered_blocks)
    if not loops:
        return False
    loops_left, reads_left = _polling(optimised, covered_blocks)
    return loops_left < loops and reads_left < reads


def _polling(program: Program, covered_blocks: Set[int]) -> tuple[int, int]:
    """How many loops hold a read that could see another's write, and how many such reads there are."""
    reads, has_run = 0, True
    reads_at_label: dict[int, int] = {}
    loops: set[int] = set()
    for instruction in program.code:
        if instruction.op == wave.COVER:
            has_run = instruction.number in covered_blocks
        elif instruction.op == wave.LABEL:
            reads_at_label[instruction.number] = reads
        elif wave.JUMP <= instruction.op <= wave.JUMP_IF_NO_LANES:
            if reads_at_label.get(instruction.number, reads) < reads:
                loops.add(instruction.number)
        elif has_run and _polls(instruction):
            reads += 1
    return len(loops), reads


def _polls(instruction: Instruction) -> bool:
    return instruction.op == wave.ATOMIC or (bool(instruction.dests) and instruction.is_ordered())
