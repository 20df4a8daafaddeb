"""Moves the values that only one arm of a divergent branch needs into that arm, slow loads included."""

from typing import Final, final

from wavec.analysis.aliasing import address_space
from wavec.analysis.dominators import dominators_of
from wavec.analysis.memory import accessed_root
from wavec.analysis.pressure import VECTOR, RegisterNeeds
from wavec.ir import effects
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import first_after_phis
from wavec.ir.handles import keep_handles_local
from wavec.ir.operands import merge_block
from wavec.ir.pointers import is_private_storage
from wavec.ir.types import is_op
from wavec.passes.context import PassContext
from wavec.passes.debug_values import withdraw
from wavec.passes.divergent.machine import Machine, is_constant
from wavec.passes.divergent.regions import Regions, code_of, minds_other_lanes
from wavec.spirv import op
from wavec.spirv.enums import StorageClass
from wavec.spirv.grammar import opcode_name

_LEAST_FREED: Final = 4  # Vector registers, at one branch.
_MOST_LEVELS: Final = 32  # From a use out to the arm that takes its value.
_ANY_SPACE: Final = -2


@final
class _Arm:
    """All the blocks that `first` dominates."""

    def __init__(self, first: Block, header: Block, outer: "_Arm | None") -> None:
        self.first = first
        self.header = header
        self.outer = outer
        self.tied_by: Inst | None = None  # An instruction in it that depends on other lanes.
        self.code: list[Inst] = []  # What could move in, last first.
        self.freed = 0


