"""Give a function a single return, outside every construct, so that its body can stand in for a call.

The body goes inside a switch with no cases, and each return becomes a break. A break leaves only the innermost loop or
switch, so each of those gets a guard at its exit that breaks again if the function is returning.
"""

from typing import final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import Construct, constructs_of
from wavec.analysis.dominators import dominators_of
from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import add_variable, append_branch, first_after_phis
from wavec.ir.handles import can_recompute, is_data
from wavec.ir.operands import element_type
from wavec.passes.context import PassContext
from wavec.passes.control.unreachable import prune_unreachable
from wavec.passes.debug_values import withdraw
from wavec.passes.inline.guards import nest_guards
from wavec.passes.memory.ssa import promote
from wavec.spirv import op
from wavec.spirv.enums import StorageClass


def returning_blocks(function: Function) -> list[Block]:
    return [block for block in function.blocks if block.terminator().op in (op.Return, op.ReturnValue)]


def has_single_exit(function: Function) -> bool:
    if len(function.blocks) == 1:
        return len(returning_blocks(function)) == 1
    exits = returning_blocks(function)
    if len(exits) != 1 or not cfg_of(function).reachable[exits[0].index]:
        return False
    return constructs_of(function).around(exits[0]) is None


def can_unify_returns(context: PassContext, function: Function) -> bool:
    """False when a pointer, a handle or a storage-only number would have to pass through a phi."""
    return_type = function.definition.result_type()
    if return_type.op != op.TypeVoid and not context.is_value_type(return_type):
        return False
    for block in function.blocks:
        for inst in block.instructions():
            value_type = inst.type
            if value_type is None or value_type.op == op.TypeVoid or inst.op == op.Variable:
                continue
            if not can_carry(context, inst, value_type) and any(user.block is not block for user in inst.users()):
                return False
    return True


def can_carry(context: PassContext, inst: Inst, value_type: Inst) -> bool:
    """Whether a value can reach code that it no longer dominates: through a phi, or by being computed again."""
    if not is_data(value_type):
        return can_recompute(inst) or context.is_legalizing
    return context.pool().can_hold(element_type(value_type) if value_type.op == op.TypeMatrix else value_type)


def unify_returns(context: PassContext, function: Function) -> None:
    prune_unreachable(context, function)
    if not has_single_exit(function) and not nest_guards(context, function, returning_blocks(function)):
        _Unifier(context, function).run()


@final
class _Arrival:
    """A block whose `slot`-th operand is to be the next exit on the way out of the function."""

    def __init__(self, block: Block, slot: int, value: Inst | None) -> None:
        self.block = block
        self.slot = slot
        self.value = value


