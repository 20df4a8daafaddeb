"""Keeps an item's accesses in order, when another invocation makes those in the arms.

The barriers of the exchange order them. But an invocation need not see what another has written to a buffer or an image
unless both take it as coherent, so what may be written on one side and then accessed on the other gets that mark.
"""

from typing import Final, final

from wavec.analysis.aliasing import address_space, may_alias
from wavec.analysis.constructs import Construct
from wavec.analysis.dominators import dominators_of
from wavec.analysis.memory import accessed_root
from wavec.ir import effects
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.operands import pointer_of
from wavec.ir.pointers import is_access_chain, is_private_storage, root_of
from wavec.ir.types import integer_value, is_op, is_pointer, storage_class
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import is_used
from wavec.passes.divergent.fusion.matching import IS_CONTROL, has_fixed_descriptors, is_address
from wavec.passes.divergent.regions import Regions, code_of
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, MemorySemantics, StorageClass
from wavec.spirv.grammar import opcode_name

_MOST_RESOURCES: Final = 64  # That the arms access. Each is compared with all others.


@final
class Accesses:
    def __init__(self, context: PassContext, regions: Regions, construct: Construct) -> None:
        self._context = context
        self._module = context.module
        self._regions = regions
        self._construct = construct
        self._code = code_of(context.module, regions.inside(construct))
        self._place = {inst: place for place, inst in enumerate(self._code)}
        self._coherent: dict[Inst, None] = {}
        self.semantics = 0  # What the barriers around the arms must order, besides shared memory.
        self.obstacle = self._check_arms() or self._find_hazards()

    def _check_arms(self) -> str:
        memory, variables = self._context.memory(), dict[Inst, None]()
        for inst in self._code:
            if inst.op == op.Load or inst.op == op.Store:
                is_movable = memory.is_plain(inst)
                if is_private_storage(storage_class(pointer_of(inst).type)):
                    variables[accessed_root(inst)] = None
            elif effects.IS_COMMUTING_ATOMIC[inst.op]:
                is_movable = not is_used(self._module, inst) and integer_value(inst.args[2]) == MemorySemantics.Relaxed
            elif inst.op == op.ImageRead or inst.op == op.ImageWrite:
                is_movable = memory.is_plain_texel(inst)
            else:
                is_movable = effects.effect_of(self._module, inst) <= effects.PURE or inst.op == op.Phi
            if not is_movable and not IS_CONTROL[inst.op]:
                return f"{opcode_name(inst.op)} would show which invocation runs it, or when"
            if not is_address(inst) and not has_fixed_descriptors(inst):
                return "an arm chooses a descriptor by an index, which may be uniform only in the waves as they are"
        if not all(self._is_scratch(variable) for variable in variables):
            return "the arms share a local array with the code around them"
        return ""

    def _is_scratch(self, variable: Inst) -> bool:
        """Whether any invocation's copy will do: it is a constant table, or holds nothing from outside the arms."""
        pointers, accesses = [variable], set[Inst]()
        for pointer in pointers:  # It grows.
            for user in pointer.users():
                if is_access_chain(user):
                    pointers.append(user)
                elif user.block is not None and not is_debug(self._module, user):
                    accesses.add(user)
        if variable.op != op.Variable:
            return False
        if all(access.op == op.Load for access in accesses):
            return True
        inside = sorted([inst for inst in accesses if inst in self._place], key=lambda inst: self._place[inst])
        if len(inside) < len(accesses) or any(inst.op != op.Load and inst.op != op.Store for inst in inside):
            return False
        dominators, first = dominators_of(self._regions.function), inside[0]
        is_set_anew = first.op == op.Store and pointer_of(first) is variable
        is_set_anew &= all(dominators.dominates(first.parent(), inst.parent()) for inst in inside)
        return is_set_anew or self._construct.outer_loop is None

    def _find_hazards(self) -> str:
        regions, construct, own = self._regions, self._construct, self._resources(self._code)
        if not own:
            return ""
        if len(own) > _MOST_RESOURCES:
            return f"the arms access more than {_MOST_RESOURCES} buffers and images"
        if any(inst.op == op.FunctionCall for inst in code_of(self._module, regions.order)):
            return "a call may access the same memory as the arms"
        self.semantics = MemorySemantics.UniformMemory | MemorySemantics.ImageMemory
        start, stop = regions.place[construct.header] + 1, regions.place[construct.merge]
        loop = construct.outer_loop
        while loop is not None:  # All of it runs both before the arms and after them, and so do they.
            start, stop, loop = regions.place[loop.merge], regions.place[loop.header], loop.outer_loop
        before, after = [
            self._resources(code_of(self._module, each)) for each in (regions.order[:start], regions.order[stop:])
        ]
        is_explicit = Capability.VulkanMemoryModel in self._module.capabilities
        for earlier, later in ((before, own), (own, after)):
            for first, is_written in earlier.items():
                for second, is_overwritten in later.items():
                    if (is_written or (is_explicit and is_overwritten)) and may_alias(first, second):
                        self._coherent[first] = self._coherent[second] = None
        if self._coherent and (is_explicit or any(root.op != op.Variable for root in self._coherent)):
            return "invocations would pass data through memory that cannot be marked Coherent"
        return ""

    def _resources(self, code: list[Inst]) -> dict[Inst, bool]:
        """The buffers and storage images that `code` accesses, each with whether it may write it."""
        found: dict[Inst, bool] = {}
        for inst in code:
            effect = effects.effect_of(self._module, inst)
            if effect >= effects.READS and inst.op != op.Phi:
                for arg in inst.args:
                    if (root := self._resource_behind(arg)) is not None:
                        found[root] = found.get(root, False) or effect == effects.WRITES
        return found

    def _resource_behind(self, value: Inst) -> Inst | None:
        if is_op(value.type, op.TypeImage) or value.op == op.ImageTexelPointer:
            image = root_of(value)
            return accessed_root(image) if image.op == op.Load or image.op == op.ImageTexelPointer else image
        if not is_pointer(value.type) or address_space(value) != StorageClass.StorageBuffer:
            return None
        return None if self._context.memory().is_constant(root_of(value)) else root_of(value)

    def make_coherent(self) -> None:
        for variable in self._coherent:
            if not variable.has_decoration(Decoration.Coherent):
                self._module.annotate(op.Decorate, [variable], [Decoration.Coherent])
        self._context.decorations_changed()