@final
class Inputs:
    """A value goes to the outermost arm that holds all its uses but not itself, so each arm can be judged alone."""

    def __init__(self, context: PassContext, machine: Machine, regions: Regions, undecided: set[Block]) -> None:
        """The arms in `undecided` take all that they can, since the whole wave may skip them."""
        self._context = context
        self._module = context.module
        self._regions = regions
        self._undecided = undecided
        self._dominators = dominators_of(regions.function)
        self._arms: dict[Block, list[_Arm]] = {}  # By header.
        self._around: dict[Block, _Arm] = {}
        self._moved: dict[Inst, _Arm] = {}
        self._last_uses: dict[Inst, int] = {}
        self._find_arms(machine)
        if self._arms:
            self._assign()
            needs = RegisterNeeds(self._module, machine.divergence(), machine.target.has_scalar_unit)
            for arms in self._arms.values():
                for arm in arms:
                    arm.freed = self._freed(arm, needs)

    def _find_arms(self, machine: Machine) -> None:
        headers = {construct.header for construct in self._regions.selections}
        for block in self._dominators.preorder():
            above = self._dominators.parent(block)
            arm = None if above is None else self._around.get(above)
            if above is not None and above in headers and block.predecessors == [above]:
                is_wanted = block in self._undecided or machine.diverges(above.terminator())
                if is_wanted and block is not merge_block(above.body_end()):
                    arm = _Arm(block, above, arm)
                    self._arms.setdefault(above, []).append(arm)
            if arm is None:
                continue
            self._around[block] = arm
            for inst in block.instructions():
                if minds_other_lanes(self._module, inst):
                    while arm is not None and arm.tied_by is None:
                        arm.tied_by, arm = inst, arm.outer

    def _assign(self) -> None:
        regions, module, memory = self._regions, self._module, self._context.memory()
        next_writes: dict[int, int] = {}  # By address space, the place of the nearest block that may write it.
        never = len(regions.order)
        for block in reversed(regions.order):
            for inst in reversed(code_of(module, [block])[:-1]):
                effect, limit = effects.effect_of(module, inst), never
                if inst.op == op.Load and memory.is_plain(inst):
                    root = accessed_root(inst)
                    if not memory.is_constant(root):
                        limit = min(next_writes.get(_space(root), never), next_writes.get(_ANY_SPACE, never))
                elif effect > effects.PURE:
                    if inst.op == op.Store and memory.is_plain(inst):
                        next_writes[_space(accessed_root(inst))] = regions.place[block]
                    elif memory.must_read(inst) or (effect == effects.WRITES and inst is not block.body_end()):
                        next_writes[_ANY_SPACE] = regions.place[block]
                    continue
                arm = self._arm_for(inst)
                if arm is not None and regions.place[arm.header] < limit:
                    self._moved[inst] = arm
                    arm.code.append(inst)

    def _uses(self, value: Inst) -> list[Block]:
        """Where it is read, once its users have moved. A phi reads it in the block that it comes from."""
        blocks: list[Block] = []
        for user in dict.fromkeys(value.users()):
            if user.op == op.Phi:
                blocks += [user.args[slot + 1].parent() for slot, arg in enumerate(user.args) if arg is value]
            elif user in self._moved:
                blocks.append(self._moved[user].first)
            elif not is_debug(self._module, user):
                blocks.append(user.parent())
        return blocks

    def _arm_for(self, inst: Inst) -> _Arm | None:
        if is_op(inst.type, op.TypeCooperativeMatrixKHR) or is_op(inst.type, op.TypeCooperativeMatrixNV):
            return None  # All the lanes that hold it must work on it together.
        uses, home, dominators = self._uses(inst), inst.parent(), self._dominators
        found, arm = None, self._around.get(uses[0]) if uses else None
        for _ in range(_MOST_LEVELS):
            if arm is None or dominators.dominates(arm.first, home):
                break
            found, arm = arm, arm.outer
        else:
            return None
        if found is None or not all(dominators.dominates(found.first, use) for use in uses):
            return None
        constructs = self._regions.constructs
        is_as_often = constructs.loop_of(found.first) is constructs.loop_of(home)
        return found if is_as_often and not self._context.float_rules().feeds_invariant(inst) else None

    def _freed(self, arm: _Arm, needs: RegisterNeeds) -> int:
        """The vector registers that are no longer live at the branch, less those that now are."""
        moved, start = set(arm.code), self._regions.place[arm.header]
        results = [inst for inst in arm.code if any(self._is_left(user, moved) for user in inst.users())]
        operands = {_base(arg) for inst in arm.code for arg in inst.args if arg not in moved}
        held = [
            value
            for value in operands
            if value.block is not None and value.op != op.Variable and self._last_use(value) <= start
        ]
        return _vector_registers(results, needs) - _vector_registers(held, needs)

    def _is_left(self, user: Inst, moved: set[Inst]) -> bool:
        return user not in moved and not is_debug(self._module, user)

    def _last_use(self, value: Inst) -> int:
        if value not in self._last_uses:
            users = [user for user in value.users() if not is_debug(self._module, user)]
            self._last_uses[value] = max([self._regions.place[user.parent()] for user in users])
        return self._last_uses[value]

    def sink(self, remarked: set[Inst]) -> bool:
        """`remarked` collects the branches that have been split, of which no remark may say the opposite."""
        context, changed = self._context, False
        for header, arms in self._arms.items():
            merge = header.body_end()
            gaining = [arm for arm in arms if arm.freed > 0 or (arm.code and arm.first in self._undecided)]
            movable = [arm for arm in gaining if arm.tied_by is None]
            freed = sum([max(arm.freed, 0) for arm in movable])
            if freed >= _LEAST_FREED or any(arm.first in self._undecided for arm in movable):
                count = sum([len(arm.code) for arm in movable])
                context.did(merge, f"moved {count} instructions into the arm that needs them, freeing {freed} VGPRs")
                for arm in movable:
                    self._move(arm)
                remarked.add(merge)
                changed = True
            elif merge in remarked or header in self._undecided or any(arm.first in self._undecided for arm in arms):
                continue
            elif ties := [arm.tied_by for arm in arms if arm.tied_by is not None]:
                name = opcode_name(ties[0].op)
                context.declined(merge, f"moved nothing into the arms: {name} depends on which lanes run it together")
            else:
                context.declined(merge, f"fewer than {_LEAST_FREED} VGPRs ahead of the branch are for one arm alone")
        return changed

    def _move(self, arm: _Arm) -> None:
        position = first_after_phis(arm.first)
        for inst in reversed(arm.code):
            inst.move_before(position)
            for user in inst.users() if self._module.has_debug_info else []:
                if is_debug(self._module, user) and not self._dominators.dominates(arm.first, user.parent()):
                    withdraw(self._context, user)
        keep_handles_local(self._module, [arm.first])


def _base(value: Inst) -> Inst:
    """A constant that is added to an index becomes a part of the access, and takes no register."""
    return value.args[0] if value.op == op.IAdd and is_constant(value.args[1]) else value


def _space(root: Inst) -> int:
    """A parameter may point to a variable of either private class."""
    space = address_space(root)
    return StorageClass.Private if is_private_storage(space) else space


def _vector_registers(values: list[Inst], needs: RegisterNeeds) -> int:
    return sum([size for kind, size in [needs.of(value) for value in values] if kind == VECTOR])
