"""Unrolls the loops that NIR would: innermost ones with a known trip count, if they are marked or cheap enough."""

from typing import Final

from wavec.analysis.loops.comparisons import FLOAT
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop, has_loops
from wavec.analysis.loops.trips import Exit, Trips
from wavec.analysis.memory import accessed_storage
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import base_of, pointer_of
from wavec.ir.pointers import indexed_arrays, is_access_chain, is_private_storage
from wavec.ir.types import lane_count, storage_class
from wavec.passes.context import PassContext
from wavec.passes.control.unreachable import prune_unreachable
from wavec.passes.divergent.machine import BUFFER_CLASSES, REARRANGES, Machine, is_constant
from wavec.passes.loops.copies import copy_size
from wavec.passes.loops.detach import copying_obstacle
from wavec.passes.loops.rewrite import Rewrite
from wavec.passes.loops.rounds import Rounds
from wavec.passes.loops.unroll import unroll_fully
from wavec.passes.options import HINTED, Options
from wavec.spirv import op
from wavec.spirv.enums import LoopControl, StorageClass
from wavec.spirv.opcode_traits import IS_BRANCH, IS_IMAGE, opcode_set

_COST_PER_TRIP: Final = 26  # A loop may become this many operations for each trip of the limit.
_TO_OVERLAP_LOADS: Final = 4  # The limit is this many times higher where unrolling lets loads overlap.
_IS_FREE: Final = opcode_set([op.Phi, op.Bitcast, op.LoopMerge, op.SelectionMerge])


def unroll_as_driver(context: PassContext) -> bool:
    """One level of each nest. The copies are left to be folded."""
    rounds, changed = Rounds(context, Options(policy=HINTED)), False
    for function in [function for function in context.module.functions if has_loops(function)]:
        prune_unreachable(context, function)
        facts = rounds.facts_of(function)
        if chosen := _choose(rounds, facts):
            rewrite, changed = Rewrite(context, facts), True
            for trips in chosen:
                unroll_fully(trips, rewrite)
            rewrite.finish()
    return changed


def _choose(rounds: Rounds, facts: LoopFacts) -> list[Trips]:
    inner = [loop for loop in reversed(facts.nest.loops) if loop.parent is not None]
    # Outermost loops come last, or every further level would have to pass over their copies.
    return _choose_among(rounds, facts, inner) or _choose_among(
        rounds, facts, [loop for loop in reversed(facts.nest.loops) if loop.parent is None]
    )


def _choose_among(rounds: Rounds, facts: LoopFacts, loops: list[Loop]) -> list[Trips]:
    chosen: list[Trips] = []
    for loop in loops:
        if not rounds.is_free(loop) or (loop.has_inner_loops and loop.repeats):
            continue
        trips = facts.trips(loop)
        _assume_arrays_fit(trips)
        growth = (trips.latest + 1) * copy_size(loop)
        if _is_wanted(rounds, facts, trips) and rounds.can_spend(growth):
            if not copying_obstacle(rounds.context, facts.nest, loop) and rounds.spend(loop, growth):
                rounds.claim(loop)
                chosen.append(trips)
    return chosen


def _assume_arrays_fit(trips: Trips) -> None:
    """A loop with an unknown limit ends before its counter leaves the arrays that it indexes."""
    test = trips.sole_test()
    if trips.count() is None and test is not None and test.counter is not None and not test.counter.base.terms:
        if (guess := trips.guess()) is not None:
            trips.deciding = test
            trips.latest = test.latest = guess if trips.is_at_top(test) else guess - 1


def _is_wanted(rounds: Rounds, facts: LoopFacts, trips: Trips) -> bool:
    loop, count = trips.loop, trips.count()
    if count is None or loop.control() & LoopControl.DontUnroll:
        return False
    if trips.deciding is not None and _is_beyond_nir(trips.deciding):
        return False
    if loop.control() & LoopControl.Unroll or not loop.repeats:
        return True
    if len([exit_ for exit_ in trips.exits if not exit_.is_exact]) > 1:
        return False
    code = [inst for inst in facts.nest.instructions(loop) if _is_live(facts.nest.module, inst)]
    limit = rounds.target.unroll_limit
    is_straight = len([block for block in facts.nest.blocks(loop) if len(block.successors) > 1]) == 1
    if trips.is_exact and is_straight and any(_is_indexed_fetch(inst) for inst in code):
        limit *= _TO_OVERLAP_LOADS
    if count > limit:
        return False
    if any(_walks_whole_array(inst, count) for inst in code):
        return True
    machine = Machine(rounds.context)
    return count * sum([_cost(machine, inst) for inst in code]) <= limit * _COST_PER_TRIP


def _is_live(module: Module, inst: Inst) -> bool:
    """Nothing has removed what an earlier level left unused."""
    return (inst.type is None or inst.use_count > 0) and not is_debug(module, inst)


def _is_beyond_nir(exit_: Exit) -> bool:
    """NIR counts only the trips of a counter that starts at a constant and adds, not one that shifts or multiplies."""
    if exit_.latest == 0 or exit_.test is None or exit_.test.kind == FLOAT:
        return False
    return exit_.counter is None or len(exit_.counter.base.terms) > 0


def _is_indexed_fetch(inst: Inst) -> bool:
    if inst.op != op.Load and inst.op != op.Store:
        return IS_IMAGE[inst.op] != 0 and inst.op != op.ImageWrite and inst.op != op.ImageRead
    pointer = pointer_of(inst)
    while is_access_chain(pointer) and all(is_constant(index) for index in pointer.args[1:]):
        pointer = base_of(pointer)
    storage = accessed_storage(inst)
    return is_access_chain(pointer) and storage in BUFFER_CLASSES and storage != StorageClass.PushConstant


def _walks_whole_array(chain: Inst, count: int) -> bool:
    storage = storage_class(chain.type)
    if not (is_private_storage(storage) or storage == StorageClass.Input or storage == StorageClass.Output):
        return False
    return any(index.op == op.Phi and length == count for index, length in indexed_arrays(chain))


def _cost(machine: Machine, inst: Inst) -> int:
    """In NIR's operations on scalars, where a division is still one and an address none."""
    if _IS_FREE[inst.op] or REARRANGES[inst.op] or IS_BRANCH[inst.op] or is_access_chain(inst):
        return 0
    return lane_count(inst.type) if op.UDiv <= inst.op <= op.SMod else machine.operations(inst)
