"""Reuse a dominating instruction that computes the same value, and a load or store that nothing has overwritten.

%a = x + y; %b = y + x; store %p %a; use(%b, load %p)    becomes    %a = x + y; store %p %a; use(%a, %a)

Only instructions whose result follows from their operands are matched, and only if their decorations agree. Subgroup
operations depend on the active lanes, so they never are. Derivatives and handles match within one block alone.
"""

from typing import final

from wavec.analysis.dominators import dominators_of
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.edit import loses_non_uniform
from wavec.ir.handles import IS_HANDLE_TYPE, is_data
from wavec.ir.operands import pointer_of, stored_value
from wavec.ir.pointers import is_private_storage, root_of
from wavec.ir.structure import has_structure, have_same_decorations, mix, structural_hash
from wavec.ir.types import storage_class
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import is_used
from wavec.spirv import op
from wavec.spirv.enums import Decoration


def number_values(context: PassContext, function: Function) -> bool:
    return _Numbering(context, function).run()


@final
class _Numbering:
    """Blocks are walked in dominator preorder, so an entry that no longer dominates can simply be overwritten.

    Writable memory has an epoch, which any write or join of control flow ends. Accesses match only within one epoch.
    """

    def __init__(self, context: PassContext, function: Function) -> None:
        self.module = context.module
        self.memory = context.memory()
        self.dominators = dominators_of(function)
        self.values: dict[int, Inst] = {}
        self.accesses: dict[Inst, tuple[Inst, int]] = {}  # By pointer: the last load or store, and its epoch.
        self.epochs_at_end = [(0, 0)] * len(function.blocks)
        self.last_epoch = self.private_epoch = self.shared_epoch = 0
        self.changed = False

    def run(self) -> bool:
        for block in self.dominators.preorder():
            if len(block.predecessors) == 1:
                self.private_epoch, self.shared_epoch = self.epochs_at_end[block.predecessors[0].index]
            else:
                self.private_epoch = self.shared_epoch = self._new_epoch()
            end = block.body_end()
            inst = block.first
            while inst is not None and inst is not end:
                following = inst.next
                self._visit(inst, block)
                inst = following
            self.epochs_at_end[block.index] = (self.private_epoch, self.shared_epoch)
        return self.changed

    def _new_epoch(self) -> int:
        self.last_epoch += 1
        return self.last_epoch

    def _visit(self, inst: Inst, block: Block) -> None:
        if inst.op == op.Load or inst.op == op.Store:
            self._visit_access(inst, block)
            return
        effect = effects.effect_of(self.module, inst)
        if effect == effects.WRITES:
            self.private_epoch = self.shared_epoch = self._new_epoch()
        elif (effect <= effects.DERIVATIVE or inst.op == op.Phi) and is_used(self.module, inst):
            self._number(inst, block, effect >= effects.DERIVATIVE)

    def _number(self, inst: Inst, block: Block, tied_to_block: bool) -> None:
        args, result_type = inst.args, inst.result_type()
        is_commutative = effects.IS_COMMUTATIVE[inst.op]
        if is_commutative and args[0].index > args[1].index:
            args = [args[1], args[0]]
        key = structural_hash(inst.op, result_type, args, inst.literals)
        tied_to_block = tied_to_block or IS_HANDLE_TYPE[result_type.op] != 0
        if tied_to_block:
            key = mix(key, block.index)
        earlier = self.values.get(key)
        if (
            earlier is not None
            and (earlier.block is block or (not tied_to_block and self.dominators.dominates(earlier.parent(), block)))
            and (
                has_structure(earlier, inst.op, result_type, args, inst.literals)
                or (is_commutative and has_structure(earlier, inst.op, result_type, [args[1], args[0]], inst.literals))
            )
            and have_same_decorations(earlier, inst)
        ):
            self._reuse(inst, earlier)
        else:
            self.values[key] = inst

    def _visit_access(self, access: Inst, block: Block) -> None:
        pointer = pointer_of(access)
        is_private = is_private_storage(storage_class(pointer.type))
        if not self.memory.is_plain(access):
            self.private_epoch = self.shared_epoch = self._new_epoch()
            return
        if access.op == op.Load and self.memory.is_constant(root_of(pointer)):
            self._number(access, block, False)
            return
        if access.op == op.Store:
            if is_private:
                self.private_epoch = self._new_epoch()
            else:
                self.shared_epoch = self._new_epoch()
        epoch = self.private_epoch if is_private else self.shared_epoch
        if access.op == op.Load and pointer in self.accesses:
            earlier, earlier_epoch = self.accesses[pointer]
            if earlier_epoch == epoch and self.dominators.dominates(earlier.parent(), block):
                value = stored_value(earlier) if earlier.op == op.Store else earlier
                fits = value.type is access.type and is_data(access.result_type())
                fits = fits and not value.has_decoration(Decoration.FPRoundingMode)  # Only stores may use such a value.
                if fits and (
                    not loses_non_uniform(access, value)
                    if value is not earlier
                    else have_same_decorations(value, access)
                ):
                    self._reuse(access, value)
                    return
        self.accesses[pointer] = (access, epoch)

    def _reuse(self, inst: Inst, earlier: Inst) -> None:
        inst.replace_uses(earlier)
        inst.remove()
        self.changed = True
