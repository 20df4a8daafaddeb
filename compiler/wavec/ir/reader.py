"""The second half of reading: the flat list of instructions becomes sections, functions and blocks."""

from __future__ import annotations

from typing import Final, final

from wavec.errors import InvalidModuleError, malformed
from wavec.ir.core import Block, Function, Inst, Location
from wavec.ir.debug_info import debug_opcode, is_debug, is_non_semantic
from wavec.ir.decoder import decode
from wavec.ir.module import Module, attach_decoration
from wavec.ir.operands import capability_of, target_of
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo
from wavec.spirv.grammar import opcode_name
from wavec.spirv.opcode_traits import IS_ANNOTATION, IS_TERMINATOR, opcode_set
from wavec.spirv.words import decode_string

_PREAMBLE: Final = opcode_set(
    [
        op.Capability,
        op.ConditionalCapabilityINTEL,
        op.Extension,
        op.ConditionalExtensionINTEL,
        op.ExtInstImport,
        op.MemoryModel,
        op.SamplerImageAddressingModeNV,
    ]
)
_DEBUG_VALUES: Final = (DebugInfo.DebugDeclare, DebugInfo.DebugValue, DebugInfo.DebugFunctionDefinition)
_MAX_GROUP_DECORATIONS: Final = 1_000_000


def read_into(module: Module, data: bytes) -> None:
    """Read a binary into an empty module, which the caller releases whether or not this raises.

    Only what the IR cannot represent is refused here. The rest is the validator's job.
    """
    decode(module, data)
    for inst, imported in module.imports.items():
        module.has_debug_info = module.has_debug_info or imported.is_debug_info
        if imported.name == "GLSL.std.450" and module.glsl is None:
            module.glsl = inst
    _Reader(module).run()


