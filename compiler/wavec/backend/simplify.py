"""Removes the waste that only selection exposes, once vectors are apart and specialization constants are known."""

from __future__ import annotations

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program, Reg
from wavec.backend.select.cleanup import clean_up


def simplify(program: Program) -> None:
    if any(_jumps_on_constant(instruction) for instruction in program.code):
        program.code = [instruction for instruction in program.code if _settle(instruction)]
        clean_up(program)  # Removes what is now unreachable,
        clean_up(program)  # and then what only that code read.
    program.code = _without_repeats(program.code)


def _jumps_on_constant(instruction: Instruction) -> bool:
    is_conditional = instruction.op == wave.JUMP_IF or instruction.op == wave.JUMP_UNLESS
    return is_conditional and instruction.sources[0].file == wave.CONSTANT


def _settle(instruction: Instruction) -> bool:
    """Make a jump on a constant unconditional. Gives False if it is never taken."""
    if not _jumps_on_constant(instruction):
        return True
    is_taken = (instruction.sources[0].number != 0) == (instruction.op == wave.JUMP_IF)
    instruction.op, instruction.sources = wave.JUMP, []
    return is_taken


def _without_repeats(code: list[Instruction]) -> list[Instruction]:
    """Reuse arithmetic done since the last control instruction, so by the same lanes, on registers written once."""
    is_rewritten: dict[Reg, bool] = {}
    for instruction in code:
        for reg in instruction.dests:
            is_rewritten[reg] = reg.is_variable or reg in is_rewritten
    replacements: dict[Reg, Reg] = {}
    known: dict[tuple[int, ...], Instruction] = {}
    kept: list[Instruction] = []
    for instruction in code:
        if instruction.op <= wave.TRAP and known:
            known = {}
        if replacements:
            instruction.sources = [replacements.get(reg, reg) for reg in instruction.sources]
        if instruction.op == wave.ALU or instruction.op == wave.AFFINE:
            key = [instruction.op, instruction.number, instruction.dests[0].file, *instruction.widths]
            key += [reg.number * 8 + reg.file for reg in instruction.sources]
            earlier = known.setdefault(tuple(key), instruction)
            if earlier is not instruction and not any(
                is_rewritten.get(reg, False) for reg in instruction.sources + instruction.dests + earlier.dests
            ):
                replacements.update(zip(instruction.dests, earlier.dests, strict=True))
                continue
        kept.append(instruction)
    return kept
