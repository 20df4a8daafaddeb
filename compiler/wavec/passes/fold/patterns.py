"""Parses the algebraic rules into trees, indexed by opcode."""

from __future__ import annotations

import itertools
from typing import Final, final

from mypy_extensions import i64

from wavec.analysis import float_rules
from wavec.ir.arithmetic import from_float
from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import Inst
from wavec.ir.effects import IS_COMMUTATIVE
from wavec.passes.fold import rules
from wavec.spirv import op
from wavec.spirv.grammar import CORE, OPCODE_LIMIT

ANY: Final = 0
CONSTANT: Final = 1
LITERAL: Final = 2
OPERATION: Final = 3

_SAME_OPERANDS: Final = 1 << 32

_FREEDOMS: Final = {
    "ordinary": float_rules.ORDINARY,
    "nnan": float_rules.ORDINARY | float_rules.NO_NAN,
    "ninf": float_rules.ORDINARY | float_rules.NO_INF,
    "nsz": float_rules.ORDINARY | float_rules.NO_SIGNED_ZERO,
    "reassoc": float_rules.ORDINARY | float_rules.REASSOCIATE,
}


@final
class Node:
    def __init__(self, kind: int, number: int, children: list[Node]) -> None:
        self.kind = kind
        self.number = number  # An opcode, a variable's slot, or the opcode of a literal's type.
        self.children = children
        self.bits: dict[int, int] = {}  # A literal at each width.


@final
class Rule:
    def __init__(self, text: str, pattern: Node, result: Node, freedoms: int) -> None:
        self.text = text
        self.pattern = pattern
        self.result = result
        self.freedoms = freedoms
        self.traits: i64 = _needed_traits(pattern)  # What `operand_traits` must have for the pattern to match.


def parse_rule(text: str) -> Rule:
    rewrite, _, needs = text.partition(" : ")
    pattern, _, result = rewrite.replace("(", "( ").replace(")", " )").partition(" -> ")
    freedoms = 0
    for name in needs.split():
        freedoms |= _FREEDOMS[name]
    return Rule(text, _parse(pattern.split()[::-1]), _parse(result.split()[::-1]), freedoms)


def _parse(tokens: list[str]) -> Node:
    token = tokens.pop()
    if token == "(":
        node = Node(OPERATION, CORE.by_name["Op" + tokens.pop()].value, [])
        while tokens[-1] != ")":
            node.children.append(_parse(tokens))
        tokens.pop()
        return node
    if token.lstrip("#") in ("a", "b", "c"):
        return Node(CONSTANT if token[0] == "#" else ANY, ord(token[-1]) - ord("a"), [])
    if token in ("true", "false"):
        return _literal("OpTypeBool", {1: int(token == "true")})
    if "." in token:
        return _literal("OpTypeFloat", {width: from_float(float(token), width) for width in (16, 32, 64)})
    return _literal("OpTypeInt", {width: int(token) % (1 << width) for width in (8, 16, 32, 64)})


def _literal(type_name: str, bits: dict[int, int]) -> Node:
    node = Node(LITERAL, CORE.by_name[type_name].value, [])
    node.bits = bits
    return node


def _orderings(node: Node) -> list[Node]:
    """The pattern with the operands of its commutative operations in every order."""
    if node.kind != OPERATION:
        return [node]
    choices = [list(children) for children in itertools.product(*[_orderings(child) for child in node.children])]
    if IS_COMMUTATIVE[node.number]:
        choices += [children[::-1] for children in choices]
    return [Node(OPERATION, node.number, children) for children in choices]


def all_rules() -> list[Rule]:
    text = rules.INTEGER_RULES + rules.BOOLEAN_RULES + rules.FLOAT_RULES
    return [parse_rule(line) for line in text.splitlines() if line]


def _trait(opcode: i64) -> i64:
    """A bit for the constants, and one of fifteen for any other opcode. Opcodes that share a bit only cost time."""
    one: i64 = 1
    return one if IS_KNOWN[opcode] else one << (1 + opcode % 15)


def operand_traits(inst: Inst) -> i64:
    """What makes the first and the last operand, and whether they are one. That rules out most patterns."""
    first, last = inst.args[0], inst.args[-1]
    return _trait(first.op) | _trait(last.op) << 16 | (_SAME_OPERANDS if first is last else 0)


def _needed_trait(node: Node) -> int:
    return 0 if node.kind == ANY else _trait(node.number if node.kind == OPERATION else op.Constant)


def _needed_traits(pattern: Node) -> int:
    first, last = pattern.children[0], pattern.children[-1]
    is_same = first.kind == ANY and last.kind == ANY and first.number == last.number
    return _needed_trait(first) | _needed_trait(last) << 16 | (_SAME_OPERANDS if is_same else 0)


def _index_rules() -> list[list[Rule] | None]:
    index: list[list[Rule] | None] = [None] * OPCODE_LIMIT
    for rule in all_rules():
        variants = [Rule(rule.text, pattern, rule.result, rule.freedoms) for pattern in _orderings(rule.pattern)]
        index[rule.pattern.number] = (index[rule.pattern.number] or []) + variants
    return index


RULES_BY_OPCODE: Final = _index_rules()
