"""Removes the waste that only selection exposes, once vectors are apart and specialization constants are known."""

from __future__ import annotations

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program, Reg
from wavec.backend.select.cleanup import clean_up
from wavec.ir.structure import mix


def simplify(program: Program) -> None:
    settle_jumps(program)
    program.code = _without_repeats(program)


def settle_jumps(program: Program) -> None:
    if any(_jumps_on_constant(instruction) for instruction in program.code):
        program.code = [instruction for instruction in program.code if _settle(instruction)]
        clean_up(program)  # Removes what is now unreachable,
        clean_up(program)  # and then what only that code read.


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


def _without_repeats(program: Program) -> list[Instruction]:
    """Reuse arithmetic done since the last control instruction, so by the same lanes, on registers written once."""
    is_written, is_rewritten, is_replaced = program.new_mark(), program.new_mark(), program.new_mark()
    for instruction in program.code:
        for reg in instruction.dests:
            reg.mark = is_rewritten if reg.is_variable or reg.mark >= is_written else is_written
    replacements: dict[Reg, Reg] = {}
    known: dict[int, Instruction] = {}
    kept: list[Instruction] = []
    for instruction in program.code:
        if instruction.op <= wave.TRAP and known:
            known.clear()
        if _any_marked(instruction.sources, is_replaced):
            instruction.sources = [replacements.get(reg, reg) for reg in instruction.sources]
        if instruction.op == wave.ALU or instruction.op == wave.AFFINE:
            earlier = known.setdefault(_hash(instruction), instruction)
            if (
                earlier is not instruction
                and _computes_the_same(earlier, instruction)
                and not _any_marked(instruction.sources + instruction.dests + earlier.dests, is_rewritten)
            ):
                for reg, replacement in zip(instruction.dests, earlier.dests, strict=True):
                    reg.mark, replacements[reg] = is_replaced, replacement
                continue
        kept.append(instruction)
    return kept


def _any_marked(regs: list[Reg], mark: int) -> bool:
    for reg in regs:
        if reg.mark == mark:
            return True
    return False


def _hash(instruction: Instruction) -> int:
    key = mix(mix(instruction.op, instruction.number), instruction.dests[0].file)
    for width in instruction.widths:
        key = mix(key, width)
    for reg in instruction.sources:
        key = mix(key, reg.number * 8 + reg.file)
    return key


def _computes_the_same(first: Instruction, second: Instruction) -> bool:
    return (
        first.op == second.op
        and first.number == second.number
        and first.dests[0].file == second.dests[0].file
        and first.widths == second.widths
        and [(reg.file, reg.number) for reg in first.sources] == [(reg.file, reg.number) for reg in second.sources]
    )
