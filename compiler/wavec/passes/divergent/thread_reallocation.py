"""Regroup a workgroup's items by the way that they take at a divergent branch, so that the lanes of a wave agree.

if (c) r = A(x); else r = B(x);    becomes, with the invocations that take A counted into the first slots,

xs[slot] = x; barrier; rs[index] = index < count ? A(xs[index]) : B(xs[index]); barrier; r = rs[slot];

Each invocation runs the arms for another, on that one's values, and hands the results back. The slots are a
permutation, so an arm runs once for each item that took it. Which invocation runs it shows nowhere: the arms may hold
nothing that depends on other lanes, and `memory.py` keeps each item's accesses in order. The barriers need the whole
workgroup, so `approach.py` checks that all invocations come, and takes along those that a bounds check would turn away.
"""

from typing import Final

from wavec.analysis.constructs import Construct, put_in_order
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.divergence.inputs import ANY_WAVE, InputStrides
from wavec.analysis.divergence.scopes import WORKGROUP
from wavec.ir.core import Inst
from wavec.ir.handles import keep_handles_local
from wavec.ir.operands import execution_model, function_named
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.preparation import has_branches, prepare
from wavec.passes.divergent.reallocation.approach import Approach
from wavec.passes.divergent.reallocation.candidates import best_branches
from wavec.passes.divergent.reallocation.crossing import Crossing
from wavec.passes.divergent.reallocation.exchange import bytes_needed, exchange, ways_obstacle
from wavec.passes.divergent.reallocation.guards import lift_guards
from wavec.passes.divergent.reallocation.memory import Accesses
from wavec.passes.divergent.reallocation.workgroup import Workgroup, bytes_declared
from wavec.passes.divergent.regions import LEAVES_EARLY, Regions
from wavec.passes.inline.returns import restore_dominance
from wavec.spirv.enums import Capability, ExecutionModel

_PORTABLE_BYTES: Final = 16384  # The least maxComputeSharedMemorySize that Vulkan allows.
_MOST_TRIES: Final = 8  # Each reads the whole function.


def reallocate_threads(context: PassContext) -> bool:
    module = context.module
    shape = InputStrides(module, ANY_WAVE, WORKGROUP).workgroup_shape()
    size = 0 if shape is None else shape[0] * shape[1] * shape[2]
    if obstacle := _module_obstacle(context, size):
        context.declined(None, obstacle)
        return False
    if not has_branches(context):
        return False
    changed = prepare(context)
    return _reallocate_in(Workgroup(context, module.entry_points[0], size)) or changed


def _module_obstacle(context: PassContext, size: int) -> str:
    module, wave_size = context.module, context.machine.wave_size
    if not any(execution_model(each) == ExecutionModel.GLCompute for each in module.entry_points):
        return "the module has no compute shader"
    if len(module.entry_points) > 1:
        return "the module has several entry points, which may share their functions and memory"
    if not size:
        return "the workgroup's size is a specialization constant"
    if size <= wave_size or wave_size == 1:
        return f"a workgroup of {size} in waves of {wave_size} leaves nothing to regroup"
    if Capability.WorkgroupMemoryExplicitLayoutKHR in module.capabilities:
        return "the module lays out its shared memory itself"
    return ""


def _reallocate_in(group: Workgroup) -> bool:
    """At one branch, since each regrouping takes shared memory and barriers of its own."""
    context = group.context
    regions = Regions(context, context.module.function_of[function_named(group.entry_point)])
    constructs = best_branches(context, Machine(context), regions)[:_MOST_TRIES]
    divergence = Divergence(context.module, ANY_WAVE, WORKGROUP)
    for construct in constructs:
        merge = construct.header.body_end()
        obstacle = _try_at(group, regions, divergence, construct, merge)
        if not obstacle:
            return True
        context.declined(merge, f"kept each item in its invocation: {obstacle}")
    return False


def _try_at(group: Workgroup, regions: Regions, divergence: Divergence, construct: Construct, merge: Inst) -> str:
    """Gives the obstacle, having changed nothing, or else regroups."""
    context, function = group.context, regions.function
    if obstacle := ways_obstacle(group, construct) if regions.is_closed(construct) else LEAVES_EARLY:
        return obstacle
    approach = Approach(context, regions, divergence, construct)
    crossing = Crossing(context, regions, divergence, construct, approach)
    accesses = Accesses(context, regions, construct)
    if obstacle := crossing.obstacle or approach.obstacle or accesses.obstacle:
        return obstacle
    declared, needed = bytes_declared(context.module), bytes_needed(group, crossing)
    limit = _PORTABLE_BYTES if context.target is None else context.target.max_lds_bytes
    if declared < 0:
        return "the size of the shader's shared memory depends on a specialization constant"
    if declared + needed > limit:
        return f"it takes {needed} bytes of shared memory, and {max(limit - declared, 0)} of {limit} are free"
    context.did(merge, f"regrouped the workgroup's {group.size} items, through {needed} bytes of shared memory")
    crossing.tidy()
    approach = Approach(context, regions, divergence, construct)  # `tidy` has moved some code ahead of the branch.
    assert not approach.obstacle
    exchange(group, merge, crossing, lift_guards(group, approach), accesses.semantics)
    accesses.make_coherent()
    put_in_order(function)
    keep_handles_local(context.module, function.blocks)
    restore_dominance(context, function)
    return ""
