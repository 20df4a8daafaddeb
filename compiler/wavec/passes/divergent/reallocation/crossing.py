"""The values that go into a branch's arms and come out of them, and so must pass between invocations."""

from typing import Final, final

from wavec.analysis.constructs import Construct
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.memory import accessed_storage
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.operands import composite_of, element_type, pointer_of
from wavec.ir.types import is_op
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import can_select
from wavec.passes.debug_updates import forget, is_used, remove_unused
from wavec.passes.debug_values import assignments_in, withdraw
from wavec.passes.divergent.fusion.matching import is_address
from wavec.passes.divergent.machine import cannot_fault
from wavec.passes.divergent.reallocation.approach import Approach
from wavec.passes.divergent.regions import Regions, code_of, fixed_place, hoist_load, minds_other_lanes
from wavec.spirv import op
from wavec.spirv.enums import StorageClass
from wavec.spirv.grammar import opcode_name

_ODD_VALUE: Final = "a struct, an array, a pointer or a storage-only number would have to pass through shared memory"


@final
class Crossing:
    """`code` is that of the arms, with the phis of the merge block. What all invocations agree on need not pass."""

    def __init__(
        self, context: PassContext, regions: Regions, divergence: Divergence, construct: Construct, approach: Approach
    ) -> None:
        self._context = context
        self._module = module = context.module
        self._divergence = divergence
        self._guarded = approach.guarded
        self._merge = construct.header.body_end()
        self._blocks = regions.inside(construct)
        self.code = code_of(module, self._blocks) + construct.merge.phis()
        self._inside = set(self.code)
        self._hoisted: dict[Inst, Inst] = {}  # What the owner of an item works out, with the first that equals it.
        self._addresses: set[Inst] = set()  # From before the branch. They are computed again.
        self.inputs: list[Inst] = []
        self._uses: list[tuple[Inst, int]] = []
        self.obstacle = self._find_inputs()
        self.outputs = [inst for inst in self.code if not all(self._stays(user) for user in inst.users())]
        if not self.obstacle and not all(self._can_pass(value) for value in self.inputs + self.outputs):
            self.obstacle = _ODD_VALUE

    def _stays(self, user: Inst) -> bool:
        return user in self._inside or user in self._hoisted or is_debug(self._module, user)

    def _can_pass(self, value: Inst) -> bool:
        part = element_type(value.result_type()) if is_op(value.type, op.TypeMatrix) else value.result_type()
        return can_select(part) and self._context.pool().can_hold(part)

    def _find_inputs(self) -> str:
        firsts: dict[tuple[tuple[Inst, ...], tuple[int, ...]], Inst] = {}
        operands: list[Inst] = []
        for inst in self.code:
            if minds_other_lanes(self._module, inst):
                return f"{opcode_name(inst.op)} depends on which lanes run it together"
            if inst.op == op.Load and accessed_storage(inst) == StorageClass.Input:
                if not cannot_fault(inst):
                    return "an arm reads a built-in at an index that is not constant"
                if not self._divergence.is_uniform(inst):
                    self._hoisted[inst] = firsts.setdefault((fixed_place(inst), tuple(inst.literals)), inst)
            elif inst.op == op.CompositeExtract and self._crosses(whole := composite_of(inst)):
                if not self._can_pass(whole):
                    whole = self._hoisted.get(whole, whole)
                    self._hoisted[inst] = firsts.setdefault(((whole,), tuple(inst.literals)), inst)
            if inst in self._hoisted:
                self._inside.remove(inst)
            elif inst.op == op.Phi and any(is_address(arg) for arg in inst.args):
                return _ODD_VALUE
            else:
                operands += inst.args
        seen: set[Inst] = set()
        for operand in operands:  # It grows.
            value = self._hoisted.get(operand, operand)
            if value not in seen and self._crosses(value):
                seen.add(value)
                if is_address(value):
                    self._addresses.add(value)
                    operands += value.args
                else:
                    self.inputs.append(value)
        self.code = [inst for inst in self.code if inst in self._inside]
        return ""

    def _crosses(self, value: Inst) -> bool:
        if value.block is None or value.type is None or value in self._inside:
            return False
        is_own = value in self._guarded or value in self._hoisted
        return is_own or not self._divergence.is_uniform_at(value, self._merge.parent())

    def tidy(self) -> None:
        """Afterwards the arms take nothing from an item but its `inputs`. A debugger is told nothing of them."""
        context, module, inputs = self._context, self._module, set(self.inputs)
        for description in assignments_in(module, self._blocks):
            withdraw(context, description)
        unused: list[Inst] = []
        for inst, first in self._hoisted.items():
            if inst is not first:
                inst.replace_uses(first)
                inst.remove()
            elif inst.op == op.Load:
                unused.append(pointer_of(inst))
                hoist_load(module, inst, self._merge)
            else:
                inst.move_before(self._merge)
        for inst in self.code:  # It grows.
            for slot, arg in enumerate(inst.args):
                if arg in self._addresses:
                    unused.append(arg)
                    self.code.append(module.clone(arg, arg.args[:]).insert_before(inst))
                    inst.set_arg(slot, self.code[-1])
        for phi in self.code:
            if phi.op == op.Phi and not is_used(module, phi):
                forget(context, phi)
        remove_unused(context, unused)
        self._uses = [(inst, slot) for inst in self.code for slot, arg in enumerate(inst.args) if arg in inputs]

    def input_uses(self) -> dict[Inst, list[tuple[Inst, int]]]:
        """Each input with its users and their slots. Since `tidy`, a phi may have taken its place."""
        uses: dict[Inst, list[tuple[Inst, int]]] = {}
        for inst, slot in self._uses:
            uses.setdefault(inst.args[slot], []).append((inst, slot))
        return uses
