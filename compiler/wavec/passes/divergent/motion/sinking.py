"""Sinks arithmetic to the block that uses it, if that frees more registers than it ties up or lets a wave skip it."""

from heapq import heappop, heappush
from typing import Final, final

from wavec.analysis.dominators import dominators_of
from wavec.analysis.order import Order
from wavec.ir import effects
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import first_after_phis
from wavec.passes.context import PassContext
from wavec.passes.debug_values import withdraw
from wavec.passes.divergent.machine import Machine, reads_constant_memory
from wavec.passes.divergent.motion.cells import VECTOR_WEIGHT, Cells
from wavec.passes.divergent.motion.graph import movable_part
from wavec.passes.divergent.motion.ranges import Ranges
from wavec.spirv import op
from wavec.spirv.grammar import opcode_name
from wavec.spirv.opcode_traits import opcode_set

_LARGEST_GROUP: Final = 16  # Instructions that are weighed together.
_MOST_USERS: Final = 32
_FARTHEST: Final = 64  # Steps up the dominator tree in search of a common block.
_CYCLES_PER_REGISTER: Final = 8  # The work that a wave must be able to skip for each further vector register.
# Handles stay with their users, and cooperative matrices need all lanes.
_IS_PLAIN_TYPE: Final = opcode_set(
    [op.TypeBool, op.TypeInt, op.TypeFloat, op.TypeVector, op.TypeMatrix, op.TypeStruct, op.TypeArray, op.TypePointer]
)


