"""Unrolls the loops that NIR would: innermost ones with a known trip count, if they are marked or cheap enough."""

from functools import partial
from typing import Final

from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.trips import Trips
from wavec.analysis.memory import accessed_storage
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.operands import base_of, pointer_of
from wavec.ir.pointers import indexed_arrays, is_access_chain, is_private_storage
from wavec.ir.types import lane_count, storage_class
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import BUFFER_CLASSES, REARRANGES, Machine, is_constant
from wavec.passes.loops.copies import copy_size
from wavec.passes.loops.detach import copying_obstacle
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.loops.unroll import unroll_fully
from wavec.passes.options import HINTED, Options
from wavec.spirv import op
from wavec.spirv.enums import LoopControl, StorageClass
from wavec.spirv.opcode_traits import IS_BRANCH, IS_IMAGE, opcode_set

_COST_PER_TRIP: Final = 26  # A loop may become this many operations for each trip of the limit.
_TO_OVERLAP_LOADS: Final = 4  # The limit is this many times higher where unrolling lets loads overlap.
_IS_FREE: Final = opcode_set([op.Phi, op.Bitcast, op.LoopMerge, op.SelectionMerge])


def unroll_as_driver(context: PassContext) -> bool:
    """One level of each nest."""
    return Rounds(context, Options(policy=HINTED, rounds=1, cleanup="light")).run(_choose)


def _choose(rounds: Rounds, facts: LoopFacts) -> list[Edit]:
    edits: list[Edit] = []
    for loop in reversed(facts.nest.loops):
        if not rounds.is_free(loop) or (loop.has_inner_loops and loop.repeats):
            continue
        trips = facts.trips(loop)
        growth = (trips.latest + 1) * copy_size(loop)
        if _is_wanted(rounds, facts, trips) and rounds.can_spend(growth):
            if not copying_obstacle(rounds.context, facts.nest, loop) and rounds.spend(loop, growth):
                rounds.claim(loop)
                edits.append(partial(unroll_fully, trips))
    return edits


def _is_wanted(rounds: Rounds, facts: LoopFacts, trips: Trips) -> bool:
    loop, count = trips.loop, trips.count()
    if count is None or loop.control() & LoopControl.DontUnroll:
        return False
    if loop.control() & LoopControl.Unroll or not loop.repeats:
        return True
    if len([exit_ for exit_ in trips.exits if not exit_.is_exact]) > 1:
        return False
    code = [inst for inst in facts.nest.instructions(loop) if not is_debug(facts.nest.module, inst)]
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
