"""GLSL.std.450, by the formulas of its specification."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.arithmetic import from_float
from wavec.ir.core import Inst
from wavec.ir.operands import instruction_number
from wavec.simulator.code import ZERO, Code
from wavec.simulator.engine import isa
from wavec.simulator.number_types import F32, I32, width_in
from wavec.simulator.reference.arithmetic import columns_of, component_wise, dot
from wavec.simulator.reference.context import Translation
from wavec.simulator.reference.memory import load, store
from wavec.spirv import op
from wavec.spirv.enums import Glsl

_SIGNED_FIELDS: Final = (Glsl.PackSnorm4x8, Glsl.PackSnorm2x16, Glsl.UnpackSnorm4x8, Glsl.UnpackSnorm2x16)
_BYTE_FIELDS: Final = (Glsl.PackSnorm4x8, Glsl.PackUnorm4x8, Glsl.UnpackSnorm4x8, Glsl.UnpackUnorm4x8)


def translate_glsl(translation: Translation, inst: Inst) -> None:
    number, args = instruction_number(inst), inst.args[1:]
    if Glsl.Length <= number <= Glsl.Refract:
        operands = [translation.rows(arg) for arg in args]
        if number == Glsl.Refract:
            operands[2] = [translation.code.resized(operands[2][0], translation.type(args[2]), translation.type(inst))]
        rows = _Floats(translation.code, translation.result_type(inst)).geometric(number, operands)
    elif number == Glsl.Determinant or number == Glsl.MatrixInverse:
        floats, matrix = _Floats(translation.code, translation.result_type(inst)), columns_of(translation, args[0])
        rows = floats.inverse(matrix) if number == Glsl.MatrixInverse else [floats.determinant(matrix)]
    elif Glsl.PackSnorm4x8 <= number <= Glsl.UnpackDouble2x32:
        rows = _packing(translation.code, number, translation.rows(args[0]))
    elif number in (Glsl.Modf, Glsl.ModfStruct, Glsl.Frexp, Glsl.FrexpStruct):
        rows = _in_two_parts(translation, inst, number)
    elif Glsl.InterpolateAtCentroid <= number <= Glsl.InterpolateAtOffset:
        # There is one sample, so an input is the same all over its pixel.
        rows = load(translation, translation.pointer(args[0]), translation.shape(inst), False)
    else:
        component_wise(translation, inst, isa.GLSL + number, args)
        return
    translation.values[inst] = rows


@final
class _Floats:
    def __init__(self, code: Code, number_type: int) -> None:
        self.code = code
        self.type = number_type

    def of(self, operation: int, a: int, b: int = ZERO, c: int = ZERO) -> int:
        return self.code.same(operation, self.type, a, b, c)

    def literal(self, value: float) -> int:
        return self.code.constant(from_float(value, width_in(self.type)))

    def dot(self, left: list[int], right: list[int]) -> int:
        return dot(self.code, self.type, left, right)

    def cross(self, a: int, b: int, c: int, d: int) -> int:
        """a * b - c * d"""
        return self.of(op.FSub, self.of(op.FMul, a, b), self.of(op.FMul, c, d))

    def is_negative(self, row: int) -> int:
        return self.code.test(op.FOrdLessThan, self.type, row, ZERO)

    def geometric(self, number: int, operands: list[list[int]]) -> list[int]:
        x, y = operands[0], operands[min(1, len(operands) - 1)]
        lanes = range(len(x))
        if number == Glsl.Length or number == Glsl.Distance:
            x = x if number == Glsl.Length else [self.of(op.FSub, x[i], y[i]) for i in lanes]
            return [
                self.of(isa.GLSL + Glsl.FAbs, x[0]) if len(x) == 1 else self.of(isa.GLSL + Glsl.Sqrt, self.dot(x, x))
            ]
        if number == Glsl.Normalize:
            scale = self.of(isa.GLSL + Glsl.InverseSqrt, self.dot(x, x))
            return [self.of(op.FMul, row, scale) for row in x]
        if number == Glsl.Cross:
            return [self.cross(x[(i + 1) % 3], y[(i + 2) % 3], x[(i + 2) % 3], y[(i + 1) % 3]) for i in lanes]
        if number == Glsl.FaceForward:
            faces = self.is_negative(self.dot(operands[2], y))
            return [self.code.select(faces, row, self.of(op.FNegate, row)) for row in x]
        along = self.dot(y, x)
        if number == Glsl.Reflect:
            twice = self.of(op.FMul, along, self.literal(-2.0))
            return [self.of(isa.MULTIPLY_ADD, y[i], twice, x[i]) for i in lanes]
        eta, one = operands[2][0], self.literal(1.0)
        across = self.of(op.FSub, one, self.of(op.FMul, along, along))
        k = self.of(op.FSub, one, self.of(op.FMul, self.of(op.FMul, eta, eta), across))
        bend, is_reflected = (
            self.of(isa.MULTIPLY_ADD, eta, along, self.of(isa.GLSL + Glsl.Sqrt, k)),
            self.is_negative(k),
        )
        return [self.code.select(is_reflected, ZERO, self.cross(eta, x[i], bend, y[i])) for i in lanes]

    def cofactor(self, matrix: list[list[int]], column: int, row: int) -> int:
        minor = self.determinant([line[:row] + line[row + 1 :] for line in matrix[:column] + matrix[column + 1 :]])
        return self.of(op.FNegate, minor) if (column + row) % 2 else minor

    def determinant(self, matrix: list[list[int]]) -> int:
        if len(matrix) == 1:
            return matrix[0][0]
        return self.dot(matrix[0], [self.cofactor(matrix, 0, row) for row in range(len(matrix))])

    def inverse(self, matrix: list[list[int]]) -> list[int]:
        scale, size = self.of(op.FDiv, self.literal(1.0), self.determinant(matrix)), len(matrix)
        return [self.of(op.FMul, self.cofactor(matrix, at % size, at // size), scale) for at in range(size * size)]


def _packing(code: Code, number: int, rows: list[int]) -> list[int]:
    if number == Glsl.PackDouble2x32 or number == Glsl.UnpackDouble2x32:
        return code.repacked(rows, 32, 64) if number == Glsl.PackDouble2x32 else code.repacked(rows, 64, 32)
    if number == Glsl.PackHalf2x16:
        return code.repacked([code.alu(op.FConvert, F32, 16, row) for row in rows], 16, 32)
    if number == Glsl.UnpackHalf2x16:
        return [code.alu(op.FConvert, 16, F32, row) for row in code.repacked(rows, 32, 16)]
    floats, is_signed, width = _Floats(code, F32), number in _SIGNED_FIELDS, 8 if number in _BYTE_FIELDS else 16
    largest, lowest = floats.literal(float((1 << width - is_signed) - 1)), floats.literal(-1.0 if is_signed else 0.0)
    if number >= Glsl.UnpackSnorm2x16:
        conversion = op.ConvertSToF if is_signed else op.ConvertUToF
        rows = [
            floats.of(op.FDiv, code.alu(conversion, width, F32, row), largest) for row in code.repacked(rows, 32, width)
        ]
        return [floats.of(isa.GLSL + Glsl.FMax, row, lowest) for row in rows] if is_signed else rows
    rows = [
        floats.of(op.FMul, floats.of(isa.GLSL + Glsl.FClamp, row, lowest, floats.literal(1.0)), largest) for row in rows
    ]
    conversion = op.ConvertFToS if is_signed else op.ConvertFToU
    return code.repacked(
        [code.alu(conversion, F32, width, floats.of(isa.GLSL + Glsl.RoundEven, row)) for row in rows], width, 32
    )


def _in_two_parts(translation: Translation, inst: Inst, number: int) -> list[int]:
    code, rows, number_type = translation.code, translation.rows(inst.args[1]), translation.type(inst.args[1])
    pointer = translation.pointer(inst.args[2]) if len(inst.args) > 2 else None
    shape = translation.shape(inst).members[1] if pointer is None else pointer.shape or translation.shape(inst)
    if number == Glsl.Modf or number == Glsl.ModfStruct:
        seconds = [code.same(isa.GLSL + Glsl.Trunc, number_type, row) for row in rows]
        firsts = [code.same(op.FSub, number_type | isa.IS_PRECISE, rows[at], seconds[at]) for at in range(len(rows))]
    else:
        seconds = [code.resized(code.alu(isa.FREXP_EXPONENT, number_type, I32, row), I32, shape.type) for row in rows]
        firsts = [code.same(isa.FREXP_MANTISSA, number_type, row) for row in rows]
    if pointer is None:
        return firsts + seconds
    store(translation, pointer, shape, seconds, pointer.is_ordered)
    return firsts
