"""Writes a module as a binary."""

from __future__ import annotations

from typing import Final, final

from wavec.errors import Error
from wavec.ir.core import Function, Inst, Location
from wavec.ir.module import Module
from wavec.ir.operands import instruction_number, instruction_set, target_of
from wavec.spirv import op
from wavec.spirv.enums import Capability, DebugInfo
from wavec.spirv.grammar import CORE, opcode_name
from wavec.spirv.opcode_traits import LEADING_IDS, opcode_set, opcodes_named
from wavec.spirv.words import MAGIC, MAX_ID_BOUND, MAX_INSTRUCTION_WORDS, to_bytes

_HAS_RESULT: Final = opcode_set([entry.value for entry in CORE.by_value.values() if entry.has_result])
_DECLARES_ALIASING: Final = opcode_set(opcodes_named("OpAlias"))
_CHUNK_WORDS: Final = 4096  # A word takes ten times as much memory in a list as in bytes.


def write(module: Module) -> bytes:
    """An unchanged module keeps its ids and line markers as they were read. A changed one is numbered afresh."""
    return _Writer(module).run()


@final
class _Writer:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.verbatim = not module.changed
        self.out: list[int] = []
        self.chunks: list[bytes] = []
        self.ids = [inst.id for inst in module.arena] if self.verbatim else [0] * len(module.arena)
        self.bound = module.bound if self.verbatim else 1
        self.location: Location | None = None
        self.line: Inst | None = None
        self.debug_line: Inst | None = None
        self.scope: Inst | None = None

    def run(self) -> bytes:
        module = self.module
        for section in (module.preamble, module.entry_points, module.execution_modes, module.sources):
            for inst in section:
                self._emit(inst)
        head = self._take()
        declarations = module.globals
        aliasing: list[Inst] = []  # The IR has these among the globals, and a binary before the decorations.
        if Capability.MemoryAccessAliasingINTEL in module.capabilities:
            aliasing = [inst for inst in declarations if _DECLARES_ALIASING[inst.op]]
            declarations = [inst for inst in declarations if not _DECLARES_ALIASING[inst.op]]
        self._emit_located(declarations)
        for function in module.functions:
            self._emit_function(function)
        self._emit_located(module.epilogue)
        if self.verbatim:
            self._locate(module.final_location, False)
        body = self._take()
        # Names and decorations go last, when it is known which of their targets were written.
        for inst in aliasing:
            self._emit(inst)
        self._emit_annotations()
        annotations = self._take()
        for inst in module.names:
            if self.ids[target_of(inst).index]:
                self._emit(inst)
        for inst in module.processes:
            self._emit(inst)
        if self.bound > MAX_ID_BOUND and not self.verbatim:
            raise Error(f"the optimised module needs {self.bound} ids, and SPIR-V allows {MAX_ID_BOUND}")
        header = [MAGIC, module.version, module.generator, self.bound, 0]
        return b"".join([to_bytes(header), *head, *self._take(), *annotations, *body])

    def _take(self) -> list[bytes]:
        self._flush()
        chunks = self.chunks
        self.chunks = []
        return chunks

    def _flush(self) -> None:
        self.chunks.append(to_bytes(self.out))
        self.out = []

    def _emit_annotations(self) -> None:
        ids = self.ids
        for inst in self.module.annotations:
            if inst.op == op.DecorationGroup:
                self._id(inst)
        for inst in self.module.annotations:
            if inst.op == op.GroupDecorate or inst.op == op.GroupMemberDecorate:
                self._emit_group_application(inst)
            elif inst.op == op.DecorationGroup or ids[target_of(inst).index]:
                self._emit(inst)

    def _emit_group_application(self, inst: Inst) -> None:
        operands = [self._id(target_of(inst))]
        for slot in range(1, len(inst.args)):
            if self.ids[inst.args[slot].index]:
                operands.append(self._id(inst.args[slot]))
                operands += inst.literals[slot - 1 : slot]
        self.out += [(len(operands) + 1) << 16 | inst.op, *operands]

    def _emit_located(self, instructions: list[Inst]) -> None:
        for inst in instructions:
            if inst.location is not self.location:
                self._locate(inst.location, False)
            self._emit(inst)

    def _emit_function(self, function: Function) -> None:
        self._emit_located([*function.leading, function.definition, *function.parameters])
        verbatim = self.verbatim
        for block in function.blocks:
            if verbatim and block.label.location is not self.location:
                self._locate(block.label.location, False)
            self._emit(block.label)
            if not verbatim:
                self.location = self.line = None
            # Debug instructions cannot stand before phis or variables, nor after a merge instruction.
            body = block.first
            if self.module.has_debug_info:
                variables = function.variables() if block is function.blocks[0] else block.phis()
                body = variables[-1].next if variables else body
            in_body = after_merge = False
            inst = block.first
            while inst is not None:
                if inst is body:
                    in_body = True
                    if not verbatim:
                        self._locate(inst.location, True)
                if inst.location is not self.location and (verbatim or not after_merge):
                    self._locate(inst.location, in_body)
                self._emit(inst)
                after_merge = inst.op == op.SelectionMerge or inst.op == op.LoopMerge
                inst = inst.next
            self.location = self.line = self.debug_line = self.scope = None
        if verbatim and function.end is not None:
            self._locate(function.end.location, False)
        self.out.append(1 << 16 | op.FunctionEnd)

    def _locate(self, location: Location | None, in_body: bool) -> None:
        self.location = location
        if self.verbatim:
            for marker in [] if location is None else location.markers:
                self._emit(marker)
            return
        if in_body:
            scope = None if location is None else location.scope
            self.scope = self._change_marker(self.scope, scope, DebugInfo.DebugNoScope)
            debug_line = None if location is None else location.debug_line
            self.debug_line = self._change_marker(self.debug_line, debug_line, DebugInfo.DebugNoLine)
        line = None if location is None else location.line
        if line is not self.line:
            self.line = line
            if line is None:
                self.out.append(1 << 16 | op.NoLine)
            else:
                self._emit(line)

    def _change_marker(self, old: Inst | None, new: Inst | None, ending: int) -> Inst | None:
        if new is None:
            if old is not None:
                self._emit_marker(old, ending, 1)
        elif new is not old:
            self._emit_marker(new, instruction_number(new), len(new.args))
        return new

    def _emit_marker(self, like: Inst, number: int, arg_count: int) -> None:
        # One marker may be written many times, so each copy takes an id of its own.
        out = self.out
        out.append((arg_count + 4) << 16 | op.ExtInst)
        out.append(self._id(like.result_type()))
        out.append(self._fresh_id())
        out.append(self._id(instruction_set(like)))
        out.append(number)
        for slot in range(1, arg_count):
            out.append(self._id(like.args[slot]))

    def _fresh_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def _id(self, inst: Inst) -> int:
        number = self.ids[inst.index]
        if not number:
            number = self.ids[inst.index] = self._fresh_id()
        return number

    def _emit(self, inst: Inst) -> None:
        out, opcode = self.out, inst.op
        start = len(out)
        out.append(0)
        result_type = inst.type
        if result_type is not None:
            out.append(self._id(result_type))
        if _HAS_RESULT[opcode]:
            out.append(self._id(inst))
        args, literals, layout = inst.args, inst.literals, inst.layout
        slot = 0
        if layout is not None:
            slot = self._emit_interleaved(args, literals, layout)
        elif opcode == op.Switch:
            width = len(literals) // max(len(args) - 2, 1)
            slot = self._emit_interleaved(args, literals, [True, True] + ([False] * width + [True]) * (len(args) - 2))
        elif len(literals):
            leading = LEADING_IDS[opcode]
            while slot < leading:
                out.append(self._id(args[slot]))
                slot += 1
            out.extend(literals)
        while slot < len(args):
            out.append(self._id(args[slot]))
            slot += 1
        count = len(out) - start
        if count > MAX_INSTRUCTION_WORDS:
            raise Error(f"an {opcode_name(opcode)} needs {count} words, and SPIR-V allows {MAX_INSTRUCTION_WORDS}")
        out[start] = count << 16 | opcode
        if start > _CHUNK_WORDS:
            self._flush()

    def _emit_interleaved(self, args: list[Inst], literals: list[int], layout: list[bool]) -> int:
        slot = position = 0
        for is_id in layout:
            if not is_id:
                self.out.append(literals[position])
                position += 1
            elif slot < len(args):
                self.out.append(self._id(args[slot]))
                slot += 1
        return slot
