"""Chooses words of the buffers so that a trial takes the uniform branches that lead to a barrier."""

from __future__ import annotations

from typing import Final

from wavec.ir.arithmetic import evaluate
from wavec.ir.core import Block, Inst
from wavec.ir.operands import pointer_of
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import UNKNOWN, bit_width, integer_value
from wavec.linter.trials.slices import Slice
from wavec.spirv import op

_MAX_NESTING: Final = 32

Pins = dict[tuple[int, ...], int]
"""Words, by their address."""


def pins_towards(part: Slice, barrier: Inst) -> Pins:
    """Only a branch that compares a word at a fixed address with a constant is steered."""
    pins: Pins = {}
    block, construct = barrier.parent(), part.constructs.around(barrier.parent())
    for _ in range(_MAX_NESTING):
        if construct is None:
            break
        header = construct.header
        arms = [arm for arm in header.successors if part.position[arm] <= part.position[block]]
        if arms and len(header.successors) > 1 and not construct.is_loop():
            _steer(header.terminator(), max(arms, key=lambda arm: part.position[arm]), pins)
        construct = construct.parent
    return pins


def _steer(branch: Inst, arm: Block, pins: Pins) -> None:
    test = branch.args[0]
    if branch.op == op.Switch:
        if arm.label in branch.args[2:] and bit_width(test.type) == 32:
            _pin(test, branch.literals[branch.args.index(arm.label, 2) - 2], pins)
    elif op.IEqual <= test.op <= op.SLessThanEqual and (bound := integer_value(test.args[1])) != UNKNOWN:
        for word in (bound, bound + 1, max(bound - 1, 0)):
            if evaluate(test.op, [word, bound], bit_width(test.args[1].type), 1) == int(arm.label is branch.args[1]):
                _pin(test.args[0], word, pins)
                return


def _pin(value: Inst, word: int, pins: Pins) -> None:
    if value.op == op.Load and is_access_chain(chain := pointer_of(value)):
        address = (chain.args[0].index, *[integer_value(index) for index in chain.args[1:]])
        if UNKNOWN not in address:
            pins.setdefault(address, word)
