"""A whole module, and the arena that owns its instructions."""

from __future__ import annotations

from typing import final

from wavec.ir.core import NO_LITERALS, Block, Function, Inst, Location, is_member_decoration
from wavec.spirv import op
from wavec.spirv.grammar import Entry, InstructionSet


@final
class Module:
    """The sections of a module, in the order they are written. Call `release` when done with it."""

    def __init__(self) -> None:
        self.version = 0
        self.generator = 0
        self.bound = 0
        self.preamble: list[Inst] = []  # Capabilities, extensions, imports and the memory model.
        self.entry_points: list[Inst] = []
        self.execution_modes: list[Inst] = []
        self.sources: list[Inst] = []  # Strings and source text.
        self.names: list[Inst] = []
        self.processes: list[Inst] = []
        self.annotations: list[Inst] = []
        self.globals: list[Inst] = []  # Types, constants, variables and debug information.
        self.functions: list[Function] = []
        self.epilogue: list[Inst] = []  # Whatever follows the last function.
        self.final_location: Location | None = None

        self.capabilities: set[int] = set()  # As declared, without those they imply.
        self.extensions: set[str] = set()
        self.imports: dict[Inst, InstructionSet] = {}
        self.glsl: Inst | None = None  # The first import of GLSL.std.450.
        self.has_debug_info = False  # Whether it imports a DebugInfo set.
        self.function_of: dict[Inst, Function] = {}
        self.changed = False
        self.input_size = 0  # In instructions. Budgets for growth go by it.

        # The input as it was read, for the validator.
        self.words: list[int] = []
        self.input: list[Inst] = []
        self.first_use: dict[Entry, int] = {}  # Each enumerant and extended instruction in it, with a word offset.

        self.arena: list[Inst] = []  # Every instruction ever made, by `Inst.index`.
        self._blocks: list[Block] = []

    def allocate(self, opcode: int) -> Inst:
        inst = Inst(opcode, len(self.arena))
        self.arena.append(inst)
        return inst

    def new(self, opcode: int, result_type: Inst | None, args: list[Inst], literals: list[int] = NO_LITERALS) -> Inst:
        """A new instruction, not yet in any block or section."""
        inst = self.allocate(opcode)
        inst.type = result_type
        inst.literals = literals
        inst.set_args(args)
        return inst

    def new_before(
        self, position: Inst, opcode: int, result_type: Inst | None, args: list[Inst], literals: list[int] = NO_LITERALS
    ) -> Inst:
        """A new instruction ahead of `position`, at the same source location."""
        inst = self.new(opcode, result_type, args, literals)
        inst.location = position.location
        return inst.insert_before(position)

    def block_for(self, label: Inst, function: Function) -> Block:
        block = Block(label, function)
        label.block = block
        self._blocks.append(block)
        return block

    def new_block(self, function: Function) -> Block:
        """An empty block, which the caller must place in `function.blocks`."""
        return self.block_for(self.allocate(op.Label), function)

    def annotate(self, opcode: int, args: list[Inst], literals: list[int]) -> Inst:
        """Add a decoration to `args[0]`."""
        annotation = self.allocate(opcode)
        annotation.args = args
        annotation.literals = literals
        self.annotations.append(annotation)
        attach_decoration(args[0], annotation)
        return annotation

    def remove_decorations(self, kinds: tuple[int, ...]) -> bool:
        """Of these kinds, from every id and member. Gives whether there were any."""
        kept = [annotation for annotation in self.annotations if not _gives(annotation, kinds)]
        if len(kept) == len(self.annotations):
            return False
        self.annotations = kept
        for inst in self.arena:
            if inst.decorations is not None:
                inst.decorations = [each for each in inst.decorations if not _gives(each, kinds)] or None
        return True

    def copy_decorations(self, source: Inst, target: Inst) -> None:
        decorations = source.decorations
        if decorations is not None:
            for annotation in decorations:
                copy = self.annotate(annotation.op, [target, *annotation.args[1:]], annotation.literals)
                copy.layout = annotation.layout

    def clone(self, inst: Inst, args: list[Inst]) -> Inst:
        """A copy with other operands, not yet in any block."""
        copy = self.new(inst.op, inst.type, args, inst.literals)
        copy.layout = inst.layout
        copy.location = inst.location
        self.copy_decorations(inst, copy)
        return copy

    def drop_removed(self) -> None:
        """Take removed instructions out of the sections, and out of the entry points' interfaces."""
        self.preamble = _without_removed(self.preamble)
        self.sources = _without_removed(self.sources)
        self.globals = _without_removed(self.globals)
        self.epilogue = _without_removed(self.epilogue)
        for function in self.functions:
            function.leading = _without_removed(function.leading)
        for entry_point in self.entry_points:
            entry_point.set_args(_without_removed(entry_point.args))

    def defined_functions(self) -> list[Function]:
        return [function for function in self.functions if function.blocks]

    def forget_input(self) -> None:
        """Free what only diagnostics need."""
        self.words, self.input = [], []

    def release(self) -> None:
        """Break every reference cycle, so that the module is freed at once and without recursion."""
        for function in self.function_of.values():
            function.control_flow_changed()
            function.blocks = []
        self.forget_input()
        while self._blocks:
            self._blocks.pop().release()
        while self.arena:  # Users mostly come later, so most instructions are freed here, while they are in the cache.
            self.arena.pop().release()


def _without_removed(instructions: list[Inst]) -> list[Inst]:
    return [inst for inst in instructions if inst.op != op.Nop]


def _gives(annotation: Inst, kinds: tuple[int, ...]) -> bool:
    if annotation.op in (op.DecorationGroup, op.GroupDecorate, op.GroupMemberDecorate):
        return False
    return annotation.literals[1 if is_member_decoration(annotation) else 0] in kinds


def attach_decoration(target: Inst, annotation: Inst) -> None:
    decorations = target.decorations
    if decorations is None:
        target.decorations = [annotation]
    else:
        decorations.append(annotation)
