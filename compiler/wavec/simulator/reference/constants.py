"""The values of the constants that must be known before a run, such as the lengths of arrays."""

from __future__ import annotations

from typing import final

from wavec.ir.arithmetic import NO_RESULT, OPERATIONS, evaluate
from wavec.ir.core import Inst
from wavec.ir.types import UNKNOWN, bit_width, decorated_number, lane_count
from wavec.spirv import op
from wavec.spirv.enums import Decoration


def literal_bits(constant: Inst) -> int:
    """Of a scalar constant, or of a specialization constant's default."""
    if constant.op != op.Constant and constant.op != op.SpecConstant:
        return int(constant.op == op.ConstantTrue or constant.op == op.SpecConstantTrue)
    words = constant.literals
    return (words[0] | (words[1] << 32 if len(words) > 1 else 0)) & (1 << bit_width(constant.type)) - 1


def spec_id_of(constant: Inst) -> int:
    return decorated_number(constant, Decoration.SpecId)


@final
class KnownValues:
    def __init__(self, spec_values: dict[int, int]) -> None:
        self._spec_values = spec_values
        self._known: dict[Inst, list[int]] = {}
        self.pinned: set[int] = set()  # The specialization constants that any answer has depended on.

    def bits(self, constant: Inst) -> int:
        """Of a scalar constant, once it is specialized."""
        bits = self._spec_values.get(spec_id_of(constant), literal_bits(constant))
        width = bit_width(constant.type)
        return bits & (1 << width) - 1 if width else int(bits != 0)

    def number(self, constant: Inst) -> int:
        """`NO_RESULT` if it has none."""
        return self.numbers(constant)[0]

    def numbers(self, constant: Inst) -> list[int]:
        pending = [constant]
        while pending:
            inst = pending[-1]
            missing = [arg for arg in inst.args if arg.type is not None and arg not in self._known]
            if missing and inst.block is None:
                pending += missing
            elif pending.pop() not in self._known:
                self._known[inst] = self._evaluate(inst) or [NO_RESULT]
        return self._known[constant]

    def _evaluate(self, inst: Inst) -> list[int]:
        lanes = lane_count(inst.type)
        if inst.block is not None or inst.op == op.Undef:
            return [NO_RESULT] * lanes
        if not inst.args:
            if spec_id_of(inst) != UNKNOWN:
                self.pinned.add(spec_id_of(inst))
            return [self.bits(inst)] * lanes
        operands = [self._known.get(arg, [NO_RESULT]) for arg in inst.args]
        joined = [bits for operand in operands for bits in operand]
        if inst.op != op.SpecConstantOp:
            return joined * lanes if len(joined) < lanes else joined
        operation, path = inst.literals[0], inst.literals[1:]
        if operation == op.VectorShuffle or operation == op.CompositeExtract:
            is_flat = operation == op.VectorShuffle or (len(path) == 1 and lanes == 1 and bit_width(inst.type) > 0)
            return [joined[index] if is_flat and index < len(joined) else NO_RESULT for index in path]
        rows = [[operand[lane % len(operand)] for operand in operands] for lane in range(lanes)]
        if operation == op.Select:
            return [NO_RESULT if row[0] == NO_RESULT else row[1 if row[0] else 2] for row in rows]
        width, result_width = bit_width(inst.args[0].type) or 1, bit_width(inst.type) or 1
        return [
            evaluate(operation, row, width, result_width)
            if operation in OPERATIONS and NO_RESULT not in row
            else NO_RESULT
            for row in rows
        ]
