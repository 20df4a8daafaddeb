"""Appends instructions to a wave program, choosing the unit and register file of each."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program, Reg
from wavec.ir.arithmetic import GLSL, NO_RESULT, OPERATIONS, evaluate, from_float
from wavec.spirv import op
from wavec.spirv.enums import Glsl
from wavec.spirv.opcode_traits import opcodes_in, opcodes_named

UNDEFINED: Final = Reg(wave.UNDEFINED, 0)
ZERO: Final = Reg(wave.CONSTANT, 0)
WORD_MASK: Final = 0xFFFFFFFF

_ALL_32_BITS: Final = [[32] * (operands + 1) for operands in range(4)]
_LOGICAL: Final = frozenset(opcodes_named("OpLogical"))
_SCALAR_OPERATIONS: Final = frozenset(
    [
        *opcodes_in("Bit"),
        *opcodes_named("OpULess", "OpSLess", "OpUGreater", "OpSGreater"),
        *(op.IAdd, op.ISub, op.IMul, op.SNegate, op.UDiv, op.SDiv, op.UMod, op.SRem, op.SMod),
        *(op.IEqual, op.INotEqual, op.UConvert, op.SConvert, op.Select),
        *(wave.UNSIGNED_MULTIPLY_HIGH, wave.SIGNED_MULTIPLY_HIGH),
        *(GLSL + number for number in (Glsl.SAbs, Glsl.SSign, Glsl.FindILsb, Glsl.FindSMsb, Glsl.FindUMsb)),
        *(GLSL + number for number in (Glsl.UMin, Glsl.SMin, Glsl.UMax, Glsl.SMax, Glsl.UClamp, Glsl.SClamp)),
    ]
)


class CannotSelectError(Exception):
    """The entry point has no wave program. The message says why."""


@final
@mypyc_attr(acyclic=True)
class Num:
    """One number or boolean: a register, or two for 64 bits."""

    def __init__(self, regs: list[Reg], width: int) -> None:
        self.regs = regs
        self.width = width

    def bits(self) -> int:
        """Its value if it is a constant, else `NO_RESULT`."""
        low, high = self.regs[0], self.regs[-1]
        if low.file != wave.CONSTANT or high.file != wave.CONSTANT:
            return NO_RESULT
        return low.number | high.number << 32 if self.width == 64 else low.number


def constant(bits: int, width: int = 32) -> Num:
    bits &= (1 << width) - 1
    if width == 64:
        return Num([Reg(wave.CONSTANT, bits & WORD_MASK), Reg(wave.CONSTANT, bits >> 32)], 64)
    return Num([Reg(wave.CONSTANT, bits)], width)


def float_constant(value: float, width: int) -> Num:
    return constant(from_float(value, width), width)


def word(reg: Reg) -> Num:
    return Num([reg], 32)


def split_words(words: list[Reg], width: int) -> list[Num]:
    if width == 64:
        return [Num(words[position : position + 2], 64) for position in range(0, len(words), 2)]
    return [Num([reg], width) for reg in words]


def join_words(numbers: list[Num]) -> list[Reg]:
    return [reg for number in numbers for reg in number.regs]


@final
class Builder:
    def __init__(self, program: Program, uses_scalar_unit: bool, folds: bool) -> None:
        self.program = program
        self.code = program.code
        self.uses_scalar_unit = uses_scalar_unit
        self.folds = folds
        self.result_is_uniform = False  # Whether the SPIR-V instruction being selected is uniform.

    def reg(self, file: int) -> Reg:
        counts = self.program.register_counts
        counts[file] += 1
        return Reg(file, counts[file] - 1)

    def label(self) -> int:
        self.program.label_count += 1
        return self.program.label_count - 1

    def emit(self, operation: int, unit: int, dests: list[Reg], sources: list[Reg], number: int = 0) -> Instruction:
        instruction = Instruction(operation, unit, dests, sources, number)
        self.code.append(instruction)
        return instruction

    def cannot_simulate(self, reason: str) -> None:
        self.program.unsupported = self.program.unsupported or reason

    def result_regs(self, width: int, scalar: bool) -> list[Reg]:
        if width == 1:
            return [self.reg(wave.MASK)]
        file = wave.SCALAR if scalar else wave.VECTOR
        return [self.reg(file)] if width <= 32 else [self.reg(file) for _ in range((width + 31) // 32)]

    def assign(self, dest: Reg, source: Reg) -> None:
        """Set the active lanes of a register that other instructions write too."""
        if dest.file == wave.MASK:
            self.emit(wave.KEEP_LANES, wave.SALU, [dest], [dest, source])
        else:
            on_scalar_unit = dest.file == wave.SCALAR and source.file != wave.VECTOR
            self.emit(wave.MOVE, wave.SALU if on_scalar_unit else wave.VALU, [dest], [source])

    def copy(self, source: Reg, file: int) -> Reg:
        dest = self.reg(file)
        if file == wave.MASK:
            self.emit(wave.KEEP_LANES, wave.SALU, [dest], [UNDEFINED, source])
        else:
            self.assign(dest, source)
        return dest

    def in_scalar(self, uniform: Reg) -> Reg:
        return self.copy(uniform, wave.SCALAR) if uniform.file == wave.VECTOR else uniform

    def alu(self, operation: int, operands: list[Num], width: int = 0) -> Num:
        """`width` is the result's, if not that of the first operand."""
        width = width or operands[0].width
        if self.folds:
            folded = _folded(operation, operands, width)
            if folded is not None:
                return folded
        sources = join_words(operands)
        scalar = self.uses_scalar_unit and operation in _SCALAR_OPERATIONS
        for source in sources:
            if source.file == wave.VECTOR or (source.file == wave.MASK and not self.result_is_uniform):
                scalar = False
        unit = wave.SALU if scalar or operation in _LOGICAL else wave.VALU
        instruction = self.emit(wave.ALU, unit, self.result_regs(width, scalar), sources, operation)
        instruction.widths = _widths(operands, width)
        return Num(instruction.dests, width)

    def select(self, condition: Num, chosen: Num, otherwise: Num) -> Num:
        return self.alu(op.Select, [condition, chosen, otherwise], chosen.width)

    def resize(self, number: Num, width: int, conversion: int = op.UConvert) -> Num:
        return number if number.width == width else self.alu(conversion, [number], width)

    def chain(self, operation: int, numbers: list[Num]) -> Num:
        result = numbers[0]
        for number in numbers[1:]:
            result = self.alu(operation, [result, number])
        return result

    def dot(self, left: list[Num], right: list[Num]) -> Num:
        """In the order of the constant folder, so that the two round alike."""
        total = self.alu(op.FMul, [left[0], right[0]])
        for lane in range(1, len(left)):
            total = self.alu(wave.MULTIPLY_ADD, [left[lane], right[lane], total])
        return total


def _widths(operands: list[Num], width: int) -> list[int]:
    for operand in operands:
        if operand.width != 32:
            return [*[operand.width for operand in operands], width]
    is_common = width == 32 and len(operands) < len(_ALL_32_BITS)
    return _ALL_32_BITS[len(operands)] if is_common else [32] * len(operands) + [width]


def _folded(operation: int, operands: list[Num], width: int) -> Num | None:
    first = operands[0].bits()
    if first == NO_RESULT:
        return None
    if operation == op.Select:
        return operands[1 if first else 2]
    values = [operand.bits() for operand in operands]
    if operation not in OPERATIONS or NO_RESULT in values:
        return None
    bits = evaluate(operation, values, operands[0].width, width)
    return None if bits == NO_RESULT else constant(bits, width)
