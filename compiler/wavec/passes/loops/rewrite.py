"""Edits to the loops of one function. They leave it unfinished, and `finish` then mends it once for all of them."""

from typing import Final, final

from wavec.analysis.constructs import put_in_order
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop
from wavec.ir.core import Block, Inst
from wavec.ir.edit import add_variable, append_branch, copy_blocks, drop_empty_blocks, erase_block, first_after_phis
from wavec.ir.operands import content_type, control_mask, merge_block
from wavec.passes.context import PassContext
from wavec.passes.control.unreachable import prune_unreachable
from wavec.passes.debug_updates import forget
from wavec.passes.debug_variables import ReorderedStores
from wavec.passes.memory.ssa import promote
from wavec.spirv import op
from wavec.spirv.enums import Decoration, LoopControl, StorageClass

UNROLL_HINTS: Final = LoopControl.Unroll | LoopControl.DontUnroll


@final
class Rewrite:
    """The edited loops must not hold one another. One may follow another directly, so edges are read afresh."""

    def __init__(self, context: PassContext, facts: LoopFacts) -> None:
        self.context = context
        self.module = context.module
        self.nest = facts.nest
        self.function = facts.nest.function
        self.reordered = ReorderedStores(context)
        self.variables: list[Inst] = []

    def block(self) -> Block:
        block = self.module.new_block(self.function)
        self.function.blocks.append(block)
        return block

    def branch(self, block: Block, target: Block) -> Inst:
        return append_branch(self.module, block, target)

    def variable(self, like: Inst) -> Inst:
        """Somewhere to keep a value while blocks are copied. It becomes phis again, so its type is never declared."""
        pointer_type = self.module.new(op.TypePointer, None, [like.result_type()], [StorageClass.Function])
        variable = add_variable(self.module, self.function, pointer_type, None)
        if like.has_decoration(Decoration.RelaxedPrecision):
            self.module.annotate(op.Decorate, [variable], [Decoration.RelaxedPrecision])
        self.variables.append(variable)
        return variable

    def store_at_end(self, block: Block, variable: Inst, value: Inst) -> None:
        self.module.new_before(block.body_end(), op.Store, None, [variable, value])

    def begin_life(self, variable: Inst, position: Inst) -> None:
        """A store that dominates all others keeps the variable's phis out of the loops around it."""
        self.module.new_before(position, op.Store, None, [variable, self.context.pool().undef(content_type(variable))])

    def to_load(self, phi: Inst) -> Inst:
        """Gives the variable that the phi's predecessors now store to."""
        variable = self.variable(phi)
        for slot in range(0, len(phi.args), 2):
            self.store_at_end(phi.args[slot + 1].parent(), variable, phi.args[slot])
        phi.rewrite(op.Load, [variable])
        return variable

    def keep(self, value: Inst, birth: Inst) -> Inst:
        """A variable that has what `value` last gave, and nothing ahead of `birth`."""
        variable, block = self.variable(value), value.parent()
        self.begin_life(variable, birth)
        store = self.module.new(op.Store, None, [variable, value])
        block.insert(store, first_after_phis(block) if value.op == op.Phi else value.next)
        return variable

    def reload(self, value: Inst, variable: Inst, position: Inst) -> Inst:
        load = self.module.new_before(position, op.Load, value.type, [variable])
        if value.has_decoration(Decoration.NonUniform):
            self.module.annotate(op.Decorate, [load], [Decoration.NonUniform])
        return load

    def preheader(self, loop: Loop) -> Block:
        """A new block through which alone the loop is entered."""
        return self._interpose(loop, loop.header, from_inside=False)

    def own_merge(self, loop: Loop) -> Block:
        """A new merge block that holds nothing but phis."""
        return self._interpose(loop, merge_block(loop.header.body_end()), from_inside=True)

    def _interpose(self, loop: Loop, target: Block, from_inside: bool) -> Block:
        block = self.block()
        for phi in target.phis():
            moved: list[Inst] = []
            kept: list[Inst] = []
            for slot in range(0, len(phi.args), 2):
                is_moved = self.nest.defines(loop, phi.args[slot + 1]) == from_inside
                (moved if is_moved else kept).extend(phi.args[slot : slot + 2])
            if len(moved) > 2:
                value = block.append(self.module.clone(phi, moved))
            else:
                value = moved[0] if moved else self.context.pool().undef(phi.result_type())
            phi.set_args([value, block.label, *kept])
        for user in target.label.users():
            if user.op != op.Phi and self.nest.defines(loop, user) == from_inside:
                retarget(user, target, block)
        self.branch(block, target)
        return block

    def copy_blocks(self, blocks: list[Block], copies: dict[Inst, Inst], wanted: set[Inst] | None = None) -> None:
        copy_blocks(self.module, blocks, copies, wanted)

    def erase(self, blocks: list[Block]) -> None:
        """Nothing but debug information may still use their values."""
        values = [inst for block in blocks for inst in block.instructions() if inst.use_count]
        for block in blocks:
            erase_block(block)
        for value in values:
            forget(self.context, value)

    def finish(self) -> None:
        drop_empty_blocks(self.function)
        prune_unreachable(self.context, self.function)
        put_in_order(self.function)
        if self.variables:
            promote(self.context, self.function, self.variables)


def keep_unroll_hints(loop_merge: Inst) -> None:
    """The other hints speak of trip counts and distances, which a copy of the loop need not share."""
    loop_merge.literals, loop_merge.layout = [control_mask(loop_merge) & UNROLL_HINTS], None


def retarget(inst: Inst, old: Block, new: Block) -> None:
    inst.set_args([new.label if arg is old.label else arg for arg in inst.args])
