"""Rules written as signatures: `"bool* <- float*/lanes first"` gives the shapes of the result and the operands."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst
from wavec.spirv.opcode_traits import opcodes_listed
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.shapes import OperandShape, differ_only_in_ids, mismatch

_NO_NAMES: Final[dict[str, OperandShape]] = {}
_parsed: Final[dict[str, OperandShape]] = {}


@final
class Signature:
    """`then` runs once the types are right. `named` adds shapes that the notation cannot express."""

    def __init__(
        self, topic: str, text: str, then: Rule | None, named: dict[str, OperandShape], skipped: int = 0
    ) -> None:
        result, _, operands = text.partition("<-")
        self.topic = topic
        self.result = _shape(result.strip(), named) if result.strip() else None
        self.operands = [_shape(word, named) for word in operands.split()]
        self.then = then
        self.skipped = skipped  # Leading id operands that are not values.

    def check(self, context: Context, inst: Inst) -> None:
        result = self.result
        if result is not None and not result.fits(inst, inst):
            mismatch(context, inst, inst, self.topic + ".result", "the result", result.description)
            return
        args, operands, result_type, skipped = inst.args, self.operands, inst.type, self.skipped
        for slot in range(min(len(args) - skipped, len(operands))):
            shape, value = operands[slot], args[slot + skipped]
            if not (value.type is result_type if shape.is_result else shape.fits(inst, value)):
                if shape.is_result and self.topic == "arithmetic" and differ_only_in_ids(value.type, result_type):
                    continue
                mismatch(context, inst, value, self.topic + ".operand", "operand", shape.description)
                return
        then = self.then
        if then is not None:
            then(context, inst)


def _shape(word: str, named: dict[str, OperandShape]) -> OperandShape:
    if word in named:
        return named[word]
    if word not in _parsed:
        _parsed[word] = OperandShape(word)
    return _parsed[word]


def each(names: str, rule: Rule) -> dict[int, Rule]:
    return dict.fromkeys(opcodes_listed(names), rule)


def signatures(
    topic: str, table: dict[str, str], then: Rule | None = None, named: dict[str, OperandShape] = _NO_NAMES
) -> dict[int, Rule]:
    """The rules for a table whose keys list instructions, without their `Op`."""
    rules: dict[int, Rule] = {}
    for names, text in table.items():
        rules.update(each(names, Signature(topic, text, then, named).check))
    return rules
