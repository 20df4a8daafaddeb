"""Selects GLSL.std.450. What is not component-wise is expanded by the formulas of its specification."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.select.arithmetic import Matrix, component_wise, matrix_of
from wavec.backend.select.builder import Builder, Num, float_constant, join_words
from wavec.backend.select.composites import pack, unpack
from wavec.backend.select.context import Selection
from wavec.backend.select.memory import load, store
from wavec.ir.arithmetic import GLSL
from wavec.ir.core import Inst
from wavec.ir.operands import instruction_number
from wavec.spirv import op
from wavec.spirv.enums import Glsl

# Whether the format is signed, and the bits of each field.
_PACKED: Final = {
    Glsl.PackSnorm4x8: (True, 8),
    Glsl.PackUnorm4x8: (False, 8),
    Glsl.PackSnorm2x16: (True, 16),
    Glsl.PackUnorm2x16: (False, 16),
    Glsl.UnpackSnorm4x8: (True, 8),
    Glsl.UnpackUnorm4x8: (False, 8),
    Glsl.UnpackSnorm2x16: (True, 16),
    Glsl.UnpackUnorm2x16: (False, 16),
}


def select_glsl(selection: Selection, inst: Inst) -> None:
    builder, number, args = selection.builder, instruction_number(inst), inst.args[1:]
    if Glsl.Length <= number <= Glsl.Refract:
        selection.define_numbers(inst, _geometric(builder, number, [selection.numbers(arg) for arg in args]))
    elif Glsl.PackSnorm4x8 <= number <= Glsl.UnpackDouble2x32:
        selection.define_numbers(inst, _packing(selection, number, selection.numbers(args[0])))
    elif number == Glsl.Determinant:
        selection.define(inst, _determinant(builder, matrix_of(selection, args[0])).regs)
    elif number == Glsl.MatrixInverse:
        selection.define_numbers(inst, _inverse(builder, matrix_of(selection, args[0])))
    elif number in (Glsl.Modf, Glsl.ModfStruct, Glsl.Frexp, Glsl.FrexpStruct):
        _select_two_results(selection, inst, number)
    elif Glsl.InterpolateAtCentroid <= number <= Glsl.InterpolateAtOffset:
        # The model has one sample, so an input is the same all over its pixel.
        selection.define(inst, load(selection, selection.pointer(args[0]), selection.layout(inst), False))
    else:
        component_wise(selection, inst, GLSL + number, args)


def _geometric(builder: Builder, number: int, operands: list[list[Num]]) -> list[Num]:
    first, last = operands[0], operands[-1]
    zero, one = float_constant(0, first[0].width), float_constant(1, first[0].width)
    lanes = range(len(first))
    if number == Glsl.Length or number == Glsl.Distance:
        span = first if number == Glsl.Length else [builder.alu(op.FSub, [first[i], last[i]]) for i in lanes]
        if len(span) == 1:
            return [builder.alu(GLSL + Glsl.FAbs, span)]
        return [builder.alu(GLSL + Glsl.Sqrt, [builder.dot(span, span)])]
    if number == Glsl.Normalize:
        scale = builder.alu(GLSL + Glsl.InverseSqrt, [builder.dot(first, first)])
        return [builder.alu(op.FMul, [lane, scale]) for lane in first]
    if number == Glsl.Cross:
        return [_difference(builder, first[i - 2], last[i - 1], first[i - 1], last[i - 2]) for i in lanes]
    if number == Glsl.FaceForward:
        faces = builder.alu(op.FOrdLessThan, [builder.dot(last, operands[1]), zero], 1)
        return [builder.select(faces, lane, builder.alu(op.FNegate, [lane])) for lane in first]
    normal = operands[1]
    cosine = builder.dot(normal, first)
    if number == Glsl.Reflect:
        scale = builder.alu(op.FMul, [cosine, float_constant(-2, cosine.width)])
        return [builder.alu(wave.MULTIPLY_ADD, [normal[i], scale, first[i]]) for i in lanes]
    eta = builder.resize(last[0], cosine.width, op.FConvert)
    sine_squared = _difference(builder, one, one, cosine, cosine)
    k = _difference(builder, one, one, builder.alu(op.FMul, [eta, eta]), sine_squared)
    scale = builder.alu(wave.MULTIPLY_ADD, [eta, cosine, builder.alu(GLSL + Glsl.Sqrt, [k])])
    reflects = builder.alu(op.FOrdLessThan, [k, zero], 1)
    return [builder.select(reflects, zero, _difference(builder, eta, first[i], scale, normal[i])) for i in lanes]


def _difference(builder: Builder, a: Num, b: Num, c: Num, d: Num) -> Num:
    """a * b - c * d"""
    return builder.alu(op.FSub, [builder.alu(op.FMul, [a, b]), builder.alu(op.FMul, [c, d])])


def _cofactor(builder: Builder, matrix: Matrix, column: int, row: int) -> Num:
    minor = [[other[r] for r in range(len(other)) if r != row] for c, other in enumerate(matrix) if c != column]
    value = _determinant(builder, minor)
    return builder.alu(op.FNegate, [value]) if (column + row) % 2 else value


def _determinant(builder: Builder, matrix: Matrix) -> Num:
    if len(matrix) == 1:
        return matrix[0][0]
    return builder.dot(matrix[0], [_cofactor(builder, matrix, 0, row) for row in range(len(matrix))])


def _inverse(builder: Builder, matrix: Matrix) -> list[Num]:
    size = range(len(matrix))
    cofactors = [[_cofactor(builder, matrix, column, row) for row in size] for column in size]
    scale = builder.alu(op.FDiv, [float_constant(1, matrix[0][0].width), builder.dot(matrix[0], cofactors[0])])
    return [builder.alu(op.FMul, [cofactors[row][column], scale]) for column in size for row in size]


def _packing(selection: Selection, number: int, lanes: list[Num]) -> list[Num]:
    builder = selection.builder
    if number == Glsl.PackDouble2x32 or number == Glsl.UnpackDouble2x32:
        return lanes
    if number == Glsl.PackHalf2x16:
        return pack(selection, [builder.alu(op.FConvert, [lane], 16) for lane in lanes], 32)
    if number == Glsl.UnpackHalf2x16:
        return [builder.alu(op.FConvert, [half], 32) for half in unpack(selection, lanes[0], 16)]
    signed, bits = _PACKED[number]
    scale = float_constant((1 << (bits - 1 if signed else bits)) - 1, 32)
    lowest, one = float_constant(-1 if signed else 0, 32), float_constant(1, 32)
    results: list[Num] = []
    if number >= Glsl.UnpackSnorm2x16:
        for field in unpack(selection, lanes[0], bits):
            value = builder.alu(
                op.FDiv, [builder.alu(op.ConvertSToF if signed else op.ConvertUToF, [field], 32), scale]
            )
            results.append(builder.alu(GLSL + Glsl.FMax, [value, lowest]) if signed else value)
        return results
    for lane in lanes:
        value = builder.alu(op.FMul, [builder.alu(GLSL + Glsl.FClamp, [lane, lowest, one]), scale])
        rounded = builder.alu(GLSL + Glsl.RoundEven, [value])
        results.append(builder.alu(op.ConvertFToS if signed else op.ConvertFToU, [rounded], bits))
    return pack(selection, results, 32)


def _select_two_results(selection: Selection, inst: Inst, number: int) -> None:
    builder, lanes = selection.builder, selection.numbers(inst.args[1])
    pointer = selection.pointer(inst.args[2]) if len(inst.args) > 2 else None
    layout = selection.layout(inst).members[1] if pointer is None else pointer.layout or selection.layout(inst)
    if number == Glsl.Modf or number == Glsl.ModfStruct:
        seconds = [builder.alu(GLSL + Glsl.Trunc, [lane]) for lane in lanes]
        firsts = [builder.alu(op.FSub, [lanes[i], seconds[i]]) for i in range(len(lanes))]
    else:
        width = selection.layouts.leaves(layout)[0][1].size * 8
        seconds = [builder.resize(builder.alu(wave.FREXP_EXPONENT, [lane], 32), width, op.SConvert) for lane in lanes]
        firsts = [builder.alu(wave.FREXP_MANTISSA, [lane]) for lane in lanes]
    if pointer is not None:
        store(selection, pointer, layout, join_words(seconds))
    selection.define_numbers(inst, firsts + seconds if pointer is None else firsts)
