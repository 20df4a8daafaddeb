"""Gives the uniform part of a divergent condition a branch of its own, which the scalar unit takes."""

from typing import Final, final

from wavec.analysis.constructs import Construct, put_in_order
from wavec.analysis.dominators import dominators_of
from wavec.ir.constants import scalar_bits
from wavec.ir.core import Block, Inst
from wavec.ir.edit import append_branch, copy_blocks, drop_empty_blocks, first_after_phis, split_before
from wavec.ir.handles import is_data
from wavec.ir.operands import condition_of, control_mask, merge_block, operand_of
from wavec.ir.types import UNKNOWN, is_op
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import Diamonds, arm_code, chosen_values, convert
from wavec.passes.debug_updates import remove_unused
from wavec.passes.divergent.flatten import can_run_anyway
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.regions import (
    LEAVES_EARLY,
    Regions,
    code_of,
    incoming,
    joined_values,
    minds_other_lanes,
)
from wavec.spirv import op
from wavec.spirv.enums import SelectionControl
from wavec.spirv.grammar import opcode_name

_MOST_TERMS: Final = 32  # Of one condition.
_MOST_BLOCKS: Final = 256
_MOST_COPIED: Final = 512  # Instructions.
_LEVELS_KNOWN: Final = 8  # How far out a branch on the same term is looked for.
_OPPOSITES: Final = [  # The lower opcode comes first.
    (op.IEqual, op.INotEqual),
    (op.UGreaterThan, op.ULessThanEqual),
    (op.SGreaterThan, op.SLessThanEqual),
    (op.UGreaterThanEqual, op.ULessThan),
    (op.SGreaterThanEqual, op.SLessThan),
]


@final
class _Fact:
    """Where `term` is `truth`, the branch's condition is `outcome`."""

    def __init__(self, term: Inst, truth: bool, outcome: bool) -> None:
        self.term = term
        self.truth = truth
        self.outcome = outcome


def join_short_circuits(context: PassContext, machine: Machine) -> bool:
    """In `d && u`, front ends work out `u` only where `d` holds. If that is harmless, work it out ahead."""
    changed = False
    for function in context.module.defined_functions():
        diamonds = Diamonds(function)
        merges = [merge for merge in diamonds.merges if _guards_uniform_term(context, machine, diamonds, merge)]
        for merge in merges:
            convert(context, merge)
        if merges:
            drop_empty_blocks(function)
            changed = True
    return changed


def _guards_uniform_term(context: PassContext, machine: Machine, diamonds: Diamonds, merge: Inst) -> bool:
    phis, header = merge_block(merge).phis(), merge.parent()
    if len(phis) != 1 or not is_op(phis[0].type, op.TypeBool) or merge_block(merge) not in header.targets():
        return False
    if control_mask(merge) & SelectionControl.DontFlatten or not diamonds.has_plain_arms(merge):
        return False
    code = arm_code(context.module, merge, 0) + arm_code(context.module, merge, 1)
    if not all(can_run_anyway(context, inst) for inst in code) or not machine.diverges(header.terminator()):
        return False
    terms = [value for value in chosen_values(merge, phis[0]) if value is not incoming(phis[0], header)]
    return len(terms) == 1 and terms[0].block is not None and machine.divergence().is_uniform(terms[0])


def split_conditions(context: PassContext, machine: Machine, undecided: set[Block]) -> bool:
    """Adds to `undecided` the block of each old branch. All is judged before anything changes."""
    module = context.module
    chosen: list[tuple[Inst, list[list[Block]], _Fact]] = []
    for function in module.defined_functions():
        regions, done = Regions(context, function), 0
        for construct in regions.selections:
            merge, branch = construct.header.body_end(), construct.header.terminator()
            if regions.place[construct.header] < done or construct.is_switch or not machine.diverges(branch):
                continue
            fact = _uniform_fact(machine, construct)
            if fact is None:
                continue
            if obstacle := _obstacle(context, regions, construct, fact):
                context.declined(merge, f"kept the condition whole: {obstacle}")
            else:
                context.did(merge, "gave the uniform part of the condition a branch of its own")
                chosen.append((merge, regions.arms(construct), fact))
                done = regions.place[construct.merge]
    for merge, arms, fact in chosen:
        undecided.add(_split(context, merge, arms, fact))
    for function in dict.fromkeys([each[0].parent().function for each in chosen]):
        put_in_order(function)
    return len(chosen) > 0


