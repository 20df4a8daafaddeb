"""Division as the hardware does it, for programs that are measured. Two by one divisor then share its reciprocal."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.select.builder import Builder, Num, constant, float_constant, word
from wavec.spirv import op

DIVISIONS: Final = (op.FDiv, op.UDiv, op.UMod)
_JUST_UNDER_2_TO_32: Final = 0x4F7FFFFE


def divide(builder: Builder, operation: int, dividend: Num, divisor: Num) -> Num:
    if divisor.bits() >= 0 or divisor.width != 32:
        return builder.alu(operation, [dividend, divisor])
    one = float_constant(1.0, 32)
    if operation == op.FDiv:
        return builder.alu(op.FMul, [dividend, builder.alu(op.FDiv, [one, divisor])])
    rough = builder.alu(op.FDiv, [one, builder.alu(op.ConvertUToF, [divisor])])
    inverse = builder.alu(op.ConvertFToU, [builder.alu(op.FMul, [rough, constant(_JUST_UNDER_2_TO_32)])])
    if divisor.regs[0].file == wave.SCALAR:
        inverse = word(builder.in_scalar(inverse.regs[0]))
    error = builder.alu(op.SNegate, [builder.alu(op.IMul, [inverse, divisor])])
    inverse = builder.alu(op.IAdd, [inverse, builder.alu(wave.UNSIGNED_MULTIPLY_HIGH, [inverse, error])])
    quotient = builder.alu(wave.UNSIGNED_MULTIPLY_HIGH, [dividend, inverse])
    rest = builder.alu(op.ISub, [dividend, builder.alu(op.IMul, [quotient, divisor])])
    for _ in range(2):  # The estimate may be two too low.
        is_low = builder.alu(op.UGreaterThanEqual, [rest, divisor], 1)
        quotient = builder.select(is_low, builder.alu(op.IAdd, [quotient, constant(1)]), quotient)
        rest = builder.select(is_low, builder.alu(op.ISub, [rest, divisor]), rest)
    return quotient if operation == op.UDiv else rest
