"""Matches and applies the algebraic rules."""

from typing import final

from wavec.ir.constants import IS_KNOWN, arithmetic_width, splat_bits
from wavec.ir.core import Inst
from wavec.ir.edit import loses_non_uniform
from wavec.ir.types import is_op, lane_count, scalar_of
from wavec.passes.context import PassContext
from wavec.passes.fold import patterns
from wavec.passes.fold.constant import constant_result
from wavec.passes.fold.patterns import Node, Rule
from wavec.spirv import op
from wavec.spirv.enums import Decoration


@final
class Algebra:
    def __init__(self, context: PassContext) -> None:
        self.context = context
        self.a: Inst | None = None
        self.b: Inst | None = None
        self.c: Inst | None = None

    def apply(self, inst: Inst, rules: list[Rule]) -> Inst | None:
        """The value that the first matching rule gives: `inst` itself if it was rewritten in place."""
        missing = ~patterns.operand_traits(inst)
        for rule in rules:
            if rule.traits & missing:
                continue
            self.a = self.b = self.c = None
            if self._match_operands(rule.pattern, inst, rule.freedoms):
                result = self._build(rule.result, inst)
                if result is not None:
                    return result
        return None

    def _match_operands(self, node: Node, inst: Inst, freedoms: int) -> bool:
        children = node.children
        for slot in range(len(children) - 1, -1, -1):  # The last operand is the likeliest to rule a match out.
            if not self._match(children[slot], inst.args[slot], freedoms):
                return False
            if children[slot].kind == patterns.OPERATION and _is_relaxed(inst) and not _is_relaxed(inst.args[slot]):
                return False  # The inner operands need not fit the outer operation's range.
        return not freedoms or self.context.float_rules().freedoms(inst) & freedoms == freedoms

    def _match(self, node: Node, value: Inst, freedoms: int) -> bool:
        kind = node.kind
        if kind == patterns.OPERATION:
            return value.op == node.number and self._match_operands(node, value, freedoms)
        if kind != patterns.ANY and not IS_KNOWN[value.op]:
            return False
        if kind == patterns.LITERAL:
            value_type = value.result_type()
            width = arithmetic_width(value_type)
            return width != 0 and is_op(scalar_of(value_type), node.number) and splat_bits(value) == node.bits[width]
        bound = self._bound(node.number)
        if bound is not None:
            return bound is value
        if node.number == 0:
            self.a = value
        elif node.number == 1:
            self.b = value
        else:
            self.c = value
        return True

    def _bound(self, slot: int) -> Inst | None:
        return self.a if slot == 0 else self.b if slot == 1 else self.c

    def _build(self, node: Node, inst: Inst) -> Inst | None:
        result_type = inst.result_type()
        if node.kind == patterns.LITERAL:
            width = arithmetic_width(result_type)
            return (
                self.context.pool().from_lanes(result_type, [node.bits[width]] * lane_count(result_type))
                if width
                else None
            )
        if node.kind != patterns.OPERATION:
            value = self._value(node)
            if value is None:
                return None
            if value.type is result_type:
                return None if loses_non_uniform(inst, value) and promises_no_wrap(inst) else value
            if not _same_shape(value, inst) or promises_no_wrap(inst):
                return None
            inst.rewrite(op.Bitcast, [value])  # Integer operands may differ from the result in signedness.
            return inst
        operands = self._values(node.children)
        if operands is None or promises_no_wrap(inst):
            return None
        if node.number != op.Select and not all(_same_shape(operand, inst) for operand in operands):
            return None
        inst.rewrite(node.number, operands)
        return inst

    def _values(self, nodes: list[Node]) -> list[Inst] | None:
        values: list[Inst] = []
        for node in nodes:
            value = self._value(node)
            if value is None:
                return None
            values.append(value)
        return values

    def _value(self, node: Node) -> Inst | None:
        if node.kind != patterns.OPERATION:
            return self._bound(node.number)
        operands = self._values(node.children)
        if operands is None:
            return None
        return constant_result(self.context, node.number, operands[0].result_type(), operands)


def _same_shape(first: Inst, second: Inst) -> bool:
    # A select may take one condition for all lanes; the logical operations may not.
    return lane_count(first.type) == lane_count(second.type) and arithmetic_width(first.result_type()) != 0


def _is_relaxed(inst: Inst) -> bool:
    return inst.has_decoration(Decoration.RelaxedPrecision)


def promises_no_wrap(inst: Inst) -> bool:
    """A promise about the old operands says nothing of new ones, and may not stand on a cast or a copy."""
    return inst.has_decoration(Decoration.NoSignedWrap) or inst.has_decoration(Decoration.NoUnsignedWrap)
