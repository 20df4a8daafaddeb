"""Which components of each value an effect needs. Everything is dead until shown live, so dead cycles are found too."""

from typing import final

from wavec.ir import effects
from wavec.ir.core import Function, Inst
from wavec.ir.types import lane_count
from wavec.passes.context import PassContext
from wavec.passes.fold.composites import UNDEFINED_LANE, has_countable_lanes
from wavec.passes.vector_dce.components import ALL, ASSEMBLES, Components, is_component_wise
from wavec.spirv import op


@final
class LiveComponents:
    """`masks` has a bit for each live component of a value. A value that is not in it is dead."""

    def __init__(self, context: PassContext, function: Function) -> None:
        self._module = context.module
        self.components = Components()
        self.masks: dict[Inst, int] = {}
        self.removable: list[Inst] = []
        self._pending: list[Inst] = []
        memory = context.memory()
        for block in function.blocks:
            inst = block.first
            while inst is not None:
                effect = effects.effect_of(self._module, inst)
                if effect == effects.WRITES or (effect == effects.READS and memory.must_read(inst)):
                    self._need(inst, ALL)
                elif effect != effects.DESCRIBES and inst.op != op.Variable:
                    self.removable.append(inst)
                inst = inst.next
        while self._pending:
            self._visit(self._pending.pop())

    def is_wholly_live(self, value: Inst) -> bool:
        whole = (1 << self.components.count(value.result_type())) - 1
        return self.masks.get(value, 0) & whole == whole

    def needs_of(self, inst: Inst, mask: int) -> list[int]:
        """What an insert, construct or shuffle needs of each operand, given what is needed of its result."""
        args, result_type = inst.args, inst.result_type()
        if self.components.count(result_type) == 1 or not has_countable_lanes(inst):
            return [ALL] * len(args)
        if inst.op == op.CompositeInsert:
            first, count, is_exact = self.components.locate(result_type, inst.literals)
            written = (1 << count) - 1
            inserted = mask >> first & written
            if not is_exact:
                return [ALL if inserted else 0, mask]
            return [inserted, mask & ~(written << first) & (1 << self.components.count(result_type)) - 1]
        if inst.op == op.VectorShuffle:
            both = 0
            for position in range(len(inst.literals)):
                if mask >> position & 1 and inst.literals[position] != UNDEFINED_LANE:
                    both |= 1 << inst.literals[position]
            first = lane_count(args[0].type)
            return [both & (1 << first) - 1, both >> first]
        needs: list[int] = []
        for part in args:
            count = self.components.count(part.result_type())
            needs.append(mask & (1 << count) - 1)
            mask >>= count
        return needs

    def _need(self, value: Inst, mask: int) -> None:
        if not mask or value.block is None or value.op == op.Label:
            return
        known = self.masks.get(value, 0)
        if mask & ~known:
            self.masks[value] = known | mask if mask != ALL and self.components.count(value.result_type()) > 1 else ALL
            self._pending.append(value)

    def _visit(self, inst: Inst) -> None:
        mask, args = self.masks[inst], inst.args
        if inst.op == op.CompositeExtract:
            first, count, is_exact = self.components.locate(args[0].result_type(), inst.literals)
            self._need(args[0], (mask & (1 << count) - 1 if is_exact else 1) << first)
        elif ASSEMBLES[inst.op]:
            needs = self.needs_of(inst, mask)
            for slot in range(len(args)):
                self._need(args[slot], needs[slot])
        else:
            if mask != ALL and not is_component_wise(self._module, inst):
                mask = ALL
            for arg in args:
                self._need(arg, mask)
