"""Settles a branch whose condition an earlier branch has decided.

if (i >= n) continue; if (i < n) f();    becomes    if (i >= n) continue; f();
"""

from wavec.analysis.dominators import dominators_of
from wavec.analysis.loops.comparisons import LESS, comparison_of
from wavec.ir.core import Block, Function, Inst
from wavec.ir.operands import condition_of, operand_of
from wavec.ir.structure import mix
from wavec.passes.context import PassContext
from wavec.spirv import op


def settle_conditions(context: PassContext, function: Function) -> bool:
    dominators, changed = dominators_of(function), False
    arms: dict[int, list[Block]] = {}  # Of the latest branch on each question: where it holds, and where not.
    for block in dominators.preorder():
        branch = block.terminator()
        if branch.op != op.BranchConditional or len(block.successors) != 2:
            continue
        question, is_negated = _question(condition_of(branch))
        for side, arm in enumerate(arms.get(question, [])):
            if len(arm.predecessors) == 1 and dominators.dominates(arm, block):
                branch.set_arg(0, context.pool().boolean((side == 0) != is_negated))
                changed = True
                break
        else:
            arms[question] = block.targets()[::-1] if is_negated else block.targets()
    return changed


def _question(condition: Inst) -> tuple[int, bool]:
    """A hash that a condition shares with its opposite, and which of the two it is."""
    is_negated = condition.op == op.LogicalNot
    condition = operand_of(condition) if is_negated else condition
    test = comparison_of((condition, 0))
    if test is None:
        return condition.index, is_negated
    if not test.relation & LESS:
        test, is_negated = test.negated(), not is_negated
    key = mix(test.kind, test.relation)
    for value, lane in (test.left, test.right):
        key = mix(mix(key, value.index), lane)
    return key, is_negated
