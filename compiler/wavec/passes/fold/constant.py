"""Evaluates an instruction whose operands are all constants."""

from wavec.analysis.float_rules import ORDINARY
from wavec.ir.arithmetic import NO_RESULT, OPERATIONS, evaluate, operation_of
from wavec.ir.constants import arithmetic_width, lane_bits
from wavec.ir.core import Inst
from wavec.ir.types import is_op, lane_count, scalar_of
from wavec.passes.context import PassContext
from wavec.spirv import op


def fold_constants(context: PassContext, inst: Inst) -> Inst | None:
    operands = inst.args[1:] if inst.op == op.ExtInst else inst.args
    uses_floats = _is_float(inst) or _is_float(operands[0])
    if uses_floats and inst.op != op.Bitcast and not context.float_rules().freedoms(inst) & ORDINARY:
        return None
    return constant_result(context, operation_of(context.module, inst), inst.result_type(), operands)


def constant_result(context: PassContext, operation: int, result_type: Inst, operands: list[Inst]) -> Inst | None:
    result_width, width = arithmetic_width(result_type), arithmetic_width(operands[0].result_type())
    if not result_width or not width or not context.pool().can_hold(result_type):
        return None
    columns: list[list[int]] = []
    for operand in operands:
        bits = lane_bits(operand) if arithmetic_width(operand.result_type()) else None
        if bits is None:
            return None
        columns.append(bits)
    if operation == op.VectorTimesScalar:
        operation, columns = op.FMul, [columns[0], columns[1] * len(columns[0])]
    if operation == op.Any or operation == op.All:
        lanes = [max(columns[0]) if operation == op.Any else min(columns[0])]
    elif operation == op.Dot:
        lanes = [_dot(columns[0], columns[1], width)]
    elif operation in OPERATIONS and len(columns[0]) == lane_count(result_type):
        lanes = [
            evaluate(operation, [column[lane] for column in columns], width, result_width)
            for lane in range(len(columns[0]))
        ]
    else:
        return None
    return None if NO_RESULT in lanes else context.pool().from_lanes(result_type, lanes)


def _dot(left: list[int], right: list[int], width: int) -> int:
    total = NO_RESULT
    for lane in range(len(left)):
        product = evaluate(op.FMul, [left[lane], right[lane]], width, width)
        total = product if lane == 0 or product == NO_RESULT else evaluate(op.FAdd, [total, product], width, width)
        if total == NO_RESULT:
            break
    return total


def _is_float(inst: Inst) -> bool:
    return is_op(scalar_of(inst.type), op.TypeFloat)
