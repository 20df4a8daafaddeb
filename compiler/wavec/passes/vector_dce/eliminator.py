"""Cuts off the components that nothing needs, and removes the code that computed them.

%v = construct(%a, %b); %w = fmul %v, %v; extract(%w, 0)    makes %v construct(%a, undef), and removes %b

Liveness goes by component only through instructions that keep components apart. Any other user needs them all.
"""

from typing import final

from wavec.ir.core import Function, Inst
from wavec.ir.edit import replace
from wavec.ir.operands import first_vector, inserted_into
from wavec.ir.types import lane_count
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget
from wavec.passes.fold.composites import UNDEFINED_LANE
from wavec.passes.options import Options
from wavec.passes.vector_dce.components import ASSEMBLES
from wavec.passes.vector_dce.liveness import LiveComponents
from wavec.passes.vector_dce.screening import may_have_dead_components
from wavec.spirv import op


def eliminate_dead_components(context: PassContext, options: Options) -> bool:
    changed, is_quick = False, options.search == "quick"
    for function in context.module.defined_functions():
        if not is_quick or may_have_dead_components(context.module, function):
            changed |= _Eliminator(context, function).run(is_quick)
    return changed


@final
class _Eliminator:
    def __init__(self, context: PassContext, function: Function) -> None:
        self.context = context
        self.live = LiveComponents(context, function)
        self.undescribed: set[Inst] = set()
        self.changed = False

    def run(self, is_quick: bool) -> bool:
        context, masks = self.context, self.live.masks
        dead: list[Inst] = []
        for inst in self.live.removable:
            if inst not in masks:
                dead.append(inst)
            elif ASSEMBLES[inst.op]:
                self._trim(inst)
        # A quick search leaves code that was dead already to `adce`: it is no reason to run other passes again.
        if not self.changed and (is_quick or not dead):
            return False
        if dead and context.remarks is not None:
            context.did(dead[0], f"removed {len(dead)} unused instruction{'s' if len(dead) > 1 else ''}")
        for inst in dead:
            forget(context, inst)
            inst.remove()
        return True

    def _trim(self, inst: Inst) -> None:
        masks = self.live.masks
        needs = self.live.needs_of(inst, masks[inst])
        same = self._equal_where_live(inst, needs)
        if same is not None:
            kind = "an insert" if inst.op == op.CompositeInsert else "a shuffle"
            self._note_change(inst, f"removed {kind} that changes no component that is read")
            replace(inst, same)
            return
        for slot in range(len(needs)):
            operand = inst.args[slot]
            if not needs[slot] and operand.block is not None and operand not in masks:
                self._note_change(inst, "replaced an operand that nothing reads with OpUndef")
                inst.set_arg(slot, self.context.pool().undef(operand.result_type()))

    def _equal_where_live(self, inst: Inst, needs: list[int]) -> Inst | None:
        """The operand that has all the live components of `inst` in the same places."""
        if inst.op == op.CompositeConstruct or (needs[0] and needs[1]):
            return None
        if inst.op == op.CompositeInsert:
            return None if needs[0] else inserted_into(inst)
        source = inst.args[0 if needs[0] else 1]
        if source.type is not inst.type or not (needs[0] or needs[1]):
            return None
        mask, first = self.live.masks[inst], 0 if needs[0] else lane_count(first_vector(inst).type)
        for position in range(len(inst.literals)):
            lane = inst.literals[position]
            if mask >> position & 1 and lane != UNDEFINED_LANE and lane != first + position:
                return None
        return source

    def _note_change(self, inst: Inst, message: str) -> None:
        """The dead components of `inst` change, and of what is made from it. A debugger must not be shown them."""
        self.changed = True
        self.context.did(inst, message)
        module = self.context.module
        pending = [inst] if module.has_debug_info else []
        while pending:
            value = pending.pop()
            if value in self.live.masks and value not in self.undescribed and not self._is_whole(value):
                self.undescribed.add(value)
                forget(self.context, value)
                pending += value.users()

    def _is_whole(self, value: Inst) -> bool:
        return value.type is None or self.live.is_wholly_live(value)
