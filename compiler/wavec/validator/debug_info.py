"""The operands of OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.debug_info import debug_opcode
from wavec.ir.module import Module
from wavec.ir.operands import instruction_number, instruction_set
from wavec.ir.types import bit_width, integer_value, is_op
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo
from wavec.spirv.grammar import CORE, InstructionSet
from wavec.spirv.opcode_traits import IS_CONSTANT, opcodes_named
from wavec.spirv.words import to_bytes
from wavec.validator.context import Context

SHADER_SET: Final = "NonSemantic.Shader.DebugInfo."
_OPENCL_SET: Final = "OpenCL.DebugInfo.100"

# Each id operand lists what it may be: instructions, less their `Debug` prefix, or a name from `_GROUPS`.
# `?` marks an optional operand, `*` one that repeats. `u32` and `place` (a line and a column) are ids only in the
# shader set; the OpenCL set has literals there.
_SHARED_OPERANDS: Final = {
    "Source": "OpString OpString?",
    "CompilationUnit": "u32 u32 Source u32",
    "TypeBasic": "OpString OpConstant u32 u32",
    "TypePointer": "type u32 u32",
    "TypeQualifier": "type u32",
    "TypeArray": "type integer|GlobalVariable|LocalVariable*",
    "TypeVector": "TypeBasic u32",
    "Typedef": "OpString TypeBasic Source place scope",
    "TypeFunction": "u32 any-type|OpTypeVoid any-type*",
    "TypeEnum": "OpString type Source place scope OpConstant u32 OpConstant|OpString*",
    "TypeComposite": "OpString tag Source place scope OpString OpConstant|InfoNone u32 member*",
    "TypeTemplate": "TypeComposite|Function TypeTemplateParameter|TypeTemplateTemplateParameter*",
    "TypeTemplateParameter": "OpString type OpConstant|InfoNone Source place",
    "GlobalVariable": "OpString type Source place scope OpString variable|constant|InfoNone tag TypeMember?",
    "FunctionDeclaration": "OpString TypeFunction Source place scope OpString u32",
    "LexicalBlock": "Source place scope OpString?",
    "Scope": "scope InlinedAt?",
    "InlinedAt": "u32 scope InlinedAt?",
    "LocalVariable": "OpString any-type Source place scope u32 u32?",
    "Declare": "LocalVariable variable|OpFunctionParameter Expression integer|LocalVariable*",
    "Value": "LocalVariable any Expression integer|LocalVariable*",
    "Expression": "Operation*",
}
_SHADER_OPERANDS: Final = {
    "TypeMatrix": "TypeVector u32 any",
    "TypeVectorIdEXT": "TypeBasic constant",
    "TypeCooperativeMatrixKHR": "TypeBasic constant constant constant constant",
    "TypeMember": "OpString any-type Source place OpConstant OpConstant u32 OpConstant?",
    "Function": "OpString TypeFunction Source place scope OpString u32 u32 FunctionDeclaration?",
    "FunctionDefinition": "Function OpFunction",
    "Operation": "u32 u32*",
    "SourceContinued": "OpString",
    "Line": "Source place place",
    "BuildIdentifier": "OpString u32",
    "StoragePath": "OpString",
    "EntryPoint": "Function CompilationUnit OpString OpString",
}
_OPENCL_OPERANDS: Final = {
    "TypeMember": "OpString any-type Source TypeComposite OpConstant OpConstant OpConstant?",
    "TypeInheritance": "TypeComposite TypeComposite OpConstant OpConstant",
    "Function": "OpString TypeFunction Source scope OpString OpFunction|InfoNone FunctionDeclaration?",
}
_TYPES: Final = (
    "TypeBasic|TypePointer|TypeQualifier|TypeArray|TypeVector|TypeMatrix|Typedef|TypeFunction|TypeEnum|TypeComposite|"
    "TypeMember|TypeInheritance|TypePtrToMember|TypeTemplate|TypeVectorIdEXT|TypeCooperativeMatrixKHR|InfoNone"
)
_GROUPS: Final = {
    "type": _TYPES,
    "any-type": _TYPES + "|TypeTemplateParameter|TypeTemplateTemplateParameter",
    "scope": "CompilationUnit|TypeComposite|Function|LexicalBlock",
    "member": "TypeMember|Function|TypeInheritance",
    "variable": "OpVariable|OpUntypedVariableKHR",
    "constant": "|".join([CORE.by_value[opcode].name for opcode in opcodes_named("OpConstant", "OpSpecConstant")]),
}


@final
class _Operand:
    def __init__(self, text: str, instructions: InstructionSet) -> None:
        self.repeats = text.endswith("*")
        self.required = not text.endswith(("*", "?"))
        text = text.rstrip("*?")
        self.is_number = text == "u32" or text == "line"
        self.is_line = text == "line"
        self.takes_integers = text.startswith("integer")
        self.is_free = text == "any" or text == "tag"
        self.wanted = "a 32-bit unsigned OpConstant" if self.is_number else text.replace("|", " or ")
        names = [name for choice in text.split("|") for name in _GROUPS.get(choice, choice).split("|")]
        self.opcodes = {CORE.by_name[name].value for name in names if name in CORE.by_name}
        self.numbers = {entry.value for name, entry in instructions.by_name.items() if name[5:] in names}


_signatures_by_set: Final[dict[InstructionSet, dict[int, list[_Operand]]]] = {}


def _signatures(instructions: InstructionSet) -> dict[int, list[_Operand]]:
    if instructions not in _signatures_by_set:
        is_shader = instructions.name == SHADER_SET
        found: dict[int, list[_Operand]] = {}
        for name, text in (_SHARED_OPERANDS | (_SHADER_OPERANDS if is_shader else _OPENCL_OPERANDS)).items():
            words = text.replace("place", "line u32").split()
            ids = [word for word in words if is_shader or not word.startswith(("u32", "line", "tag"))]
            found[instructions.by_name["Debug" + name].value] = [_Operand(word, instructions) for word in ids]
        _signatures_by_set[instructions] = found
    return _signatures_by_set[instructions]


def check_debug_info(context: Context, imported: Inst, instructions: InstructionSet) -> None:
    if instructions.name == SHADER_SET or instructions.name == _OPENCL_SET:
        _Checker(context, imported, instructions).run()


@final
class _Checker:
    def __init__(self, context: Context, imported: Inst, instructions: InstructionSet) -> None:
        self.context = context
        self.imported = imported
        self.signatures = _signatures(instructions)
        self.is_shader = instructions.name == SHADER_SET
        self.texts: dict[Inst, list[bytes]] = {}  # The pieces of each DebugSource's text.
        self.lines: dict[Inst, list[bytes]] = {}

    def run(self) -> None:
        users = instructions_from(self.context.module, self.imported)
        if self.is_shader:
            self._gather_texts(users)
        for inst in users:
            if not is_op(inst.type, op.TypeVoid):
                self._fault(inst, "result-type", "a debug instruction has the result type void")
            elif self._operands_fit(inst):
                self._check_count(inst)
                if self.is_shader:
                    self._check_places(inst)

    def _gather_texts(self, instructions: list[Inst]) -> None:
        pieces: list[bytes] = []
        for inst in instructions:
            number, text = instruction_number(inst), inst.args[-1]
            if number == DebugInfo.DebugSource:
                pieces = self.texts[inst] = []
            is_source = number == DebugInfo.DebugSource and len(inst.args) > 2
            if (is_source or number == DebugInfo.DebugSourceContinued) and text.op == op.String:
                pieces.append(to_bytes(text.literals).partition(b"\0")[0])

    def _operands_fit(self, inst: Inst) -> bool:
        operands = self.signatures.get(instruction_number(inst))
        if operands is None:
            return True
        args = inst.args
        if len(args) <= len(operands) and operands[len(args) - 1].required:
            self._fault(inst, "operand", "the instruction lacks operands")
            return False
        for slot in range(1, len(args)):
            operand = operands[min(slot, len(operands)) - 1]
            if slot > len(operands) and not operand.repeats:  # Later revisions may add operands.
                break
            if not self._fits(operand, args[slot]):
                self._fault(inst, "operand", f"%{args[slot].id} is given where {operand.wanted} is needed")
                return False
        return True

    def _fits(self, operand: _Operand, arg: Inst) -> bool:
        if operand.is_number:
            return is_unsigned_word(arg)
        if operand.takes_integers and is_op(arg.type, op.TypeInt):
            return True
        return operand.is_free or arg.op in operand.opcodes or debug_opcode(self.context.module, arg) in operand.numbers

    def _check_count(self, inst: Inst) -> None:
        number = instruction_number(inst)
        if number == DebugInfo.DebugTypeVector or number == DebugInfo.DebugTypeMatrix:
            if not 1 <= (integer_value(inst.args[2]) if self.is_shader else inst.literals[1]) <= 4:
                self._fault(inst, "count", "the count must be from 1 to 4")
        elif number == DebugInfo.DebugTypeArray:
            for count in inst.args[2:]:
                is_size = IS_CONSTANT[count.op] and bit_width(count.type) in (32, 64)
                if is_op(count.type, op.TypeInt) and not (is_size and (self.is_shader or integer_value(count) > 0)):
                    self._fault(inst, "count", f"%{count.id} cannot be the length of an array")
        elif number == DebugInfo.DebugTypeEnum:
            enumerators = inst.args[9 if self.is_shader else 6 :]
            if any(value.op == op.String for value in enumerators[:-1:2]) or any(
                name.op != op.String for name in enumerators[1::2]
            ):
                self._fault(inst, "operand", "each enumerator is a value and then its name")

    def _check_places(self, inst: Inst) -> None:
        number, args = instruction_number(inst), inst.args
        if number == DebugInfo.DebugFunctionDefinition:
            if inst.block is not None and args[2] is not inst.parent().function.definition:
                self._fault(inst, "operand", f"%{args[2].id} is not the function that holds this instruction")
        elif number == DebugInfo.DebugLine:
            start, end = (args[2].literals[0], args[4].literals[0]), (args[3].literals[0], args[5].literals[0])
            if start[0] == 0 or end < start:
                self._fault(inst, "position", "lines count from 1, and a range cannot end before it starts")
            elif self._check_position(inst, args[1], end[0], end[1]):
                self._check_position(inst, args[1], start[0], start[1])
        elif number in self.signatures:
            operands = self.signatures[number]
            for index in range(len(operands)):
                if operands[index].is_line:
                    self._check_position(inst, args[index], args[index + 1].literals[0], args[index + 2].literals[0])

    def _check_position(self, inst: Inst, source: Inst, line: int, column: int) -> bool:
        lines = self.lines.get(source)
        if lines is None:
            lines = self.lines[source] = b"".join(self.texts.get(source, [])).splitlines()
        if not lines or line == 0 or (line <= len(lines) and column <= len(lines[line - 1]) + 1):
            return True
        self._fault(inst, "position", f"line {line}, column {column} is outside the text of %{source.id}")
        return False

    def _fault(self, inst: Inst, rule: str, message: str) -> None:
        self.context.error(inst, f"debug-info.{rule}", message)


def instructions_from(module: Module, imported: Inst) -> list[Inst]:
    """The instructions of an imported set, in file order."""
    if imported.is_debug_global:
        return [inst for inst in module.input if is_from(inst, imported)]
    users = {user.offset: user for user in imported.users() if is_from(user, imported)}
    return [users[offset] for offset in sorted(users)]


def is_from(inst: Inst, imported: Inst) -> bool:
    return (inst.op == op.ExtInst or inst.op == op.ExtInstWithForwardRefsKHR) and instruction_set(inst) is imported


def is_unsigned_word(value: Inst) -> bool:
    return value.op == op.Constant and is_op(value.type, op.TypeInt) and value.result_type().literals == [32, 0]
