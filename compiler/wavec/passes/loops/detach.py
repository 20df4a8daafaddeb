"""Makes a loop self-contained, so that its trips can be copied: whatever crosses its border goes through variables."""

from typing import final

from wavec.analysis.loops.nest import Loop, LoopNest
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import first_after_phis
from wavec.ir.handles import can_recompute, is_data
from wavec.ir.operands import merge_block
from wavec.passes.context import PassContext
from wavec.passes.debug_values import withdraw
from wavec.passes.inline.returns import can_carry
from wavec.passes.loops.rewrite import Rewrite, retarget
from wavec.spirv import op


def copying_obstacle(context: PassContext, nest: LoopNest, loop: Loop) -> str:
    """Why the loop's trips cannot be copied, if they cannot."""
    if nest.constructs.in_continue(loop.merge) or not nest.is_reachable(loop.header):
        return "it is in a continue construct, or cannot be reached"
    ends = (loop.merge, loop.continue_target)
    if len([target for target in loop.header.successors if target not in ends]) > 1:
        return "its header branches two ways into its body"
    crosses_switch = _jumps_out_of_switch(nest, loop)
    if crosses_switch and not loop.repeats:
        return "it only serves to leave a switch"
    for block in nest.blocks(loop):
        merge = block.merge()
        if block is not loop.header and merge is not None and merge_block(merge) in ends:
            return "a construct in it ends at its continue target"
        if block.terminator().op == op.Switch and any(target in ends for target in block.successors):
            return "a case of a switch is its merge block or continue target"
    is_wrapped = crosses_switch or has_continue(nest, loop)
    for inst in loop.merge.phis() + nest.instructions(loop):
        if _is_value(inst) and not can_carry(context, inst, inst.result_type()):
            if inst.op == op.Phi or any(_lies_apart(nest, loop, inst, user, is_wrapped) for user in inst.users()):
                return "a pointer, a handle or a storage-only number would have to pass through a phi"
    return ""


def has_continue(nest: LoopNest, loop: Loop) -> bool:
    """Whether a trip can reach the continue target other than by falling off the end of the body."""
    sources = loop.continue_target.predecessors
    if loop.continue_target is loop.header or not sources:
        return False
    last = sources[0]
    if len(sources) > 1 or nest.constructs.controlling(last) is not loop.construct:
        return True
    is_selection = last is not loop.header and last.merge() is not None
    return is_selection or any(to is not loop.continue_target and to is not loop.merge for to in last.successors)


def _jumps_out_of_switch(nest: LoopNest, loop: Loop) -> bool:
    for source in loop.merge.predecessors + loop.continue_target.predecessors:
        construct = nest.constructs.controlling(source) if nest.contains(loop, source) else None
        if construct is not None and construct.breakable() is not loop.construct:
            return True
    return False


def _is_value(inst: Inst) -> bool:
    return inst.use_count > 0 and inst.type is not None and inst.result_type().op != op.TypeVoid


def _lies_apart(nest: LoopNest, loop: Loop, value: Inst, user: Inst, is_wrapped: bool) -> bool:
    if is_debug(nest.module, user):
        return False
    border = nest.position(loop.continue_target)
    crosses = nest.position(value.parent()) < border <= nest.position(user.parent())
    return not nest.defines(loop, user) or (is_wrapped and crosses)


