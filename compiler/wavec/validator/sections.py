"""The order of a module's sections, and of the instructions that have a fixed place in a block."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.debug_info import NOT_DEBUG, debug_opcode, is_non_semantic
from wavec.ir.operands import storage_of
from wavec.spirv import op
from wavec.spirv.enums import Capability, DebugInfo, StorageClass
from wavec.spirv.grammar import opcode_name
from wavec.spirv.opcode_traits import opcode_table, opcodes_in, opcodes_named
from wavec.validator.context import Context

_SECTIONS: Final = [
    ("capabilities", [op.Capability, op.ConditionalCapabilityINTEL]),
    ("extensions", [op.Extension, op.ConditionalExtensionINTEL]),
    ("imports", [op.ExtInstImport]),
    ("memory model", [op.MemoryModel]),
    ("sampler addressing mode", [op.SamplerImageAddressingModeNV]),
    ("entry points", [op.EntryPoint, op.ConditionalEntryPointINTEL]),
    ("execution modes", [op.ExecutionMode, op.ExecutionModeId]),
    ("strings and sources", [op.String, op.Source, op.SourceContinued, op.SourceExtension]),
    ("names", [op.Name, op.MemberName]),
    ("processing notes", [op.ModuleProcessed]),
    ("decorations", opcodes_in("Annotation") + opcodes_named("OpAlias")),
    (
        "types, constants and global variables",
        opcodes_named("OpType", "OpConstant", "OpSpecConstant", "OpGraphConstant", "OpAsmTarget", "OpAsmINTEL"),
    ),
    ("functions", [op.Function, op.FunctionParameter, op.FunctionEnd]),
    ("graphs", opcodes_named("OpGraphEntryPoint", "OpGraphARM", "OpGraphInput", "OpGraphSetOutput", "OpGraphEnd")),
]
_GLOBALS: Final = 11
_FUNCTIONS: Final = 12
_GRAPHS: Final = 13
_IN_BLOCK: Final = 14
_PLACED_IN_BLOCK: Final = 15  # In a block, at a place of its own.
_VARIES: Final = 16


_SECTION_OF: Final = opcode_table(
    _IN_BLOCK,
    [
        *[(section, opcodes) for section, (_, opcodes) in enumerate(_SECTIONS)],
        (_PLACED_IN_BLOCK, [op.Label, op.Phi, op.SelectionMerge, op.LoopMerge]),
        (_VARIES, [op.Line, op.NoLine, op.Undef, op.PoisonKHR, op.Variable, op.UntypedVariableKHR]),
        (_VARIES, [op.ExtInst, op.ExtInstWithForwardRefsKHR]),
    ],
)
_LOCAL_DEBUG_INFO: Final = frozenset(
    [
        DebugInfo.DebugScope,
        DebugInfo.DebugNoScope,
        DebugInfo.DebugDeclare,
        DebugInfo.DebugValue,
        DebugInfo.DebugLine,
        DebugInfo.DebugNoLine,
        DebugInfo.DebugFunctionDefinition,
    ]
)
_MAX_GLOBAL_VARIABLES: Final = 65_535
_MAX_LOCAL_VARIABLES: Final = 524_287


def check_layout(context: Context) -> None:
    instructions = context.module.input
    section = 0
    in_function = False
    opening = op.Nop  # The opcode that may still come at the start of the current block.
    global_variables = local_variables = 0
    for position in range(len(instructions)):
        inst = instructions[position]
        opcode = inst.op
        home = _SECTION_OF[opcode]
        if home == _IN_BLOCK and in_function:
            opening = op.Nop
        elif home < _IN_BLOCK:
            if opcode == op.Function or opcode == op.FunctionEnd:
                in_function = opcode == op.Function
                local_variables = 0
            elif opcode == op.FunctionParameter and instructions[position - 1].block is not None:
                _misplaced(context, inst, "layout.order", "must come before the first block of its function")
            elif opcode == op.SourceContinued and instructions[position - 1].op not in (op.Source, opcode):
                _misplaced(context, inst, "layout.order", "must follow the OpSource that it continues")
            if home < section:
                message = f"belongs with the {_SECTIONS[home][0]}, which come before the {_SECTIONS[section][0]}"
                _misplaced(context, inst, "layout.order", message)
            if section < _FUNCTIONS or home > section:  # Going back too, so that one stray instruction is one fault.
                section = home
        elif not in_function:
            if home == _VARIES and section < _GLOBALS:
                section = _GLOBALS
            _check_outside_function(context, inst, section)
            if opcode == op.Variable:
                global_variables += 1
                if global_variables == _MAX_GLOBAL_VARIABLES + 1:
                    context.error(
                        inst, "limit.variables", f"a module may have {_MAX_GLOBAL_VARIABLES} global variables"
                    )
        elif opcode == op.Label:
            block = inst.parent()
            opening = op.Variable if block is block.function.blocks[0] else op.Phi
        elif opcode == op.Phi:
            if opening != op.Phi:
                _misplaced(context, inst, "layout.phi", "must be at the start of a block other than the first")
        elif opcode == op.Variable or opcode == op.UntypedVariableKHR:
            if storage_of(inst) != StorageClass.Function:
                _misplaced(context, inst, "layout.variable", "in a function must have the Function storage class")
            elif opening != op.Variable:
                _misplaced(context, inst, "layout.variable", "must be at the start of its function's first block")
            local_variables += 1
            if local_variables == _MAX_LOCAL_VARIABLES + 1:
                context.error(inst, "limit.variables", f"a function may have {_MAX_LOCAL_VARIABLES} variables")
        elif opcode == op.SelectionMerge or opcode == op.LoopMerge:
            opening = op.Nop
            _check_merge_place(context, inst, instructions[position + 1].op)
        elif opcode != op.Line and opcode != op.NoLine:
            number = debug_opcode(context.module, inst)
            if number == NOT_DEBUG or is_non_semantic(context.module, inst):
                opening = op.Nop
            if number != NOT_DEBUG and number not in _LOCAL_DEBUG_INFO:
                _misplaced(context, inst, "layout.debug-info", "describes the module and may not be in a function")
    _check_required(context)


def _check_outside_function(context: Context, inst: Inst, section: int) -> None:
    opcode = inst.op
    if opcode == op.ExtInst or opcode == op.ExtInstWithForwardRefsKHR:
        number = debug_opcode(context.module, inst)
        if number == NOT_DEBUG:
            if section != _GRAPHS and not is_non_semantic(context.module, inst):
                _misplaced(context, inst, "layout.outside-function", "must be in a block unless it is non-semantic")
        elif number in _LOCAL_DEBUG_INFO:
            _misplaced(context, inst, "layout.debug-info", "describes code and must be in a function")
        elif section != _GLOBALS:
            _misplaced(context, inst, "layout.debug-info", "describes the module and must come before the functions")
    elif _SECTION_OF[opcode] != _VARIES:
        if section != _GRAPHS or opcode != op.CompositeExtract:
            _misplaced(context, inst, "layout.outside-function", "must be in a block of a function")
    elif section != _GLOBALS and opcode != op.Line and opcode != op.NoLine:
        _misplaced(context, inst, "layout.order", "must be in a function or come before the first one")
    elif (opcode == op.Variable or opcode == op.UntypedVariableKHR) and storage_of(inst) == StorageClass.Function:
        _misplaced(context, inst, "layout.variable", "with the Function storage class must be in a function")


def _check_merge_place(context: Context, merge: Inst, following: int) -> None:
    other = op.Branch if merge.op == op.LoopMerge else op.Switch
    if following != op.BranchConditional and following != other:
        _misplaced(context, merge, "layout.merge", f"must come just before OpBranchConditional or {opcode_name(other)}")


def _check_required(context: Context) -> None:
    module = context.module
    memory_models = 0
    addressing_modes = 0
    for inst in module.preamble:
        if inst.op == op.MemoryModel:
            memory_models += 1
            if memory_models > 1:
                _misplaced(context, inst, "layout.memory-model", "may appear only once")
        elif inst.op == op.SamplerImageAddressingModeNV:
            addressing_modes += 1
            if addressing_modes > 1 or inst.literals[0] not in (32, 64):
                _misplaced(context, inst, "layout.sampler-addressing", "must appear once, with a width of 32 or 64")
    if not memory_models:
        context.error(None, "layout.memory-model", "the module has no OpMemoryModel")
    if not addressing_modes and context.has(Capability.BindlessTextureNV):
        context.error(None, "layout.sampler-addressing", "BindlessTextureNV needs an OpSamplerImageAddressingModeNV")
    defined = False
    for function in module.functions:
        if function.blocks:
            defined = True
        elif defined:
            _misplaced(context, function.definition, "layout.order", "has no body, so must precede those that have one")


def _misplaced(context: Context, inst: Inst, code: str, problem: str) -> None:
    context.error(inst, code, f"{opcode_name(inst.op)} {problem}")
