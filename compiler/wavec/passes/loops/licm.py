"""`licm`: compute ahead of a loop what is the same in all its trips.

for (i) a[i] = x * y;    becomes    %t = x * y; for (i) a[i] = %t;

An instruction moves if its operands come from outside, every trip runs it, and the loop writes nothing that it reads.
One that could fault moves only if it is sure to run once the loop is entered.
"""

from functools import partial
from typing import final

from wavec.analysis.liveness import Liveness
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.modular import NEVER
from wavec.analysis.loops.nest import Loop
from wavec.analysis.memory import accessed_root, reads_workgroup_memory
from wavec.analysis.pressure import VECTOR, Pressure
from wavec.ir import effects
from wavec.ir.core import Block, Inst
from wavec.ir.handles import is_data
from wavec.ir.operands import base_of, pointer_of, storage_of
from wavec.ir.pointers import is_access_chain, is_private_storage, stays_in_range
from wavec.ir.types import is_op, pointee, storage_class
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import is_used
from wavec.passes.loops.budget import register_budget
from wavec.passes.loops.rewrite import Rewrite
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import StorageClass


def hoist_invariants(context: PassContext, options: Options) -> bool:
    return Rounds(context, options).run(_choose)


def _choose(rounds: Rounds, facts: LoopFacts) -> list[Edit]:
    """Inner loops first. What they give up can leave the next loop in the next round."""
    context, edits, search = rounds.context, list[Edit](), _Search(rounds, facts)
    for loop in reversed(facts.nest.loops):
        if loop.repeats and facts.nest.is_reachable(loop.header):
            hoisted = search.invariants(loop)
            if hoisted:
                context.did(loop.header.label, f"moved {len(hoisted)} instructions ahead of the loop")
                edits.append(partial(_hoist, loop, hoisted))
    return edits[::-1]


@final
class _Search:
    def __init__(self, rounds: Rounds, facts: LoopFacts) -> None:
        self._rounds = rounds
        self._facts = facts
        self._nest = facts.nest
        self._pressure: Pressure | None = None
        self._budget = 0
        self._own_blocks: dict[Loop | None, list[Block]] = {}
        self._first_loads: dict[Inst, Block] = {}  # By variable.
        for block in facts.nest.order:
            self._own_blocks.setdefault(facts.nest.loop_of(block), []).append(block)
            for inst in block.instructions():
                if inst.op == op.Load:
                    self._first_loads.setdefault(accessed_root(inst), block)

    def invariants(self, loop: Loop) -> list[Inst]:
        nest = self._nest
        hoisted: dict[Inst, None] = {}
        added = 0
        for block in self._own_blocks[loop]:
            if not nest.runs_every_trip(loop, block):
                continue
            is_certain = self._is_certain(loop, block)
            for inst in block.instructions():
                if inst.type is None or not all(arg in hoisted or not nest.defines(loop, arg) for arg in inst.args):
                    continue
                if not self._can_move(loop, inst, is_certain):
                    continue
                if self._rounds.is_tuning:
                    freed = [arg for arg in inst.args if arg in hoisted and _has_one_use(self._rounds, arg)]
                    cost = self._registers(inst) - sum([self._registers(arg) for arg in freed])
                    if cost > 0 and added + cost > self._room(loop):
                        self._rounds.decline(loop, "more values ahead of it would exceed the register budget")
                        continue
                    added += cost
                hoisted[inst] = None
        if not hoisted and self._rounds.is_eager and self._rounds.number == 0:
            self._rounds.decline(loop, "nothing in it is both invariant and safe to compute early")
        return list(hoisted)

    def _is_certain(self, loop: Loop, block: Block) -> bool:
        """Whether a block that every full trip runs is sure to run once the loop is entered."""
        if loop.clobbers or (loop.ending is not None and loop.has_inner_loops):
            return block is loop.header and not loop.clobbers
        position = self._nest.position(block)
        for exit_ in self._facts.trips(loop).exits:
            if self._nest.position(exit_.block) < position and not (exit_.is_exact and exit_.latest > 0):
                return False
        return True

    def _can_move(self, loop: Loop, inst: Inst, is_certain: bool) -> bool:
        module = self._nest.module
        if not self._facts.evolution.depends_only_on_operands(inst, loop) or not is_used(module, inst):
            return False
        if is_access_chain(inst):  # Images and samplers stay in the block that consumes them.
            return storage_class(inst.type) != StorageClass.UniformConstant and (
                is_certain or self._is_safe(loop, inst)
            )
        if not is_data(inst.result_type()):
            return False
        if reads_workgroup_memory(inst) and self._facts.trips(loop).bound == NEVER:
            return False
        if inst.op == op.Load:
            return is_certain or self._is_safe(loop, pointer_of(inst))
        return is_certain or effects.effect_of(module, inst) == effects.SPECULATABLE

    def _is_safe(self, loop: Loop, pointer: Inst) -> bool:
        """Whether the memory is there to be read even if the loop makes no trip."""
        while is_access_chain(pointer):
            if not stays_in_range(pointer):
                return False
            pointer = base_of(pointer)
        if pointer.op != op.Variable:
            return False
        storage = storage_of(pointer)
        if is_private_storage(storage) or storage == StorageClass.Input or storage == StorageClass.PushConstant:
            return True
        # A descriptor that the shader has read on its way here is bound.
        first = self._first_loads.get(pointer)
        if (
            first is None
            or not self._nest.memory.is_constant(pointer)
            or not is_op(pointee(pointer.type), op.TypeStruct)
        ):
            return False
        if self._nest.contains(loop, first):
            return self._nest.runs_every_trip(loop, first) and self._is_certain(loop, first)
        return self._nest.dominators.dominates(first, loop.header)

    def _registers(self, value: Inst) -> int:
        kind, size = self._rounds.needs().of(value)
        return size if kind == VECTOR else 0

    def _room(self, loop: Loop) -> int:
        pressure = self._pressure
        if pressure is None:
            pressure = self._pressure = Pressure(Liveness(self._nest.module, self._nest.function), self._rounds.needs())
            self._budget = register_budget(self._rounds.target, pressure)
        return self._budget - pressure.loops[loop.construct][VECTOR]


def _has_one_use(rounds: Rounds, value: Inst) -> bool:
    module = rounds.context.module
    return len([user for user in value.users() if effects.effect_of(module, user) != effects.DESCRIBES]) == 1


def _hoist(loop: Loop, hoisted: list[Inst], rewrite: Rewrite) -> None:
    end = rewrite.preheader(loop).terminator()
    for inst in hoisted:
        inst.move_before(end)
