"""`interleave`: fill the wait for one result with arithmetic that does not need it.

a = x * y; b = a + z; c = u * v; d = c + w    becomes    a = x * y; c = u * v; b = a + z; d = c + w

A wave issues in order, and some drivers keep arithmetic in the order of the module. Only values move, and only upwards
within their block. One that could be undefined passes nothing but values and plain stores, and a load passes no store
that it may depend on.
"""

from typing import Final

from wavec.analysis.memory import accessed_storage
from wavec.ir import effects
from wavec.ir.core import Block, Inst
from wavec.ir.operands import base_of, pointer_of
from wavec.ir.pointers import is_access_chain, is_private_storage, root_of
from wavec.ir.types import UNKNOWN, integer_value, storage_class
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import Machine, reads_constant_memory
from wavec.passes.divergent.motion.graph import movable_part
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

_WINDOW: Final = 16  # The operations among which the next is chosen. More of them cost registers.
_RESULT_DELAY: Final = 3  # In issues of a vector instruction.
_SHARED_DELAY: Final = 11


def interleave(context: PassContext) -> bool:
    machine, changed = Machine(context), False
    for function in context.module.defined_functions():
        for block in function.blocks:
            changed |= _reorder(context, machine, block)
    return changed


def _reorder(context: PassContext, machine: Machine, block: Block) -> bool:
    """Takes the first instruction of the window that need not wait, or else the one that waits least."""
    code, waiting = movable_part(block)[::-1], list[Inst]()
    costs = {inst: _cost(context, machine, inst) for inst in code}
    ready = dict.fromkeys(code, -1)
    clock, size, changed = 0, 0, False
    while code or waiting:
        while code and (not waiting or (size < _WINDOW and len(waiting) < 8 * _WINDOW)):
            waiting.append(code.pop())
            size += 1 if costs[waiting[-1]] else 0
        best, start = 0, _start(waiting[0], ready)
        for place in range(1, len(waiting)):
            if start <= clock or not costs[waiting[0]]:
                break
            inst = waiting[place]
            other = _start(inst, ready)
            if other >= 0 and (other < start or not costs[inst]) and _can_pass(context, inst, waiting[:place]):
                best, start = place, other
                if not costs[inst]:
                    break
        inst = waiting.pop(best)
        if best:
            inst.move_before(waiting[0])
            changed = True
        if costs[inst]:
            start = max(start, clock)
            clock, size = start + costs[inst], size - 1
            start += _SHARED_DELAY if inst.op == op.Load else _RESULT_DELAY
        ready[inst] = start
    return changed


def _start(inst: Inst, ready: dict[Inst, int]) -> int:
    """When its operands are there. Negative if one of them is still to be placed."""
    start = 0
    for arg in inst.args:
        time = ready.get(arg, 0)
        if time < 0:
            return -1
        start = max(start, time)
    return start


def _cost(context: PassContext, machine: Machine, inst: Inst) -> int:
    """A driver has local variables in registers, and schedules the slow loads itself."""
    if inst.op == op.Load:
        return 1 if accessed_storage(inst) == StorageClass.Workgroup else 0
    if is_access_chain(inst) or inst.op == op.Bitcast or effects.effect_of(context.module, inst) > effects.PURE:
        return 0
    return machine.operations(inst)


def _can_pass(context: PassContext, inst: Inst, earlier: list[Inst]) -> bool:
    module, memory = context.module, context.memory()
    effect = effects.effect_of(module, inst)
    if effect == effects.SPECULATABLE:
        return True
    if effect != effects.PURE and not (inst.op == op.Load and memory.is_plain(inst)):
        return False
    for other in earlier:
        if other.op == op.Store and memory.is_plain(other):
            if inst.op == op.Load and not reads_constant_memory(context, inst) and _may_overlap(inst, other):
                return False
        elif effects.effect_of(module, other) == effects.WRITES or (other.op == op.Load and not memory.is_plain(other)):
            return False
    return True


def _may_overlap(load: Inst, store: Inst) -> bool:
    read, written = pointer_of(load), pointer_of(store)
    if not (is_private_storage(storage_class(read.type)) or is_private_storage(storage_class(written.type))):
        return True
    if root_of(read) is not root_of(written):
        return root_of(read).op != op.Variable or root_of(written).op != op.Variable
    if not (is_access_chain(read) and is_access_chain(written) and base_of(read) is base_of(written)):
        return True
    for first, second in zip(read.args[1:], written.args[1:], strict=False):
        if UNKNOWN not in (integer_value(first), integer_value(second)) and integer_value(first) != integer_value(
            second
        ):
            return False
    return True
