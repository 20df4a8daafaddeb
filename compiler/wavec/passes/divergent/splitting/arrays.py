"""Unrolls the loops over a local array that only one arm reads, as a driver would. Its elements then become values."""

from functools import partial
from typing import Final

from wavec.analysis.dominators import dominators_of
from wavec.analysis.loops.facts import LoopFacts
from wavec.ir.core import Function, Inst
from wavec.ir.operands import base_of, content_type, merge_block
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import member_count
from wavec.passes.context import PassContext
from wavec.passes.loops.copies import copy_size
from wavec.passes.loops.detach import copying_obstacle
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.loops.unroll import unroll_fully
from wavec.passes.options import TUNED, Options
from wavec.spirv import op
from wavec.spirv.enums import LoopControl

_MOST_LEVELS: Final = 32  # Of the dominator tree, from a load up to its arm.
_LARGEST_LOOP: Final = 4000  # Instructions, once unrolled.


def arrays_for_one_arm(context: PassContext) -> set[Inst]:
    """Those that are filled ahead of a branch, and read in only one of its arms."""
    found: set[Inst] = set()
    for function in context.module.defined_functions():
        for variable in function.variables():
            if variable.op == op.Variable and content_type(variable).op == op.TypeArray:
                is_short = 0 < member_count(content_type(variable)) <= context.machine.unroll_limit
                if is_short and _is_for_one_arm(function, variable):
                    found.add(variable)
    return found


def _is_for_one_arm(function: Function, variable: Inst) -> bool:
    dominators = dominators_of(function)
    accesses = [user for chain in variable.users() if is_access_chain(chain) for user in chain.users()]
    loads, stores = [[inst.parent() for inst in accesses if inst.op == opcode] for opcode in (op.Load, op.Store)]
    block = loads[0] if loads and stores else None
    for _ in range(_MOST_LEVELS):
        above = None if block is None else dominators.parent(block)
        if block is None or above is None or dominators.dominates(block, stores[0]):
            break
        merge = above.body_end()
        is_arm = merge.op == op.SelectionMerge and merge_block(merge) is not block
        if is_arm and all(dominators.dominates(block, load) for load in loads):
            return True
        block = above
    return False


def unroll_over(arrays: set[Inst], context: PassContext) -> bool:
    return Rounds(context, Options(policy=TUNED, rounds=3)).run(partial(_choose, arrays))


def _choose(arrays: set[Inst], rounds: Rounds, facts: LoopFacts) -> list[Edit]:
    edits: list[Edit] = []
    for loop in reversed(facts.nest.loops):
        if not rounds.is_free(loop) or loop.size > _LARGEST_LOOP or loop.control() & LoopControl.DontUnroll:
            continue
        chains = [inst for inst in facts.nest.instructions(loop) if is_access_chain(inst) and base_of(inst) in arrays]
        if not any(facts.nest.defines(loop, index) for chain in chains for index in chain.args[1:]):
            continue
        trips = facts.trips(loop)
        count = trips.count()
        if count is None or count > rounds.target.unroll_limit or count * loop.size > _LARGEST_LOOP:
            continue
        is_free_to_copy = not facts.feeds_invariant(loop) and not copying_obstacle(rounds.context, facts.nest, loop)
        if is_free_to_copy and rounds.spend(loop, (count + 1) * copy_size(loop)):
            rounds.claim(loop)
            edits.append(partial(unroll_fully, trips))
    return edits
