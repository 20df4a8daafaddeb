"""Replaces a branch with the segments of its plan."""

from typing import final

from wavec.ir.core import Block, Inst
from wavec.ir.edit import absorb, branch_straight_to, erase_block, first_after_phis, replace
from wavec.ir.operands import condition_of, merge_block
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import condition_for
from wavec.passes.debug_values import assignments_in, mark_unknown
from wavec.passes.debug_variables import ReorderedStores
from wavec.passes.divergent.fusion.matching import IS_CONTROL, Choice, is_address
from wavec.passes.divergent.fusion.plan import Plan
from wavec.passes.divergent.regions import incoming
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.opcode_traits import IS_BRANCH


@final
class Rewrite:
    """Code goes in ahead of `_end`, the branch to the merge block, which moves on to the newest block."""

    def __init__(
        self, context: PassContext, plan: Plan, merge: Inst, arms: list[list[Block]], reordered: ReorderedStores
    ) -> None:
        self._context = context
        self._module = context.module
        self._plan = plan
        self._reordered = reordered
        self._merge = merge
        self._end = merge.parent().terminator()
        self._condition = condition_of(self._end)
        self._arms = arms
        self._old = set(arms[0] + arms[1])
        self._branches: dict[int, list[Inst]] = {}  # By segment: the branches that end its arms, and the join's label.
        self._owners: dict[Block, tuple[int, int]] = {}  # The segment and side of each block of those arms.
        self._joined: dict[Choice, Inst] = {}
        self._selected: dict[Choice, Inst] = {}  # Those that are sure to dominate the place where code goes in.
        self._loop = -1
        self._carried: dict[Inst, Inst] = {}
        self._addresses: dict[Inst, Inst] = {}  # The latest copy of each.
        self._phis: list[Inst] = []  # Of the arms' own blocks. Their operands are mended last, for the back edges.
        self._left_from: dict[Inst, Inst] = {}  # By the label of an old block, that of the one where its branch is now.
        self.blocks: list[Block] = []

    def run(self) -> None:
        join, blocks = merge_block(self._merge), self._arms[0] + self._arms[1]
        phis = join.phis()
        slots = [phi.args.index(self._arms[0][-1].label) - 1 for phi in phis]
        branch_straight_to(self._merge.parent(), join)
        if self._module.has_debug_info:
            mark_unknown(self._context, assignments_in(self._module, blocks), self._end)
            code = [inst for block in blocks for inst in block.instructions()]
            self._reordered.hide(code, self._end, first_after_phis(join))
        for index, segment in enumerate(self._plan.segments):
            self._loop = segment.loop
            if segment.is_branch:
                self._branch(index)
            elif not segment.is_merged:
                self._move(segment.sides[0] + segment.sides[1], self._end)
            elif IS_CONTROL[segment.sides[0][0].op]:
                self._unite_control(segment.sides[0][0], segment.sides[1][0])
            else:
                self._unite(segment.sides[0][0], segment.sides[1][0])
        for index, phi in enumerate(phis):
            replace(phi, self._choose(phi.args[slots[index]], phi.args[2 - slots[index]], self._end))
        self._mend_phis()
        for block in blocks:
            erase_block(block)
        absorb(self._end.parent(), join)

    def _branch(self, index: int) -> None:
        module, header = self._module, self._end.parent()
        blocks = [module.new_block(header.function) for _ in range(3)]
        module.new_before(self._end, op.SelectionMerge, None, [blocks[2].label], [0])
        module.new_before(self._end, op.BranchConditional, None, [self._condition, blocks[0].label, blocks[1].label])
        ends = [module.new(op.Branch, None, [blocks[2].label]) for _ in range(2)]
        self._branches[index] = [*ends, blocks[2].label]
        for side, end in enumerate(ends):
            end.location = self._end.location
            self._owners[blocks[side]] = (index, side)
            self._go_on_in(blocks[side], end)
            self._move(self._plan.segments[index].sides[side], end)
        self._go_on_in(blocks[2], self._end)

    def _go_on_in(self, block: Block, end: Inst) -> None:
        if end.block in self._owners:
            self._owners[block] = self._owners[end.parent()]
        self.blocks.append(block)
        end.unlink()
        block.append(end)

    def _move(self, code: list[Inst], end: Inst) -> None:
        for inst in code:
            if inst.op != op.Label:
                inst.set_args([self._reach(arg, end) for arg in inst.args])
            self._place(inst, end)

    def _place(self, inst: Inst, end: Inst) -> None:
        """A label moves to a new block. What follows an `OpLoopMerge` goes into a block of its own too."""
        module, old = self._module, inst.parent()
        if inst.op == op.Label:
            self._go_on_in(module.block_for(inst, old.function), end)
            self._take_phis(old.phis(), end)
            return
        inst.move_before(end)
        if inst.op == op.LoopMerge:
            body = module.new_block(old.function)
            module.new_before(end, op.Branch, None, [body.label])
            self._go_on_in(body, end)
            if inst.args[1] is old.label:
                inst.set_arg(1, body.label)
        elif IS_BRANCH[inst.op]:
            self._left_from[old.label] = end.parent().label

    def _take_phis(self, phis: list[Inst], end: Inst) -> None:
        self._phis += phis
        for phi in phis:
            phi.move_before(end)

    def _unite_control(self, first: Inst, second: Inst) -> None:
        if first.op == op.Label:
            merged = [phi for phi in first.parent().phis() if phi in self._plan.phis]
            self._place(first, self._end)
            for phi in merged:
                self._plan.phis[phi].replace_uses(phi)
                self._plan.phis[phi].unlink()
            self._take_phis(second.parent().phis(), self._end)
            self._selected = {}
            return
        if IS_BRANCH[first.op]:
            self._left_from[second.parent().label] = self._end.parent().label
            if first.op != op.Branch:
                before = self._end.prev
                position = before if before is not None and before.op == op.SelectionMerge else self._end
                first.set_arg(0, self._choose(first.args[0], second.args[0], position))
        self._place(first, self._end)

    def _mend_phis(self) -> None:
        for phi in [*self._phis, *self._plan.phis.values()]:
            phi.set_args([self._left_from.get(arg, arg) for arg in phi.args])
        for phi in self._phis:
            partner = self._plan.phis.get(phi, phi)
            for slot in range(0, len(phi.args), 2):
                source = phi.args[slot + 1].parent()
                self._selected = {}
                phi.set_arg(slot, self._choose(phi.args[slot], incoming(partner, source), source.body_end()))
        for partner in self._plan.phis.values():
            partner.remove()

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
                operands.append(self._choose(one, other, self._end))
        return operands

    def _choose(self, one: Inst, other: Inst, position: Inst) -> Inst:
        if one is other:
            return self._reach(one, position)
        choice = (one, other)
        branch = self._plan.joining_branch(choice)
        if branch >= 0:
            if choice not in self._joined:
                self._joined[choice] = self._phi(branch, [one, other])
            return self._joined[choice]
        if choice not in self._selected:
            if self._plan.latest(choice) < self._loop:
                position = self._plan.segments[self._loop].sides[0][0]
            operands = [self._reach(one, position), self._reach(other, position)]
            condition = condition_for(self._context, position, self._condition, one.type)
            self._selected[choice] = self._module.new_before(position, op.Select, one.type, [condition, *operands])
        return self._selected[choice]

    def _phi(self, branch: int, values: list[Inst]) -> Inst:
        ends, join = self._branches[branch], self._branches[branch][2].parent()
        operands: list[Inst] = []
        for side in range(2):
            operands += [self._reach(values[side], ends[side]), ends[side].parent().label]
        phi = self._module.new(op.Phi, values[0].type, operands)
        join.insert(phi, join.first)
        return phi

    def _reach(self, value: Inst, position: Inst) -> Inst:
        """`value`, or what stands for it at `position`."""
        if is_address(value) and value.block in self._old:
            copy = self._addresses.get(value)
            if copy is None or copy.block is not position.block:
                operands = [self._reach(arg, position) for arg in value.args]
                copy = self._addresses[value] = self._module.clone(value, operands).insert_before(position)
            return copy
        branch = self._plan.place.get(value, -1)
        if branch not in self._branches or self._owners.get(position.parent(), (-1, 0))[0] == branch:
            return value
        if value not in self._carried:
            undefined = self._context.pool().undef(value.result_type())
            is_first = self._owners[value.parent()][1] == 0
            phi = self._carried[value] = self._phi(branch, [value, undefined] if is_first else [undefined, value])
            if value.has_decoration(Decoration.NonUniform):
                self._module.annotate(op.Decorate, [phi], [Decoration.NonUniform])
        return self._carried[value]