@final
class _Unifier:
    def __init__(self, context: PassContext, function: Function) -> None:
        self.context = context
        self.module = context.module
        self.function = function
        self.constructs = constructs_of(function)
        self.position = {block: position for position, block in enumerate(self.constructs.order)}
        self.return_type = function.definition.result_type()
        self.arrivals: dict[Construct | None, list[_Arrival]] = {None: []}

    def run(self) -> None:
        function = self.function
        for block in returning_blocks(function):
            terminator, around = block.terminator(), self.constructs.around(block)
            arrival = _Arrival(block, 0, terminator.args[0] if terminator.args else None)
            self.arrivals.setdefault(None if around is None else around.breakable(), []).append(arrival)
            terminator.rewrite(op.Branch, [block.label])
        guards: dict[Block, Block] = {}
        for construct in reversed(self.constructs.all):
            if construct in self.arrivals:
                guards[construct.merge] = self._guard(construct)
        head, exit_block = self._wrap()
        function.blocks = [head]
        for block in self.constructs.order:
            if block in guards:
                function.blocks.append(guards[block])
            function.blocks.append(block)
        function.blocks.append(exit_block)
        function.control_flow_changed()
        if guards:
            restore_dominance(self.context, function)

    def _wrap(self) -> tuple[Block, Block]:
        module, function = self.module, self.function
        head, exit_block = module.new_block(function), module.new_block(function)
        for variable in function.variables():
            variable.unlink()
            head.append(variable)
        head.append(module.new(op.SelectionMerge, None, [exit_block.label], [0]))
        head.append(module.new(op.Switch, None, [self.context.pool().uint(0), function.blocks[0].label]))
        value = self._gather(exit_block, self.arrivals[None], [])
        exit_block.append(
            module.new(op.Return, None, []) if value is None else module.new(op.ReturnValue, None, [value])
        )
        return head, exit_block

    def _gather(self, block: Block, arrivals: list[_Arrival], others: list[Block]) -> Inst | None:
        """Send the arrivals to `block`, and give the value they return."""
        for arrival in arrivals:
            arrival.block.terminator().set_arg(arrival.slot, block.label)
        if self.return_type.op == op.TypeVoid:
            return None
        undef = self.context.pool().undef(self.return_type)
        incoming = [(arrival.value or undef, arrival.block) for arrival in arrivals]
        incoming += [(undef, other) for other in others]
        return self._phi(block, self.return_type, incoming) if incoming else undef

    def _guard(self, construct: Construct) -> Block:
        module, pool, merge = self.module, self.context.pool(), construct.merge
        guard, arrivals = module.new_block(self.function), self.arrivals[construct]
        first, last = self.position[construct.header], self.position[merge]
        leavers = [block for block in merge.predecessors if first <= self.position[block] < last]
        for block in leavers:
            terminator = block.terminator()
            terminator.set_args([guard.label if arg is merge.label else arg for arg in terminator.args])
        construct.header.body_end().set_arg(0, guard.label)
        leaving = set(leavers)
        for phi in merge.phis():
            pairs = [(phi.args[slot], phi.args[slot + 1].parent()) for slot in range(0, len(phi.args), 2)]
            incoming = [pair for pair in pairs if pair[1] in leaving]
            incoming += [(pool.undef(phi.result_type()), arrival.block) for arrival in arrivals]
            staying = [pair for pair in pairs if pair[1] not in leaving]
            phi.set_args(_flatten([(self._phi(guard, phi.result_type(), incoming), guard), *staying]))
        flags = [(pool.boolean(True), arrival.block) for arrival in arrivals]
        is_returning = self._phi(guard, pool.bool_type(), flags + [(pool.boolean(False), block) for block in leavers])
        value = self._gather(guard, arrivals, leavers)
        append_branch(module, guard, merge).rewrite(op.BranchConditional, [is_returning, merge.label, merge.label])
        self.arrivals.setdefault(construct.outer_breakable, []).append(_Arrival(guard, 1, value))
        return guard

    def _phi(self, block: Block, value_type: Inst, incoming: list[tuple[Inst, Block]]) -> Inst:
        return block.append(self.module.new(op.Phi, value_type, _flatten(incoming)))


def _flatten(incoming: list[tuple[Inst, Block]]) -> list[Inst]:
    return [operand for value, block in incoming for operand in (value, block.label)]


def restore_dominance(context: PassContext, function: Function) -> None:
    """Where new edges lead past the definitions that later code uses, carry those through phis."""
    module, dominators = context.module, dominators_of(function)
    carriers: dict[Inst, Inst] = {}
    pending = [inst for block in dominators.preorder() for inst in block.instructions()]
    while pending:
        user = pending.pop()
        for slot in range(len(user.args)):
            value = user.args[slot]
            home, value_type = value.block, value.type
            if home is None or value_type is None:
                continue
            position = user.args[slot + 1].parent().body_end() if user.op == op.Phi else user
            block = position.parent()
            if dominators.dominates(home, block) or not dominators.reaches(block):
                continue
            if is_debug(module, user):
                withdraw(context, user)
                break
            if not is_data(value_type) and can_recompute(value):
                copy = module.clone(value, list(value.args)).insert_before(position)
                user.set_arg(slot, copy)
                pending.append(copy)
                continue
            if value not in carriers:
                carrier_type = context.pool().pointer_type(StorageClass.Function, value_type)
                carriers[value] = add_variable(module, function, carrier_type, None)
                after = first_after_phis(home) if value.op == op.Phi else value.next
                home.insert(module.new(op.Store, None, [carriers[value], value]), after)
            user.set_arg(slot, module.new_before(position, op.Load, value_type, [carriers[value]]))
    if carriers:
        promote(context, function, list(carriers.values()))
