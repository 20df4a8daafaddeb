"""Finds the instructions that can influence an output marked `Invariant`. Where it cannot tell, it includes them."""

from typing import final

from wavec.analysis.constructs import constructs_of
from wavec.analysis.memory import MemoryFacts, plain_decoration
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.module import Module
from wavec.ir.pointers import is_private_storage, root_of
from wavec.ir.types import is_pointer, storage_class
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.opcode_traits import IS_BRANCH, IS_TYPE


def invariant_outputs(module: Module) -> list[Inst]:
    """The variables that have the mark, or hold a member that has it."""
    if not any(_marks_invariant(annotation) for annotation in module.annotations):
        return []
    types: set[Inst] = set()
    outputs: list[Inst] = []
    for inst in module.globals:
        is_marked = any(_marks_invariant(annotation) for annotation in inst.decorations or [])
        if IS_TYPE[inst.op]:
            if is_marked or any(part in types for part in inst.args):
                types.add(inst)
        elif storage_class(inst.type) == StorageClass.Output and (is_marked or inst.type in types):
            outputs.append(inst)
    return outputs


def _marks_invariant(annotation: Inst) -> bool:
    return plain_decoration(annotation) == Decoration.Invariant


@final
class Feeders:
    """Goes backwards through operands, memory, calls, and the branches that decide what runs."""

    def __init__(self, module: Module, outputs: list[Inst]) -> None:
        self._module = module
        self._memory = MemoryFacts(module)
        self._feeds = [False] * len(module.arena)
        self._pending: list[Inst] = []
        self._functions: set[Function] = set()
        self._reads_shared_memory = False
        for output in outputs:
            self._mark(output)
        while self._pending:
            self._visit(self._pending.pop())

    def has(self, inst: Inst) -> bool:
        """An instruction that was made since the search counts too. A loop feeds if its header's terminator does."""
        return inst.index >= len(self._feeds) or self._feeds[inst.index]

    def _mark(self, inst: Inst) -> None:
        if not self._feeds[inst.index]:
            self._feeds[inst.index] = True
            self._pending.append(inst)

    def _visit(self, inst: Inst) -> None:
        block = inst.block
        if inst.op == op.Label:
            self._mark_control(inst.parent())
            return
        if inst.op == op.Function:
            self._mark_callee(self._module.function_of[inst])
            return
        for arg in inst.args:
            if arg.op != op.Label:
                self._mark(arg)
            elif inst.op == op.Phi:
                self._mark(arg.parent().terminator())
        if is_pointer(inst.type):
            self._mark_writers(inst)
        elif inst.op == op.ImageRead or inst.op == op.ImageSparseRead:
            self._mark_shared_writes()
        if block is not None:
            self._mark(block.label)
            if inst is block.last:
                self._mark_ways_out(block)

    def _mark_writers(self, pointer: Inst) -> None:
        if self._memory.is_constant(root_of(pointer)):
            return
        for user in pointer.users():
            if user.block is not None:
                if is_pointer(user.type) or effects.effect_of(self._module, user) == effects.WRITES:
                    self._mark(user)
        if not _is_unaliased(pointer):
            self._mark_shared_writes()

    def _mark_shared_writes(self) -> None:
        """Any buffer or image may be the memory of any other."""
        if self._reads_shared_memory:
            return
        self._reads_shared_memory = True
        for inst in self._module.arena:
            if inst.block is None or inst.op == op.FunctionCall or not inst.args:
                continue
            is_shared = is_pointer(inst.args[0].type) and not _is_unaliased(inst.args[0])
            if inst.op == op.ImageWrite or (is_shared and effects.effect_of(self._module, inst) == effects.WRITES):
                self._mark(inst)

    def _mark_control(self, block: Block) -> None:
        function = block.function
        constructs = constructs_of(function)
        for construct in (constructs.around(block), constructs.controlling(block)):
            if construct is not None:
                self._mark(construct.header.terminator())
        if function not in self._functions:
            self._functions.add(function)
            self._mark(function.definition)
            for user in function.definition.users():
                if user.op == op.FunctionCall:
                    self._mark(user)

    def _mark_ways_out(self, header: Block) -> None:
        """A break or a continue decides how much of a construct runs."""
        construct = constructs_of(header.function).headed_by(header)
        if construct is not None:
            for end in (construct.merge, construct.continue_target):
                if end is not None:
                    for source in end.predecessors:
                        self._mark(source.terminator())

    def _mark_callee(self, function: Function) -> None:
        for parameter in function.parameters:
            self._mark(parameter)
        for block in function.blocks:
            if not IS_BRANCH[block.terminator().op]:
                self._mark(block.terminator())


def _is_unaliased(pointer: Inst) -> bool:
    storage = storage_class(pointer.type)
    return is_private_storage(storage) or storage == StorageClass.Output or storage == StorageClass.Input
