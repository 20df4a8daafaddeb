"""The cases of a switch, in the order a wave runs them."""

from __future__ import annotations

from collections.abc import Container
from typing import final

from wavec.analysis.dominators import Dominators
from wavec.backend.program import Reg
from wavec.backend.select.builder import Builder, Num, constant
from wavec.ir.core import Block
from wavec.ir.operands import merge_block, selector_of
from wavec.ir.types import bit_width
from wavec.spirv import op


@final
class Case:
    def __init__(self, block: Block, is_default: bool) -> None:
        self.block = block
        self.is_default = is_default
        self.values: list[int] = []
        self.falls_into: Block | None = None  # Then that case comes next.


def cases_of(header: Block, dominators: Dominators, exits: Container[Block]) -> list[Case]:
    """Each distinct target once. The default is as late as it can be, where it needs no test."""
    switch, targets = header.terminator(), header.targets()
    cases = {block: Case(block, block is targets[0]) for block in [*targets[1:], targets[0]]}
    is_wide = bit_width(selector_of(switch).type) > 32
    for position in range(len(targets) - 1):
        words = switch.literals[2 * position : 2 * position + 2] if is_wide else [switch.literals[position], 0]
        cases[targets[position + 1]].values.append(words[0] | words[1] << 32)
    merge = merge_block(header.body_end())
    fallen_into: set[Block] = set()
    for block in cases:
        if block is merge or block in exits:
            continue
        for predecessor in block.predecessors:
            owner = _case_holding(predecessor, header, dominators, cases)
            if owner is not None and owner.block is not block:
                owner.falls_into = block
                fallen_into.add(block)
    chains: list[list[Case]] = []
    for case in cases.values():
        if case.block not in fallen_into:
            chain = [case]
            following = case.falls_into
            while following is not None:
                chain.append(cases[following])
                following = chain[-1].falls_into
            chains.append(chain)
    chains.sort(key=lambda chain: chain[-1].is_default)
    return [case for chain in chains for case in chain]


def _case_holding(block: Block | None, header: Block, dominators: Dominators, cases: dict[Block, Case]) -> Case | None:
    while block is not None and block is not header:
        if block in cases:
            return cases[block]
        block = dominators.parent(block)
    return None


def matches(builder: Builder, selector: Num, case: Case, cases: list[Case]) -> Reg:
    """The mask of the lanes that select `case`."""
    values = (
        [value for other in cases if other is not case for value in other.values] if case.is_default else case.values
    )
    if not values:
        return constant(int(case.is_default), 1).regs[0]
    comparison, combination = (op.INotEqual, op.LogicalAnd) if case.is_default else (op.IEqual, op.LogicalOr)
    result = builder.alu(comparison, [selector, constant(values[0], selector.width)], 1)
    for value in values[1:]:
        result = builder.alu(
            combination, [result, builder.alu(comparison, [selector, constant(value, selector.width)], 1)]
        )
    return result.regs[0]
