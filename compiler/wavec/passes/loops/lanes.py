"""Finds what ties the lanes of a wave to the same trip of a loop.

`loop-collapse` and `iteration-delay` keep each lane's own sequence of instructions, and change only which lanes run one
together. That is invisible unless an instruction looks at other lanes, or needs them to agree.
"""

from typing import Final, final

from wavec.analysis.constructs import constructs_of
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.handles import is_data
from wavec.ir.operands import base_of, instruction_set, pointer_of
from wavec.ir.pointers import DESCRIPTOR_CLASSES, is_access_chain, root_of, without_arrays
from wavec.ir.types import is_array, pointee, storage_class
from wavec.passes.context import PassContext
from wavec.passes.inline.returns import can_carry
from wavec.passes.loops.obstacles import FEEDS_INVARIANT
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.grammar import opcode_name
from wavec.spirv.opcode_traits import IS_IMAGE, opcode_set, opcodes_named

_MOST_JUMPS: Final = 64  # Each gives an operand to the phi of every value that waits.
_CONCERNS_ONE_LANE: Final = opcode_set(
    [
        *opcodes_named("OpBranch", "OpReturn", "OpRayQuery"),
        *[op.Switch, op.SelectionMerge, op.LoopMerge, op.FunctionCall, op.Unreachable],
        *[op.Kill, op.TerminateInvocation, op.DemoteToHelperInvocation],
    ]
)
_IS_ADDRESS: Final = opcode_set(opcodes_named("OpAccessChain", "OpInBounds", "OpPtrAccessChain", "OpUntyped"))


@final
class LaneTies:
    """For the whole module, as it stands. A call has the ties of its callee."""

    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._ties: dict[Block, str] = {}
        self._fixed: set[Inst] = set()  # The same in every lane and every trip.
        self._picked: set[Inst] = set()  # Pointers and handles that lanes must agree on, and that are not fixed.
        module = context.module
        tied = {function: self._survey(function) for function in module.functions}
        pending = [function for function in tied if tied[function]]
        while pending:
            callee = pending.pop()
            for call in callee.definition.users():
                block = call.block
                if block is not None and not is_debug(module, call):
                    self._ties.setdefault(block, tied[callee])
                    if not tied[block.function]:
                        tied[block.function] = tied[callee]
                        pending.append(block.function)

    def obstacles(self, facts: LoopFacts) -> dict[Loop, str]:
        """The loops whose trips must keep their lanes, each with the reason."""
        nest, found = facts.nest, dict[Loop, str]()
        for block in nest.order:
            loop = nest.loop_of(block)
            if loop is not None and loop not in found:
                if reason := self._ties.get(block) or self._why_values_cannot_wait(block):
                    found[loop] = reason
        for loop in reversed(nest.loops):
            if loop not in found and facts.feeds_invariant(loop):
                found[loop] = FEEDS_INVARIANT
            if len(loop.merge.predecessors) + len(loop.continue_target.predecessors) > _MOST_JUMPS:
                found.setdefault(loop, f"a loop has more than {_MOST_JUMPS} ways to end a trip")
            if loop in found and loop.parent is not None:
                found.setdefault(loop.parent, found[loop])
        return found

    def _survey(self, function: Function) -> str:
        first = "" if function.blocks else "it calls an imported function"
        for block in constructs_of(function).order if function.blocks else []:
            for inst in block.instructions():
                if reason := self._tie(inst):
                    self._ties.setdefault(block, reason)
                    first = first or reason
        return first

    def _tie(self, inst: Inst) -> str:
        module, memory = self._context.module, self._context.memory()
        effect = effects.effect_of(module, inst)
        if effect == effects.DESCRIBES:
            return ""
        if self._is_picked(inst, effect):
            return "an index of descriptors or push constants must be the same in all lanes"
        if inst.op == op.Load or inst.op == op.Store or inst.op == op.CopyMemory:
            return "" if memory.is_plain(inst) else "a volatile or coherent access may wait for another lane"
        if effect <= effects.PURE or _CONCERNS_ONE_LANE[inst.op]:
            return ""
        if effect == effects.DERIVATIVE:
            return f"{opcode_name(inst.op)} takes derivatives from other lanes"
        if effect == effects.CONVERGENT:
            return f"{opcode_name(inst.op)} is a subgroup operation, which depends on the lanes that run it"
        if inst.op == op.ControlBarrier:
            return "all lanes must reach a barrier in the same trip"
        if inst.op == op.ImageWrite or (IS_IMAGE[inst.op] and effect == effects.READS):
            is_free = memory.is_plain_texel(inst)
        elif inst.op == op.ExtInst:
            is_free = instruction_set(inst) is module.glsl
        else:  # Only a result could tell in which order lanes have counted.
            is_free = effect == effects.READS or (
                effects.IS_COMMUTING_ATOMIC[inst.op] != 0 and not inst.is_used_by_code()
            )
        return "" if is_free else f"{opcode_name(inst.op)} must keep its order among the lanes"

    def _is_picked(self, inst: Inst, effect: int) -> bool:
        """Whether it uses a descriptor or a push constant that only the lanes of one trip may agree on."""
        if all(self._is_fixed(arg) for arg in inst.args):
            if effect <= effects.PURE or (inst.op == op.Load and self._reads_uniform_memory(inst)):
                self._fixed.add(inst)
            return False
        is_picked = any(arg in self._picked for arg in inst.args)
        if _IS_ADDRESS[inst.op] and not is_picked:
            is_picked = not all(self._is_fixed(index) for index in _uniform_indexes(inst))
        if is_picked and inst.type is not None and not is_data(inst.result_type()):
            self._picked.add(inst)
        return is_picked

    def _is_fixed(self, value: Inst) -> bool:
        return value in self._fixed or (value.block is None and value.op != op.FunctionParameter)

    def _reads_uniform_memory(self, load: Inst) -> bool:
        root = root_of(pointer_of(load))
        return storage_class(root.type) != StorageClass.Input and self._context.memory().is_constant(root)

    def _why_values_cannot_wait(self, block: Block) -> str:
        """A value that outlives its block may have to wait in a phi, and so may what an address is made of."""
        module = self._context.module
        for inst in block.instructions():
            if inst.use_count and inst.type is not None and not can_carry(self._context, inst, inst.result_type()):
                users = [user for user in inst.users() if not is_debug(module, user)]
                if inst.op == op.Phi or any(user.block is not block or _is_reference(user) for user in users):
                    return "a pointer, a handle or a storage-only number would have to pass through a phi"
        return ""


def _is_reference(inst: Inst) -> bool:
    return inst.op == op.Phi or (inst.type is not None and not is_data(inst.result_type()))


def _uniform_indexes(address: Inst) -> list[Inst]:
    """The operands that Vulkan wants to be dynamically uniform."""
    storage = storage_class(address.type)
    if storage == StorageClass.PushConstant:
        return address.args[1:]
    if storage not in DESCRIPTOR_CLASSES or address.has_decoration(Decoration.NonUniform):
        return []
    if not is_access_chain(address):
        return address.args[1:]
    content = pointee(base_of(address).type)
    if content is None or not is_array(content):
        return []
    element = without_arrays(content)
    is_buffer = element.has_decoration(Decoration.Block) or element.has_decoration(Decoration.BufferBlock)
    indexes = address.args[1:] if storage == StorageClass.UniformConstant else address.args[1 : 1 + is_buffer]
    return [index for index in indexes if not index.has_decoration(Decoration.NonUniform)]