@final
class Sinking:
    def __init__(self, context: PassContext, machine: Machine, order: Order, cells: Cells) -> None:
        self._context = context
        self._machine = machine
        self._order = order
        self._cells = cells
        self._dominators = dominators_of(order.blocks[0].function)
        self._ends = Ranges(order, cells).ends
        self._users: dict[Inst, list[Inst]] = {}
        self._needs_neighbours = self._find_needed_by_neighbours()
        self._splits_before = [0]  # Divergent branches, by place.
        for block in order.blocks:
            is_split = len(block.successors) > 1 and machine.diverges(block.terminator())
            self._splits_before.append(self._splits_before[-1] + (1 if is_split else 0))

    def run(self) -> bool:
        changed = False
        for block in reversed(self._order.blocks):
            code = movable_part(block)
            ranks = {inst: rank for rank, inst in enumerate(code)}
            for inst in reversed(code):
                target = self._target(inst) if inst.block is block else None
                group = [] if target is None else self._best_group(inst, target, code, ranks)
                if target is not None and group:
                    self._move(group, target)
                    changed = True
        return changed

    def _find_needed_by_neighbours(self) -> set[Inst]:
        """What derivatives and subgroup operations read in other lanes, which have to compute it."""
        module = self._context.module
        pending = [
            inst
            for block in self._order.blocks
            for inst in block.instructions()
            if inst.op == op.FunctionCall or effects.effect_of(module, inst) in (effects.DERIVATIVE, effects.CONVERGENT)
        ]
        found: set[Inst] = set()
        while pending:
            for arg in pending.pop().args:
                if arg.block is not None and arg not in found:
                    found.add(arg)
                    pending.append(arg)
        return found

    def _users_of(self, inst: Inst) -> list[Inst]:
        if inst not in self._users:
            self._users[inst] = [user for user in inst.users() if not is_debug(self._context.module, user)]
        return self._users[inst]

    def _use_blocks(self, inst: Inst, group: list[Inst]) -> list[Block]:
        blocks: list[Block] = []
        for user in self._users_of(inst):
            if user.op == op.Phi:
                args = user.args
                blocks += [args[slot + 1].parent() for slot in range(0, len(args), 2) if args[slot] is inst]
            elif user not in group:
                blocks.append(user.block or inst.parent())
        return blocks

    def _can_sink(self, inst: Inst) -> bool:
        """Slow loads stay, since the way to their users hides their latency."""
        if inst.type is None or not _IS_PLAIN_TYPE[inst.type.op] or not 0 < len(self._users_of(inst)) <= _MOST_USERS:
            return False
        if any(user.op == op.Phi and len(user.args) > 2 * _MOST_USERS for user in self._users_of(inst)):
            return False
        if inst.op == op.Load:
            return reads_constant_memory(self._context, inst) and not self._machine.latency(inst)
        is_pure = effects.effect_of(self._context.module, inst) <= effects.PURE
        return is_pure and all(arg.type is None or _IS_PLAIN_TYPE[arg.type.op] for arg in inst.args)

    def _target(self, inst: Inst) -> Block | None:
        """The last block of the same loop that dominates every use, if that is a later one."""
        home, constructs, dominators = inst.parent(), self._order.constructs, self._dominators
        uses = self._use_blocks(inst, []) if self._can_sink(inst) else [home]
        if home in uses or not all(use in self._order.place for use in uses):
            return None
        target: Block | None = uses[0]
        for _ in range(_FARTHEST):
            if target is None or target is home:
                break
            loop = constructs.loop_of(target)
            if loop is not constructs.loop_of(home):
                is_inner = loop is not None and self._order.place[loop.header] > self._order.place[home]
                target = dominators.parent(loop.header if loop is not None and is_inner else target)
            elif all(dominators.dominates(target, use) for use in uses):
                return target
            else:
                target = dominators.parent(target)
        return None

    def _stays_with_neighbours(self, inst: Inst, target: Block) -> bool:
        splits, place = self._splits_before, self._order.place
        return inst not in self._needs_neighbours or splits[place[inst.parent()]] == splits[place[target]]

    def _best_group(self, inst: Inst, target: Block, code: list[Inst], ranks: dict[Inst, int]) -> list[Inst]:
        """`inst` with as many of its operands as makes the move pay best. Empty if it does not pay."""
        if not self._stays_with_neighbours(inst, target):
            self._context.declined(inst, "kept it out of divergent control flow, since other lanes read its value")
            return []
        constructs, cells = self._order.constructs, self._cells
        inner, outer = constructs.controlling(target), constructs.controlling(inst.parent())
        may_skip = inner is not None and (outer is None or inner.depth > outer.depth)
        entry = 2 * self._order.place[target]
        group: list[Inst] = []
        extended: set[int] = set()
        gain = work = best = best_gain = 0
        pending = [-ranks[inst]]
        while pending and len(group) < _LARGEST_GROUP:
            member = code[-heappop(pending)]
            if group and (member in group or not self._can_follow(member, group, target)):
                continue
            group.append(member)
            work += self._machine.cycles(member)
            for cell in cells.writes(member):
                gain += cells.weight(cell)
            for cell in cells.reads(member):
                if self._ends[cell] < entry and cell not in extended:
                    extended.add(cell)
                    gain -= cells.weight(cell)
            # A tie goes to the move if a wave may skip the work, or if there is none.
            bonus = work // _CYCLES_PER_REGISTER * VECTOR_WEIGHT + 1 if may_skip or not work else 0
            if gain + bonus > best_gain:
                best, best_gain = len(group), gain + bonus
            for arg in member.args:
                if arg.block is inst.block and arg in ranks:
                    heappush(pending, -ranks[arg])
        return group[:best]

    def _can_follow(self, operand: Inst, group: list[Inst], target: Block) -> bool:
        if not self._can_sink(operand) or not self._stays_with_neighbours(operand, target):
            return False
        return all(self._dominators.dominates(target, use) for use in self._use_blocks(operand, group))

    def _move(self, group: list[Inst], target: Block) -> None:
        context, entry = self._context, 2 * self._order.place[target]
        if context.remarks is not None and any(self._machine.cycles(inst) for inst in group):
            context.did(group[0], f"sank {opcode_name(group[0].op)} and {len(group) - 1} operands towards their users")
        position = first_after_phis(target)
        for inst in group:
            inst.unlink()
            position = inst.insert_before(position)
            for cell in self._cells.reads(inst):
                self._ends[cell] = max(self._ends[cell], entry)
            for user in inst.users() if context.module.has_debug_info else []:
                home = user.block
                if home is not None and is_debug(context.module, user) and not self._dominators.dominates(target, home):
                    withdraw(context, user)
