"""Dot products, and the floats that only conversions know."""

from __future__ import annotations

from wavec.ir.arithmetic import from_float
from wavec.simulator.code import ZERO, Code
from wavec.simulator.device.operands import Call, Operand
from wavec.simulator.engine import isa
from wavec.simulator.number_types import F64, I64, U32, U64, width_in
from wavec.spirv import op
from wavec.spirv.enums import Glsl

_ALL_64 = (1 << 64) - 1
_LARGEST = {isa.E4M3: 448.0, isa.E5M2: 57344.0}


def _widened(code: Code, vector: Operand, is_signed: bool) -> list[int]:
    is_packed = len(vector.rows) == 1
    rows = code.repacked(vector.rows, 32, 8) if is_packed else vector.rows
    source = (8 if is_packed else width_in(vector.type())) | (isa.IS_SIGNED if is_signed else 0)
    return [code.resized(row, source, U64) for row in rows]


def integer_dot(call: Call) -> list[int]:
    code, form = call.code, op.SDot + (call.opcode - op.SDot) % 3
    left = _widened(code, call.operands[0], form != op.UDot)
    right = _widened(code, call.operands[1], form == op.SDot)
    total = ZERO
    for position in range(len(left)):
        total = code.same(op.IAdd, U64, total, code.same(op.IMul, U64, left[position], right[position]))
    width = width_in(call.result.type())
    if len(call.operands) > 2:
        total = _saturated_sum(code, total, call.operands[2].row(), width, form != op.UDot)
    return [code.resized(total, U64, width)]


def _saturated_sum(code: Code, total: int, accumulator: int, width: int, is_signed: bool) -> int:
    accumulator = code.resized(accumulator, width | (isa.IS_SIGNED if is_signed else 0), U64)
    if not is_signed:
        room = code.same(op.ISub, U64, code.constant((1 << width) - 1), accumulator)
        return code.same(op.IAdd, U64, accumulator, code.same(isa.GLSL + Glsl.UMin, U64, total, room))
    low, high = code.constant(-(1 << width - 1) & _ALL_64), code.constant((1 << width - 1) - 1)
    if width < 64:
        return code.same(isa.GLSL + Glsl.SClamp, I64, code.same(op.IAdd, U64, total, accumulator), low, high)
    below = code.same(op.ISub, U64, low, code.same(isa.GLSL + Glsl.SMin, I64, accumulator, ZERO))
    above = code.same(op.ISub, U64, high, code.same(isa.GLSL + Glsl.SMax, I64, accumulator, ZERO))
    return code.same(op.IAdd, U64, accumulator, code.same(isa.GLSL + Glsl.SClamp, I64, total, below, above))


def float_dot(call: Call) -> list[int]:
    """In the precision of the result, with any accumulator added last."""
    code, result = call.code, call.result.type()
    left, right = [[code.resized(row, each.type(), result) for row in each.rows] for each in call.operands[:2]]
    total = code.same(op.FMul, result, left[0], right[0])
    for position in range(1, len(left)):
        total = code.same(isa.MULTIPLY_ADD, result, left[position], right[position], total)
    return [code.same(op.FAdd, result, total, call.operands[2].row()) if len(call.operands) > 2 else total]


def convert(call: Call) -> list[int]:
    code, source, result = call.code, call.operands[0], call.result.type()
    if not call.literals or result & isa.FORMAT not in _LARGEST:
        return [code.alu(call.opcode, source.type(), result, row) for row in source.rows]
    rows = [code.alu(call.opcode, source.type(), F64, row) for row in source.rows]
    for sign, is_beyond in (1.0, op.FOrdGreaterThan), (-1.0, op.FOrdLessThan):
        limit = code.constant(from_float(sign * _LARGEST[result & isa.FORMAT], 64))
        rows = [code.select(code.test(is_beyond, F64, row, limit), limit, row) for row in rows]
    return [code.resized(row, F64, result) for row in rows]


def cast(call: Call) -> list[int]:
    source = call.operands[0]
    return call.code.repacked(source.rows, width_in(source.type()), width_in(call.result.type()))


def extract_bits(call: Call) -> list[int]:
    code, base, offset = call.code, call.operands[0], call.operands[1]
    width = width_in(call.result.type())
    start, count = code.resized(offset.row(), width_in(offset.type()), U32), code.constant(width)
    return [code.alu(op.BitFieldUExtract, width_in(base.type()), width, row, start, count) for row in base.rows]
