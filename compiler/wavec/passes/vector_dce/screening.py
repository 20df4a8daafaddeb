"""A quick look for dead components, which spares most functions the full analysis."""

from typing import Final

from wavec.ir import effects
from wavec.ir.core import Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import first_vector, inserted_value, outer_index
from wavec.ir.types import lane_count
from wavec.passes.debug_updates import is_used
from wavec.passes.vector_dce.components import ASSEMBLES, IS_COMPOSITE, is_component_wise
from wavec.spirv import op
from wavec.spirv.opcode_traits import opcode_set

_PICKS: Final = opcode_set([op.CompositeExtract, op.CompositeInsert, op.VectorShuffle])


def may_have_dead_components(module: Module, function: Function) -> bool:
    """Whether a value that is put together from parts reaches only instructions that pick some of them."""
    pending: list[Inst] = []
    for block in function.blocks:
        inst = block.first
        while inst is not None:
            if _PICKS[inst.op]:
                for arg in inst.args:
                    if arg.op != op.Load and arg.block is not None:
                        pending.append(arg)
            inst = inst.next
    seen: set[Inst] = set()
    while pending:
        value = pending.pop()
        value_type = value.type
        if value_type is None or value.block is None or not IS_COMPOSITE[value_type.op] or value in seen:
            continue
        seen.add(value)
        if (ASSEMBLES[value.op] or is_component_wise(module, value)) and not _is_read_whole(module, value):
            if ASSEMBLES[value.op]:
                return True
            pending += value.args
    return False


def _is_read_whole(module: Module, value: Inst) -> bool:
    """A user that is used counts as live. If it is not, the dead component that it feeds is found by itself."""
    is_vector, count = value.result_type().op == op.TypeVector, lane_count(value.type)
    lanes = 0
    for user in value.users():
        if is_debug(module, user) or (effects.effect_of(module, user) <= effects.PURE and not is_used(module, user)):
            continue
        if user.op == op.CompositeExtract:
            lanes |= 1 << outer_index(user) if is_vector else 0
        elif user.op == op.VectorShuffle:
            first = lane_count(first_vector(user).type)
            for lane in user.literals:
                if user.args[0 if lane < first else 1] is value and lane < first + count:
                    lanes |= 1 << (lane if lane < first else lane - first)
        elif user.op == op.CompositeInsert:
            if inserted_value(user) is value:
                return True
        elif not is_component_wise(module, user):
            return True
    # A lane of a phi may be extracted only to compute its own next value.
    return is_vector and value.op != op.Phi and lanes == (1 << count) - 1