def _uniform_fact(machine: Machine, construct: Construct) -> _Fact | None:
    tested: list[Inst] = []
    outer = construct.parent
    while outer is not None and len(tested) < _LEVELS_KNOWN:
        tested.append(outer.header.terminator().args[0])
        outer = outer.parent
    condition = condition_of(construct.header.terminator())
    facts = [_Fact(condition, False, False), _Fact(condition, True, True)]
    for fact in facts:  # It grows.
        term = fact.term
        if not machine.divergence().is_uniform(term):
            if len(facts) < _MOST_TERMS:
                facts += [_Fact(part, truth, fact.outcome) for part, truth in _deciders(term, fact.truth)]
        elif term.block is not None and term not in tested:
            return fact
    return None


def _deciders(value: Inst, truth: bool) -> list[tuple[Inst, bool]]:
    """Earlier values, each with what it must be in order to make `value` be `truth` by itself."""
    if value.op == op.LogicalNot:
        return [(operand_of(value), not truth)]
    if value.op == (op.LogicalOr if truth else op.LogicalAnd):
        return [(arg, truth) for arg in value.args]
    operands = value.args if value.op == op.Select else _as_select(value) if value.op == op.Phi else []
    for side in range(2 if operands else 0):
        if _value_where(operands[1 + side], operands[0], side == 0) == int(truth):
            return [(operands[0], side == 0), *([(operands[2 - side], truth)] if value.op == op.Select else [])]
    return []


def _as_select(phi: Inst) -> list[Inst]:
    """The condition and the two values of the phi of a short circuit."""
    join = phi.parent()
    header = dominators_of(join.function).parent(join)
    if header is None or len(phi.args) != 4 or header.terminator().op != op.BranchConditional:
        return []
    branch, targets = header.terminator(), header.targets()
    if header.is_loop_header() or join.is_loop_header() or targets.count(join) != 1:
        return []
    values = [incoming(phi, header), phi.args[2 if phi.args[1] is header.label else 0]]
    return [condition_of(branch), *(values if targets[0] is join else values[::-1])]


def _value_where(value: Inst, condition: Inst, truth: bool) -> int:
    is_opposite = (
        condition.args == value.args and (min(condition.op, value.op), max(condition.op, value.op)) in _OPPOSITES
    )
    if is_opposite or (condition.op == op.LogicalNot and operand_of(condition) is value):
        return int(not truth)
    return int(truth) if value is condition else scalar_bits(value) if value.block is None else UNKNOWN


def _obstacle(context: PassContext, regions: Regions, construct: Construct, fact: _Fact) -> str:
    if regions.span(construct) > _MOST_BLOCKS:
        return f"the arms have more than {_MOST_BLOCKS} blocks"
    module, arms = context.module, regions.arms(construct)
    if not arms:
        return LEAVES_EARLY
    for inst in code_of(module, arms[0] + arms[1]):
        if minds_other_lanes(module, inst):
            return f"{opcode_name(inst.op)} depends on which lanes run it together"
        if context.float_rules().feeds_invariant(inst):
            return "an arm feeds an invariant output"
    if len(code_of(module, arms[0 if fact.outcome else 1])) > _MOST_COPIED:
        return f"it would take a copy of more than {_MOST_COPIED} instructions"
    is_plain = all(is_data(phi.result_type()) for phi in construct.merge.phis())
    return "" if is_plain else "the arms give a pointer or a handle"


def _split(context: PassContext, merge: Inst, arms: list[list[Block]], fact: _Fact) -> Block:
    module, header, join = context.module, merge.parent(), merge_block(merge)
    branch, decided = header.terminator(), arms[0 if fact.outcome else 1]
    values = [pair[0 if fact.outcome else 1] for pair in joined_values(merge, arms)]
    inner, after = split_before(module, merge), split_before(module, first_after_phis(join))
    header.function.blocks += [inner, after]
    append_branch(module, join, after)
    copies = {join.label: after.label}
    copy_blocks(module, decided, copies)
    first, last = (copies[decided[0].label], copies[decided[-1].label]) if decided else (after.label, header.label)
    header.append(module.new(op.SelectionMerge, None, [after.label], [0])).location = merge.location
    targets = [first, inner.label] if fact.truth else [inner.label, first]
    header.append(module.new(op.BranchConditional, None, [fact.term, *targets])).location = branch.location
    position = first_after_phis(after)
    for phi, value in zip(join.phis(), values, strict=True):
        outer = module.clone(phi, []).insert_before(position)
        phi.replace_uses(outer)
        outer.set_args([phi, join.label, copies.get(value, value), last])
    condition = condition_of(branch)
    if condition.op in (op.LogicalAnd, op.LogicalOr) and fact.term in condition.args:
        branch.set_arg(0, condition.args[1 - condition.args.index(fact.term)])
        remove_unused(context, [condition])
    return inner