@final
class Detached:
    """Afterwards the header has no phis, and every `break` that remains would also be one in a switch."""

    def __init__(self, rewrite: Rewrite, loop: Loop) -> None:
        self._rewrite = rewrite
        nest = rewrite.nest
        self.entry = rewrite.preheader(loop)
        self.exit = rewrite.own_merge(loop)
        self.header = loop.header
        self.latch = loop.latch
        self.blocks = nest.blocks(loop)
        self.variables: dict[Inst, Inst] = {}  # Of the phis, each of which is now a load.
        self.results: list[Inst] = []  # The variables that no trip hands to the next.
        self._phis_to_loads(self.exit)
        self._phis_to_loads(self.header)
        self._carry_out(self.blocks, self.exit)

    def gather_jumps(self, loop: Loop, jumps_out_of_switch: bool) -> None:
        """Put the body in a construct that each `break` and `continue` leaves, and break again after it."""
        rewrite, continue_target, old_header = self._rewrite, loop.continue_target, self.header
        module, pool = rewrite.module, rewrite.context.pool()
        body = self.blocks[: self.blocks.index(continue_target)]
        header, wrapper, join = rewrite.block(), rewrite.block(), rewrite.block()
        self.header, self.blocks = header, [header, wrapper, *self.blocks, join]
        self._phis_to_loads(continue_target)
        self._carry_out(body, continue_target)
        loop_merge = old_header.body_end()
        loop_merge.unlink()
        header.append(loop_merge)
        rewrite.branch(header, wrapper)
        retarget(self.latch.terminator(), old_header, header)
        retarget(self.entry.terminator(), old_header, header)
        if jumps_out_of_switch:  # Only a loop can be left from inside a switch, so this is one that never repeats.
            stub = rewrite.block()
            self.blocks.append(stub)
            rewrite.branch(stub, wrapper)
            wrapper.append(module.new(op.LoopMerge, None, [join.label, stub.label], [0]))
            rewrite.branch(wrapper, old_header)
        else:
            open_breakable(rewrite, wrapper, old_header, join)
        arrivals: list[Inst] = []
        for block in body:
            breaks, continues = self.exit in block.targets(), continue_target in block.targets()
            if breaks and continues:
                detour = rewrite.block()
                self.blocks.append(detour)
                rewrite.branch(detour, join)
                retarget(block.terminator(), self.exit, detour)
                arrivals += [pool.boolean(True), detour.label]
            if breaks or continues:
                retarget(block.terminator(), continue_target if continues else self.exit, join)
                arrivals += [pool.boolean(not continues), block.label]
        is_leaving = join.append(module.new(op.Phi, pool.bool_type(), arrivals))
        rewrite.branch(join, self.exit).rewrite(
            op.BranchConditional, [is_leaving, self.exit.label, continue_target.label]
        )

    def _phis_to_loads(self, block: Block) -> None:
        for phi in block.phis():
            variable = self.variables[phi] = self._rewrite.to_load(phi)
            if block is not self.header:
                self._rewrite.begin_life(variable, first_after_phis(self.entry))
                self.results.append(variable)

    def _carry_out(self, blocks: list[Block], landing: Block) -> None:
        """Give the code from `landing` on its own copies of the values that it takes from `blocks`.

        Last first, so that a pointer is copied before what it is made of, which then lands ahead of it.
        """
        module, inside = self._rewrite.module, set(blocks)
        for value in reversed([inst for block in blocks for inst in block.instructions() if _is_value(inst)]):
            users = [user for user in value.users() if user.block not in inside]
            if all(is_debug(module, user) for user in users):
                for user in users:
                    withdraw(self._rewrite.context, user)
                continue
            copy = self._copy_for_outside(value, first_after_phis(landing))
            for user in users:
                user.set_args([copy if arg is value else arg for arg in user.args])

    def _copy_for_outside(self, value: Inst, position: Inst) -> Inst:
        module = self._rewrite.module
        if not is_data(value.result_type()) and can_recompute(value):
            return module.clone(value, list(value.args)).insert_before(position)
        self.results.append(self._rewrite.keep(value, self.entry.terminator()))
        return self._rewrite.reload(value, self.results[-1], position)


def detach(rewrite: Rewrite, loop: Loop) -> Detached:
    crosses_switch, continues = _jumps_out_of_switch(rewrite.nest, loop), has_continue(rewrite.nest, loop)
    detached = Detached(rewrite, loop)
    if crosses_switch or continues:
        detached.gather_jumps(loop, crosses_switch)
    return detached


def open_breakable(rewrite: Rewrite, header: Block, first: Block, merge: Block) -> None:
    """End `header` with a switch that has no cases. `dead-branches` dissolves it if no break needs it."""
    module = rewrite.module
    header.append(module.new(op.SelectionMerge, None, [merge.label], [0]))
    header.append(module.new(op.Switch, None, [rewrite.context.pool().uint(0), first.label]))
