"""Selects arithmetic, one scalar at a time."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.select.builder import Num, constant
from wavec.backend.select.context import Selection
from wavec.backend.select.divisions import DIVISIONS, divide
from wavec.ir.arithmetic import GLSL
from wavec.ir.core import Inst
from wavec.ir.operands import element_type, operand_of
from wavec.ir.types import lane_count
from wavec.spirv import op
from wavec.spirv.enums import Glsl

# Operations whose operands from some position on are counts, of any width in SPIR-V and of 32 bits here.
_FIRST_COUNT: Final = {
    op.ShiftLeftLogical: 1,
    op.ShiftRightLogical: 1,
    op.ShiftRightArithmetic: 1,
    op.BitFieldSExtract: 1,
    op.BitFieldUExtract: 1,
    op.BitFieldInsert: 2,
    GLSL + Glsl.Ldexp: 1,
}
_WIDTH_PARTS: Final = {
    op.Fwidth: (op.DPdx, op.DPdy),
    op.FwidthFine: (op.DPdxFine, op.DPdyFine),
    op.FwidthCoarse: (op.DPdxCoarse, op.DPdyCoarse),
}

Matrix = list[list[Num]]
"""By column."""


def select_component_wise(selection: Selection, inst: Inst) -> None:
    operation = GLSL + Glsl.Fma if inst.op == op.FmaKHR else inst.op
    if inst.op == op.VectorTimesScalar or inst.op == op.MatrixTimesScalar:
        operation = op.IMul if inst.args[1].result_type().op == op.TypeInt else op.FMul
    component_wise(selection, inst, operation, inst.args)


def component_wise(selection: Selection, inst: Inst, operation: int, args: list[Inst]) -> None:
    """A scalar operand goes with every component."""
    builder, width = selection.builder, selection.width(inst)
    columns = [selection.numbers(arg) for arg in args]
    for slot in range(_FIRST_COUNT.get(operation, len(args)), len(args)):
        conversion = op.SConvert if operation == GLSL + Glsl.Ldexp else op.UConvert
        columns[slot] = [builder.resize(count, 32, conversion) for count in columns[slot]]
    rows = [[column[lane % len(column)] for column in columns] for lane in range(len(columns[0]))]
    if selection.shared.is_measured and operation in DIVISIONS:
        selection.define_numbers(inst, [divide(builder, operation, row[0], row[1]) for row in rows])
    else:
        selection.define_numbers(inst, [builder.alu(operation, row, width) for row in rows])


def select_reduction(selection: Selection, inst: Inst) -> None:
    builder, lanes = selection.builder, selection.numbers(inst.args[0])
    if inst.op == op.Dot:
        result = builder.dot(lanes, selection.numbers(inst.args[1]))
    else:
        result = builder.chain(op.LogicalOr if inst.op == op.Any else op.LogicalAnd, lanes)
    selection.define(inst, result.regs)


def matrix_of(selection: Selection, value: Inst) -> Matrix:
    """A vector is one column."""
    numbers, value_type = selection.numbers(value), value.result_type()
    rows = lane_count(element_type(value_type)) if value_type.op == op.TypeMatrix else len(numbers)
    return [numbers[start : start + rows] for start in range(0, len(numbers), rows)]


def transposed(matrix: Matrix) -> Matrix:
    return [[column[row] for column in matrix] for row in range(len(matrix[0]))]


def select_matrix(selection: Selection, inst: Inst) -> None:
    left = matrix_of(selection, inst.args[0])
    if inst.op == op.Transpose:
        selection.define_numbers(inst, [number for column in transposed(left) for number in column])
        return
    rows = left if inst.op == op.VectorTimesMatrix else transposed(left)
    right = matrix_of(selection, inst.args[1])
    columns = transposed(right) if inst.op == op.OuterProduct else right
    selection.define_numbers(inst, [selection.builder.dot(row, column) for column in columns for row in rows])


def select_extended(selection: Selection, inst: Inst) -> None:
    """Integer arithmetic that gives a struct of the low and the high part."""
    builder = selection.builder
    lows: list[Num] = []
    highs: list[Num] = []
    first, second = inst.args
    for left, right in zip(selection.numbers(first), selection.numbers(second), strict=True):
        if inst.op == op.IAddCarry or inst.op == op.ISubBorrow:
            lows.append(builder.alu(op.IAdd if inst.op == op.IAddCarry else op.ISub, [left, right]))
            wraps = builder.alu(op.ULessThan, [lows[-1], left] if inst.op == op.IAddCarry else [left, right], 1)
            highs.append(builder.select(wraps, constant(1, left.width), constant(0, left.width)))
        else:
            lows.append(builder.alu(op.IMul, [left, right]))
            high = wave.UNSIGNED_MULTIPLY_HIGH if inst.op == op.UMulExtended else wave.SIGNED_MULTIPLY_HIGH
            highs.append(builder.alu(high, [left, right]))
    selection.define_numbers(inst, lows + highs)


def select_derivative(selection: Selection, inst: Inst) -> None:
    builder = selection.builder
    results: list[Num] = []
    for number in selection.numbers(operand_of(inst)):
        if inst.op in _WIDTH_PARTS:
            slopes = [_derivative(selection, opcode, number) for opcode in _WIDTH_PARTS[inst.op]]
            results.append(builder.alu(op.FAdd, [builder.alu(GLSL + Glsl.FAbs, [slope]) for slope in slopes]))
        else:
            results.append(_derivative(selection, inst.op, number))
    selection.define_numbers(inst, results)


def _derivative(selection: Selection, opcode: int, number: Num) -> Num:
    builder = selection.builder
    instruction = builder.emit(
        wave.DERIVATIVE, wave.VALU, builder.result_regs(number.width, False), list(number.regs), opcode
    )
    instruction.widths = [number.width, number.width]
    return Num(instruction.dests, number.width)
