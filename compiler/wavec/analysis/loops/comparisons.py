"""The comparisons that a branch condition is made of."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.loops.components import Component, component_of, constant_bits, operands_of
from wavec.ir.arithmetic import GLSL, operation_of, to_float, to_signed
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import condition_of, merge_label, operand_of, true_label
from wavec.ir.types import UNKNOWN, bit_width, lane_count
from wavec.spirv import op
from wavec.spirv.enums import Glsl

# A relation is the set of outcomes for which a comparison holds.
LESS: Final = 1
EQUAL: Final = 2
GREATER: Final = 4
UNORDERED: Final = 8

UNSIGNED: Final = 0
SIGNED: Final = 1
FLOAT: Final = 2

_MOST_PARTS: Final = 16
_COMPARISONS: Final = {
    op.IEqual: (UNSIGNED, EQUAL),
    op.INotEqual: (UNSIGNED, LESS | GREATER),
    op.ULessThan: (UNSIGNED, LESS),
    op.ULessThanEqual: (UNSIGNED, LESS | EQUAL),
    op.UGreaterThan: (UNSIGNED, GREATER),
    op.UGreaterThanEqual: (UNSIGNED, GREATER | EQUAL),
    op.SLessThan: (SIGNED, LESS),
    op.SLessThanEqual: (SIGNED, LESS | EQUAL),
    op.SGreaterThan: (SIGNED, GREATER),
    op.SGreaterThanEqual: (SIGNED, GREATER | EQUAL),
    op.FOrdEqual: (FLOAT, EQUAL),
    op.FOrdNotEqual: (FLOAT, LESS | GREATER),
    op.FOrdLessThan: (FLOAT, LESS),
    op.FOrdLessThanEqual: (FLOAT, LESS | EQUAL),
    op.FOrdGreaterThan: (FLOAT, GREATER),
    op.FOrdGreaterThanEqual: (FLOAT, GREATER | EQUAL),
    op.FUnordEqual: (FLOAT, UNORDERED | EQUAL),
    op.FUnordNotEqual: (FLOAT, UNORDERED | LESS | GREATER),
    op.FUnordLessThan: (FLOAT, UNORDERED | LESS),
    op.FUnordLessThanEqual: (FLOAT, UNORDERED | LESS | EQUAL),
    op.FUnordGreaterThan: (FLOAT, UNORDERED | GREATER),
    op.FUnordGreaterThanEqual: (FLOAT, UNORDERED | GREATER | EQUAL),
}
# By kind of comparison.
_MINIMA: Final = ((Glsl.UMin,), (Glsl.SMin,), (Glsl.FMin, Glsl.NMin))
_MAXIMA: Final = ((Glsl.UMax,), (Glsl.SMax,), (Glsl.FMax, Glsl.NMax))
_CLAMPS: Final = ((Glsl.UClamp,), (Glsl.SClamp,), (Glsl.FClamp, Glsl.NClamp))


@final
class Comparison:
    def __init__(self, kind: int, relation: int, left: Component, right: Component) -> None:
        self.kind = kind
        self.relation = relation
        self.left = left
        self.right = right
        self.width = bit_width(left[0].type)

    def swapped(self) -> Comparison:
        relation = self.relation & (EQUAL | UNORDERED) | (self.relation & LESS) << 2 | (self.relation & GREATER) >> 2
        return Comparison(self.kind, relation, self.right, self.left)

    def negated(self) -> Comparison:
        outcomes = LESS | EQUAL | GREATER | (UNORDERED if self.kind == FLOAT else 0)
        return Comparison(self.kind, self.relation ^ outcomes, self.left, self.right)

    def holds(self, left_bits: int, right_bits: int) -> bool:
        if self.kind == FLOAT:
            a, b = to_float(left_bits, self.width), to_float(right_bits, self.width)
            return self.relation & (LESS if a < b else GREATER if a > b else EQUAL if a == b else UNORDERED) != 0
        if self.kind == SIGNED:
            left_bits, right_bits = to_signed(left_bits, self.width), to_signed(right_bits, self.width)
        return self.relation & (LESS if left_bits < right_bits else GREATER if left_bits > right_bits else EQUAL) != 0

    def is_ordering(self) -> bool:
        return self.relation & ~EQUAL == LESS or self.relation & ~EQUAL == GREATER


def comparison_of(component: Component) -> Comparison | None:
    found = _COMPARISONS.get(component[0].op)
    if found is None:
        return None
    operands = operands_of(component)
    return Comparison(found[0], found[1], operands[0], operands[1])


def conjuncts(condition: Inst, truth: bool) -> list[tuple[Component, bool]]:
    """Booleans with the values that they must all have, and that suffice, for `condition` to be `truth`."""
    found: list[tuple[Component, bool]] = []
    pending = [(component_of(condition), truth)]
    for _ in range(_MOST_PARTS):
        if not pending:
            break
        component, wanted = pending.pop()
        inst = component[0]
        if inst.op == op.LogicalNot:
            pending.append((operands_of(component)[0], not wanted))
        elif inst.op == (op.LogicalAnd if wanted else op.LogicalOr):
            pending += [(operand, wanted) for operand in operands_of(component)]
        elif inst.op == (op.All if wanted else op.Any):
            flags = operand_of(inst)
            pending += [(component_of(flags, lane), wanted) for lane in range(lane_count(flags.type))]
        else:
            halves = _short_circuit(component, wanted)
            pending += halves
            if not halves:
                found.append((component, wanted))
    return found + pending


def _short_circuit(component: Component, wanted: bool) -> list[tuple[Component, bool]]:
    """The halves of an `&&` or `||` that is written as a select, or as a phi after an `if`."""
    inst = component[0]
    if inst.op == op.Select:
        condition, if_true, if_false = operands_of(component)
        if _rules_out(if_false, condition, False, wanted):
            return [(condition, True), (if_true, wanted)]
        return [(condition, False), (if_false, wanted)] if _rules_out(if_true, condition, True, wanted) else []
    if inst.op != op.Phi or len(inst.args) != 4 or lane_count(inst.type) != 1:
        return []
    join = inst.parent().label
    for slot in (0, 2):
        source = inst.args[slot + 1].parent()
        merge, branch = source.merge(), source.terminator()
        if merge is not None and merge.op == op.SelectionMerge and merge_label(merge) is join:
            if branch.op == op.BranchConditional and not inst.parent().is_loop_header():
                condition, skips_if = component_of(condition_of(branch)), true_label(branch) is join
                if _rules_out(component_of(inst.args[slot]), condition, skips_if, wanted):
                    return [(condition, not skips_if), (component_of(inst.args[2 - slot]), wanted)]
    return []


def _rules_out(value: Component, condition: Component, truth: bool, wanted: bool) -> bool:
    """Whether `value` cannot be `wanted` while `condition` is `truth`."""
    if condition[0].op == op.LogicalNot and value != condition:
        condition, truth = operands_of(condition)[0], not truth
    return truth != wanted if value == condition else constant_bits(value) == int(not wanted)


def constant_limits(module: Module, comparison: Comparison) -> list[int]:
    """Constants against which the comparison also holds whenever it does: `i < min(x, 8)` gives 8."""
    if not comparison.is_ordering():
        return []
    kind, is_upper = comparison.kind, comparison.relation & LESS != 0
    found: list[int] = []
    pending = [comparison.right]
    for _ in range(_MOST_PARTS):
        if not pending:
            break
        component = pending.pop()
        operation = operation_of(module, component[0])
        if constant_bits(component) != UNKNOWN:
            found.append(constant_bits(component))
        elif operation - GLSL in (_MINIMA if is_upper else _MAXIMA)[kind]:
            pending += operands_of(component)
        elif operation - GLSL in _CLAMPS[kind]:
            pending.append(operands_of(component)[2 if is_upper else 1])
        elif is_upper and (operation == op.BitwiseAnd or operation == op.UMod):
            bits = constant_bits(operands_of(component)[1])
            if 0 < bits < 1 << (comparison.width - 1):
                found.append(bits - 1 if operation == op.UMod else bits)
    return found
