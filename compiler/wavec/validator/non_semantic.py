"""Imports of non-semantic sets, and the instructions of the sets for printing and for clspv's reflection."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import execution_model, function_named, instruction_number
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel
from wavec.spirv.grammar import InstructionSet
from wavec.spirv.words import decode_string
from wavec.validator.context import Context
from wavec.validator.debug_info import SHADER_SET, check_debug_info, instructions_from, is_from, is_unsigned_word

_REFLECTION_SET: Final = "NonSemantic.ClspvReflection."
_PRINTF_SET: Final = "NonSemantic.DebugPrintf"
_PRINTF: Final = 1
_FIRST_REVISIONS: Final = {SHADER_SET: 100, _REFLECTION_SET: 1}
_ABOUT_A_KERNEL: Final = ("Argument", "ImageArgument", "Property", "NormalizedSamplerMask")


def check_describing_sets(context: Context) -> None:
    for imported, instructions in context.module.imports.items():
        if instructions.non_semantic:
            _check_revision(context, imported)
        if instructions.is_debug_info:
            check_debug_info(context, imported, instructions)
        elif instructions.name == _REFLECTION_SET:
            _check_reflection(context, imported, instructions)
        elif decode_string(imported.literals) == _PRINTF_SET:
            _check_printf(context, imported)


def _check_printf(context: Context, imported: Inst) -> None:
    for inst in instructions_from(context.module, imported):
        if instruction_number(inst) == _PRINTF:
            if inst.result_type().op != op.TypeVoid or len(inst.args) < 2 or inst.args[1].op != op.String:
                context.error(inst, "debug.printf", "DebugPrintf has the result type void, and an OpString as format")


def _check_revision(context: Context, imported: Inst) -> None:
    name = decode_string(imported.literals)
    for prefix, first in _FIRST_REVISIONS.items():
        if name.startswith(prefix):
            revision = name[len(prefix) :]
            if not (revision.isascii() and revision.isdigit() and len(revision) < 10 and int(revision) >= first):
                context.error(imported, "import.revision", f"the name must end in a revision of {first} or more")


def _check_reflection(context: Context, imported: Inst, instructions: InstructionSet) -> None:
    kernels = {
        (function_named(entry), decode_string(entry.literals, 1))
        for entry in context.module.entry_points
        if execution_model(entry) == ExecutionModel.GLCompute
    }
    names = {number: entry.name for number, entry in instructions.by_value.items()}
    for inst in instructions_from(context.module, imported):
        if instruction_number(inst) not in names:
            continue
        name, operands = names[instruction_number(inst)], inst.args[1:]
        if inst.result_type().op != op.TypeVoid:
            context.error(inst, "reflection.result-type", "a reflection instruction has the result type void")
        elif name == "Kernel":
            _check_kernel(context, inst, kernels)
        elif (
            name != "ArgumentInfo"
            and name.startswith(_ABOUT_A_KERNEL)
            and not (
                operands and is_from(operands[0], imported) and names.get(instruction_number(operands[0])) == "Kernel"
            )
        ):
            context.error(inst, "reflection.kernel", "the first operand must be a Kernel of the same import")
        elif not all(is_unsigned_word(arg) or arg.op == op.String or is_from(arg, imported) for arg in operands):
            context.error(inst, "reflection.operand", "every number must be a 32-bit unsigned OpConstant")


def _check_kernel(context: Context, inst: Inst, kernels: set[tuple[Inst, str]]) -> None:
    args = inst.args
    if len(args) < 3 or args[2].op != op.String or (args[1], decode_string(args[2].literals)) not in kernels:
        context.error(inst, "reflection.kernel", "the function and the name must be those of a GLCompute entry point")
    elif not all(is_unsigned_word(arg) for arg in args[3:5]):
        context.error(inst, "reflection.operand", "the argument count and flags must be 32-bit unsigned constants")
    elif len(args) > 5 and args[5].op != op.String:
        context.error(inst, "reflection.operand", "the attributes must be an OpString")
