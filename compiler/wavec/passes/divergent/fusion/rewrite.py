"""Replaces a branch with the segments of its plan."""

from typing import final

from wavec.ir.core import Block, Inst
from wavec.ir.edit import absorb, branch_straight_to, erase_block, first_after_phis, replace
from wavec.ir.operands import condition_of, first_incoming, merge_block
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import chosen_values, condition_for
from wavec.passes.debug_values import assignments_in, mark_unknown
from wavec.passes.debug_variables import ReorderedStores
from wavec.passes.divergent.fusion.matching import Choice, is_address
from wavec.passes.divergent.fusion.plan import Plan
from wavec.spirv import op
from wavec.spirv.enums import Decoration


@final
class Rewrite:
    """Code goes in ahead of `_end`, the branch to the merge block, which moves on to the newest block."""

    def __init__(self, context: PassContext, plan: Plan, merge: Inst, reordered: ReorderedStores) -> None:
        self._context = context
        self._module = context.module
        self._plan = plan
        self._reordered = reordered
        self._merge = merge
        self._end = merge.parent().terminator()
        self._condition = condition_of(self._end)
        self._arms = merge.parent().targets()
        self._branches: dict[int, list[Block]] = {}  # By segment: its two arms, and where they meet.
        self._chosen: dict[Choice, Inst] = {}
        self._carried: dict[Inst, Inst] = {}
        self._addresses: dict[Inst, Inst] = {}  # The latest copy of each.
        self.blocks: list[Block] = []

    def run(self) -> None:
        join = merge_block(self._merge)
        phis = join.phis()
        flipped = [chosen_values(self._merge, phi)[0] is not first_incoming(phi) for phi in phis]
        branch_straight_to(self._merge.parent(), join)
        if self._module.has_debug_info:
            mark_unknown(self._context, assignments_in(self._module, self._arms), self._end)
            code = [inst for arm in self._arms for inst in arm.instructions()]
            self._reordered.hide(code, self._end, first_after_phis(join))
        for index, segment in enumerate(self._plan.segments):
            if segment.is_merged:
                self._unite(segment.sides[0][0], segment.sides[1][0])
                continue
            if segment.is_branch:
                self._branch(index)
            for side in range(2):
                position = self._branches[index][side].terminator() if segment.is_branch else self._end
                for inst in segment.sides[side]:
                    inst.set_args([self._reach(arg, position) for arg in inst.args])
                    inst.move_before(position)
        for index, phi in enumerate(phis):
            first = 2 if flipped[index] else 0
            replace(phi, self._choose(phi.args[first], phi.args[2 - first]))
        for arm in self._arms:
            erase_block(arm)
        absorb(self._end.parent(), join)

    def _branch(self, index: int) -> None:
        module, header = self._module, self._end.parent()
        blocks = self._branches[index] = [module.new_block(header.function) for _ in range(3)]
        self.blocks += blocks
        module.new_before(self._end, op.SelectionMerge, None, [blocks[2].label], [0])
        module.new_before(self._end, op.BranchConditional, None, [self._condition, blocks[0].label, blocks[1].label])
        for arm in blocks[:2]:
            arm.append(module.new(op.Branch, None, [blocks[2].label])).location = self._end.location
        self._end.unlink()
        blocks[2].append(self._end)

    def _unite(self, first: Inst, second: Inst) -> None:
        first.set_args(self._common_operands(first, second))
        first.move_before(self._end)
        second.replace_uses(first)
        second.remove()

    def _common_operands(self, first: Inst, second: Inst) -> list[Inst]:
        """The depth of the recursion is that of an address, and arms have a limit."""
        operands: list[Inst] = []
        for one, other in zip(first.args, second.args, strict=True):
            if one is not other and is_address(one):
                operands.append(self._module.clone(one, self._common_operands(one, other)).insert_before(self._end))
            else:
                operands.append(self._choose(one, other))
        return operands

    def _choose(self, one: Inst, other: Inst) -> Inst:
        if one is other:
            return self._reach(one, self._end)
        choice = (one, other)
        if choice not in self._chosen:
            branch = self._plan.joining_branch(choice)
            if branch >= 0:
                self._chosen[choice] = self._phi(branch, [one, other])
            else:
                operands = [self._reach(one, self._end), self._reach(other, self._end)]
                condition = condition_for(self._context, self._end, self._condition, one.type)
                self._chosen[choice] = self._module.new_before(self._end, op.Select, one.type, [condition, *operands])
        return self._chosen[choice]

    def _phi(self, branch: int, values: list[Inst]) -> Inst:
        blocks = self._branches[branch]
        operands: list[Inst] = []
        for side in range(2):
            operands += [self._reach(values[side], blocks[side].terminator()), blocks[side].label]
        phi = self._module.new(op.Phi, values[0].type, operands)
        blocks[2].insert(phi, blocks[2].first)
        return phi

    def _reach(self, value: Inst, position: Inst) -> Inst:
        """`value`, or what stands for it at `position`."""
        if is_address(value) and value.block in self._arms:
            copy = self._addresses.get(value)
            if copy is None or copy.block is not position.block:
                operands = [self._reach(arg, position) for arg in value.args]
                copy = self._addresses[value] = self._module.clone(value, operands).insert_before(position)
            return copy
        branch = self._plan.place.get(value, -1)
        if branch not in self._branches or value.block is position.block:
            return value
        if value not in self._carried:
            undefined = self._context.pool().undef(value.result_type())
            is_first = value.block is self._branches[branch][0]
            phi = self._carried[value] = self._phi(branch, [value, undefined] if is_first else [undefined, value])
            if value.has_decoration(Decoration.NonUniform):
                self._module.annotate(op.Decorate, [phi], [Decoration.NonUniform])
        return self._carried[value]