@final
class _Reader:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.function: Function | None = None
        self.block: Block | None = None
        self.location: Location | None = None
        self.location_used = False
        self.group_decorations = 0
        self.strays: list[tuple[Inst, int]] = []  # Debug values outside a block, with the index of the next block.

    def run(self) -> None:
        module = self.module
        for inst in module.input:
            opcode = inst.op
            if opcode == op.Line or opcode == op.NoLine:
                self._mark(inst).line = inst if opcode == op.Line else None
                continue
            block = self.block
            if opcode == op.ExtInst and self.function is not None and self._takes_debug_marker(inst):
                continue
            inst.location = self.location
            self.location_used = True
            if block is not None:
                self._add_to_block(block, inst)
            elif self.function is not None:
                self._add_to_function(self.function, inst)
            else:
                self._add_to_module(inst)
        if self.function is not None:
            raise malformed("layout.function-end", len(module.words), "the module ends inside a function")
        if not self.location_used:
            module.final_location = self.location

    def _mark(self, marker: Inst) -> Location:
        location = self.location
        if location is None:
            location = Location(None, None, None)
        elif self.location_used:
            location = Location(location.line, location.debug_line, location.scope)
        if location.markers:
            location.markers.append(marker)
        else:
            location.markers = [marker]
        self.location = location
        self.location_used = False
        return location

    def _takes_debug_marker(self, inst: Inst) -> bool:
        number = debug_opcode(self.module, inst)
        if inst.use_count:
            return False
        if number == DebugInfo.DebugScope or number == DebugInfo.DebugNoScope:
            self._mark(inst).scope = inst if number == DebugInfo.DebugScope else None
        elif number == DebugInfo.DebugLine or number == DebugInfo.DebugNoLine:
            self._mark(inst).debug_line = inst if number == DebugInfo.DebugLine else None
        elif self.block is None and self.function is not None and number in _DEBUG_VALUES:
            self.strays.append((inst, len(self.function.blocks)))
        else:
            return False
        return True

    def _add_to_block(self, block: Block, inst: Inst) -> None:
        opcode = inst.op
        if opcode == op.Label or opcode == op.FunctionEnd or opcode == op.Function:
            raise _misplaced("layout.terminator", inst, f"comes before block %{block.label.id} has its terminator")
        if opcode == op.Phi and self.module.has_debug_info:
            block.insert(inst, self._debug_run_at_end(block))
        else:
            block.append(inst)
        if IS_TERMINATOR[opcode]:
            self.block = None
            self.location = None

    def _debug_run_at_end(self, block: Block) -> Inst | None:
        """The older DebugInfo sets may stand among phis. The IR keeps phis first."""
        first: Inst | None = None
        inst = block.last
        while inst is not None and is_debug(self.module, inst) and not is_non_semantic(self.module, inst):
            first, inst = inst, inst.prev
        return first

    def _add_to_function(self, function: Function, inst: Inst) -> None:
        if inst.op == op.Label:
            block = self.module.block_for(inst, function)
            function.blocks.append(block)
            self.block = block
        elif inst.op == op.FunctionParameter and not function.blocks:
            function.parameters.append(inst)
        elif inst.op == op.FunctionEnd:
            function.end = inst
            if self.strays:
                self._adopt_strays(function)
            self.function = None
        elif inst.op == op.Function:
            raise _misplaced("layout.function-end", inst, "comes before the previous function's OpFunctionEnd")
        else:
            raise _misplaced("layout.outside-block", inst, "is in a function but not in a block")

    def _adopt_strays(self, function: Function) -> None:
        """Front ends declare parameters before the first label. Such instructions join the nearest block."""
        for inst, index in self.strays:
            if not function.blocks:
                raise _misplaced("layout.outside-block", inst, "is in a function that has no blocks")
            position = function.blocks[min(index, len(function.blocks) - 1)].body_end()
            inst.location = position.location
            inst.insert_before(position)
        self.strays = []

    def _add_to_module(self, inst: Inst) -> None:
        module, opcode = self.module, inst.op
        if opcode == op.Name or opcode == op.MemberName:
            module.names.append(inst)
        elif IS_ANNOTATION[opcode]:
            module.annotations.append(inst)
            self._attach(inst)
        elif opcode == op.Function:
            function = Function(inst)
            function.leading = module.epilogue
            module.epilogue = []
            module.functions.append(function)
            module.function_of[inst] = function
            self.function = function
        elif _PREAMBLE[opcode]:
            module.preamble.append(inst)
            if opcode == op.Capability:
                module.capabilities.add(capability_of(inst))
            elif opcode == op.Extension:
                module.extensions.add(decode_string(inst.literals))
        elif opcode == op.EntryPoint or opcode == op.ConditionalEntryPointINTEL:
            module.entry_points.append(inst)
        elif opcode == op.ExecutionMode or opcode == op.ExecutionModeId:
            module.execution_modes.append(inst)
        elif opcode == op.String or opcode == op.Source or opcode == op.SourceContinued or opcode == op.SourceExtension:
            module.sources.append(inst)
        elif opcode == op.ModuleProcessed:
            module.processes.append(inst)
        elif opcode == op.Label or opcode == op.FunctionParameter or opcode == op.FunctionEnd or IS_TERMINATOR[opcode]:
            raise _misplaced("layout.outside-function", inst, "is not in a function")
        elif module.functions:
            module.epilogue.append(inst)
        else:
            module.globals.append(inst)

    def _attach(self, annotation: Inst) -> None:
        opcode = annotation.op
        if opcode == op.GroupDecorate or opcode == op.GroupMemberDecorate:
            self._apply_group(annotation)
        elif opcode != op.DecorationGroup:
            attach_decoration(target_of(annotation), annotation)

    def _apply_group(self, application: Inst) -> None:
        """Show a group's decorations on each target, as instructions that are never written."""
        decorations = list(application.args[0].decorations or [])
        self.group_decorations += len(decorations) * (len(application.args) - 1)
        if self.group_decorations > _MAX_GROUP_DECORATIONS:
            raise _misplaced(
                "limit.decorations", application, f"takes groups past {_MAX_GROUP_DECORATIONS} decorations"
            )
        for slot in range(1, len(application.args)):
            for decoration in decorations:
                copy = self.module.allocate(decoration.op)
                copy.offset = application.offset
                copy.args = [application.args[slot], *decoration.args[1:]]
                copy.literals = decoration.literals
                if application.op == op.GroupMemberDecorate:
                    copy.op = op.MemberDecorateIdEXT if decoration.op == op.DecorateId else op.MemberDecorate
                    copy.literals = [application.literals[slot - 1], *decoration.literals]
                attach_decoration(application.args[slot], copy)


def _misplaced(code: str, inst: Inst, problem: str) -> InvalidModuleError:
    return malformed(code, inst.offset, f"{opcode_name(inst.op)} {problem}")
