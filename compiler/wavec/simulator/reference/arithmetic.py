"""Arithmetic. A sum of products is rounded after each step, from the first to the last, as on the model machine."""

from __future__ import annotations

import math
from typing import Final

from wavec.ir.arithmetic import from_float
from wavec.ir.core import Inst
from wavec.ir.types import lane_count
from wavec.simulator.code import NOT_CONSTANT, ZERO, Code
from wavec.simulator.engine import isa
from wavec.simulator.number_types import BOOL, I32, is_float, width_in
from wavec.simulator.reference.context import Translation
from wavec.spirv import op
from wavec.spirv.enums import Glsl

_SAME_AS: Final = {op.VectorTimesScalar: op.FMul, op.MatrixTimesScalar: op.FMul, op.FmaKHR: isa.GLSL + Glsl.Fma}
_ON_SIGNED: Final = frozenset(
    [
        *(op.SLessThan, op.SLessThanEqual, op.SGreaterThan, op.SGreaterThanEqual),
        *[isa.GLSL + number for number in (Glsl.SMin, Glsl.SMax, Glsl.SClamp)],
    ]
)
_COMPARES: Final = frozenset(
    [
        *range(op.IEqual, op.FUnordGreaterThanEqual + 1),
        *[
            isa.GLSL + number
            for number in (*range(Glsl.FMin, Glsl.SClamp + 1), Glsl.Step, Glsl.NMin, Glsl.NMax, Glsl.NClamp)
        ],
    ]
)
_WIDTH_PARTS: Final = {
    op.Fwidth: [op.DPdx, op.DPdy],
    op.FwidthFine: [op.DPdxFine, op.DPdyFine],
    op.FwidthCoarse: [op.DPdxCoarse, op.DPdyCoarse],
}


def translate_component_wise(translation: Translation, inst: Inst) -> None:
    operation = _SAME_AS.get(inst.op, inst.op)
    if inst.op == op.MatrixTimesScalar and not is_float(translation.type(inst)):
        operation = op.IMul
    component_wise(translation, inst, operation, inst.args)


def component_wise(translation: Translation, inst: Inst, operation: int, args: list[Inst]) -> None:
    """A scalar operand goes with every component."""
    code, source, result = translation.code, translation.type(args[0]), translation.result_type(inst)
    columns = [translation.rows(arg) for arg in args]
    if operation == isa.GLSL + Glsl.Ldexp:
        exponent = width_in(translation.type(args[1])) | isa.IS_SIGNED
        columns[1] = [code.resized(row, exponent, I32) for row in columns[1]]
    rows: list[int] = []
    for lane in range(len(columns[0])):
        operands = [column[lane % len(column)] for column in columns]
        if operation in _COMPARES:
            is_signed = operation in _ON_SIGNED or (source & isa.IS_SIGNED and operation <= op.INotEqual)
            for other in operands[1:]:
                translation.watch(source & ~isa.IS_SIGNED | (isa.IS_SIGNED if is_signed else 0), operands[0], other)
        elif operation == op.IsInf and source & isa.FORMAT == width_in(source):
            translation.watch(source, operands[0], code.constant(from_float(math.inf, width_in(source))))
        elif operation == op.BitwiseAnd and code.bits_of(operands[1]) != NOT_CONSTANT:
            code.tested.add((width_in(source), code.bits_of(operands[1])))
        operands += [ZERO, ZERO, ZERO]
        rows.append(code.alu(operation, source, result, operands[0], operands[1], operands[2], operands[3]))
    translation.values[inst] = rows


def dot(code: Code, number_type: int, left: list[int], right: list[int]) -> int:
    total = code.same(op.FMul, number_type, left[0], right[0])
    for lane in range(1, len(left)):
        total = code.same(isa.MULTIPLY_ADD, number_type, left[lane], right[lane], total)
    return total


def translate_dot(translation: Translation, inst: Inst) -> None:
    left, right = translation.rows(inst.args[0]), translation.rows(inst.args[1])
    translation.values[inst] = [dot(translation.code, translation.result_type(inst), left, right)]


def translate_any_or_all(translation: Translation, inst: Inst) -> None:
    rows = translation.rows(inst.args[0])
    total = rows[0]
    for row in rows[1:]:
        total = translation.code.same(op.LogicalOr if inst.op == op.Any else op.LogicalAnd, BOOL, total, row)
    translation.values[inst] = [total]


def columns_of(translation: Translation, value: Inst) -> list[list[int]]:
    """A vector is one column."""
    rows, value_type = translation.rows(value), value.result_type()
    height = lane_count(value_type.args[0]) if value_type.op == op.TypeMatrix else len(rows)
    return [rows[start : start + height] for start in range(0, len(rows), height)]


def _flipped(lines: list[list[int]]) -> list[list[int]]:
    return [[line[position] for line in lines] for position in range(len(lines[0]))]


def translate_matrix(translation: Translation, inst: Inst) -> None:
    left = columns_of(translation, inst.args[0])
    left = left if inst.op == op.VectorTimesMatrix else _flipped(left)
    if inst.op == op.Transpose:
        translation.values[inst] = [row for line in left for row in line]
        return
    right = columns_of(translation, inst.args[1])
    right = _flipped(right) if inst.op == op.OuterProduct else right
    number_type = translation.result_type(inst)
    translation.values[inst] = [dot(translation.code, number_type, line, column) for column in right for line in left]


def translate_two_halves(translation: Translation, inst: Inst) -> None:
    code, number_type = translation.code, translation.type(inst.args[0])
    left, right = translation.rows(inst.args[0]), translation.rows(inst.args[1])
    operation = op.IAdd if inst.op == op.IAddCarry else op.ISub if inst.op == op.ISubBorrow else op.IMul
    lows = [code.same(operation, number_type, left[lane], right[lane]) for lane in range(len(left))]
    if operation == op.IMul:
        operation = isa.UNSIGNED_MULTIPLY_HIGH if inst.op == op.UMulExtended else isa.SIGNED_MULTIPLY_HIGH
    else:
        left, right = (lows, left) if operation == op.IAdd else (left, right)
        operation = op.ULessThan
    translation.values[inst] = lows + [
        code.same(operation, number_type, left[lane], right[lane]) for lane in range(len(left))
    ]


def translate_derivative(translation: Translation, inst: Inst) -> None:
    code, number_type, rows = translation.code, translation.type(inst), list[int]()
    for row in translation.rows(inst.args[0]):
        slopes = [code.derivative(opcode, number_type, row) for opcode in _WIDTH_PARTS.get(inst.op, [inst.op])]
        if len(slopes) == 2:
            x, y = [code.same(isa.GLSL + Glsl.FAbs, number_type, slope) for slope in slopes]
            slopes = [code.same(op.FAdd, number_type, x, y)]
        rows += slopes
    translation.values[inst] = rows
