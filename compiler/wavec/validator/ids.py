"""What an id operand may be: a value, a type or a label, and defined before its use unless it may come later."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.debug_info import debug_opcode, is_debug, is_non_semantic
from wavec.ir.operands import announced_type, instruction_number
from wavec.spirv import op
from wavec.spirv.enums import Capability, DebugInfo
from wavec.spirv.grammar import CORE, opcode_name
from wavec.spirv.opcode_traits import IS_TYPE, LEADING_IDS, opcode_set, opcode_table, opcodes_in, opcodes_named
from wavec.validator.context import Context

# What the operands of an opcode are.
_VALUES: Final = 0
_ANYTHING: Final = 1  # Names, decorations and modes, which come before what they describe.
_EARLIER: Final = 2  # Any earlier instruction; the opcode's own rule says more.
_DECLARATION: Final = 3
_LABELS: Final = 4
_VALUE_THEN_LABELS: Final = 5
_PHI: Final = 6
_EXTENDED: Final = 7
_FUNCTIONS_AND_VALUES: Final = 8
_TYPE_THEN_VALUES: Final = 9


def _operand_table() -> bytes:
    describing = opcodes_in("Annotation") + opcodes_named("OpExecutionMode", "OpConditionalE", "OpConditionalCap")
    calling = opcodes_named("OpGetKernel", "OpEnqueueKernel", "OpFunctionCall", "OpConstantFunctionPointer")
    calling += [op.CooperativeMatrixPerElementOpEXT, op.CooperativeMatrixReduceEXT, op.CooperativeMatrixLoadTensorNV]
    typed = opcodes_named("OpUntyped", "OpCooperativeMatrixLength", "OpAbort", "OpSizeOf", "OpConstantSizeOf")
    rows = [
        (_ANYTHING, [*describing, op.Name, op.MemberName, op.EntryPoint, op.GraphEntryPointARM]),
        (_EARLIER, [op.Function, op.Line, op.Source, *opcodes_named("OpAsm", "OpAlias", "OpTaskSequenceCreate")]),
        (_EARLIER, opcodes_named("OpEnqueueNodePayloads", "OpNodePayloadArrayLength", "OpIsNodePayloadValid")),
        (_DECLARATION, opcodes_named("OpType")),
        (_LABELS, [op.Branch, op.SelectionMerge, op.LoopMerge]),
        (_VALUE_THEN_LABELS, [op.BranchConditional, op.Switch]),
        (_PHI, [op.Phi]),
        (_EXTENDED, [op.ExtInst, op.ExtInstWithForwardRefsKHR]),
        (_FUNCTIONS_AND_VALUES, calling),
        (_TYPE_THEN_VALUES, typed),
        (_ANYTHING, [op.TypeForwardPointer]),
    ]
    return opcode_table(_VALUES, rows)


_OPERANDS: Final = _operand_table()
_IS_PLAIN_VALUE: Final = opcode_set(
    entry.value
    for entry in CORE.by_value.values()
    if entry.has_type and entry.value not in (op.Function, op.ExtInst, op.ExtInstWithForwardRefsKHR)
)
_IS_ALIAS_LIST: Final = opcode_set([op.AliasScopeListDeclINTEL])


def check_ids(context: Context) -> None:
    announced: set[Inst] = set()
    for inst in context.module.input:
        result_type = inst.type
        if result_type is not None and (
            not IS_TYPE[result_type.op] or result_type.offset > inst.offset or result_type.op == op.TypeFunction
        ):
            _report_result_type(context, inst, result_type)
        kind = _OPERANDS[inst.op]
        if kind == _VALUES:
            for arg in inst.args:
                if not _IS_PLAIN_VALUE[arg.op] or arg.offset >= inst.offset:
                    _check_unusual_operand(context, inst, arg)
        elif kind == _DECLARATION:
            for arg in inst.args:
                if arg.offset >= inst.offset and (arg is inst or arg not in announced):
                    _report_forward(context, inst, arg)
        elif kind != _ANYTHING:
            _check_mixed_operands(context, inst, kind)
        elif inst.op == op.TypeForwardPointer:
            announced.add(announced_type(inst))
            if announced_type(inst).op != op.TypePointer and announced_type(inst).op != op.TypeUntypedPointerKHR:
                context.error(inst, "type.forward-pointer", f"{_described(announced_type(inst))}, not a pointer type")


def _check_mixed_operands(context: Context, inst: Inst, kind: int) -> None:
    if kind == _EXTENDED:
        _check_extended(context, inst)
        return
    args = inst.args
    for slot in range(len(args)):
        arg = args[slot]
        if kind == _LABELS or (kind == _VALUE_THEN_LABELS and slot > 0) or (kind == _PHI and slot & 1):
            _check_label(context, inst, arg)
        elif kind == _FUNCTIONS_AND_VALUES and arg.op == op.Function and (slot == 0 or inst.op != op.FunctionCall):
            pass
        elif kind != _PHI and arg.offset >= inst.offset:
            _report_forward(context, inst, arg)
        elif kind != _EARLIER and not (kind == _TYPE_THEN_VALUES and slot == 0 and IS_TYPE[arg.op]):
            _check_value(context, inst, arg)


def _check_unusual_operand(context: Context, inst: Inst, arg: Inst) -> None:
    if arg.offset >= inst.offset:
        _report_forward(context, inst, arg)
    elif not (
        inst.op == op.SpecConstantOp and _OPERANDS[instruction_number(inst)] == _TYPE_THEN_VALUES and IS_TYPE[arg.op]
    ):
        _check_value(context, inst, arg)


def _check_value(context: Context, inst: Inst, arg: Inst) -> None:
    if _IS_PLAIN_VALUE[arg.op]:
        return
    if arg.type is None or arg.op == op.Function:
        follows_mask = bool(inst.literals) and arg not in inst.args[: LEADING_IDS[inst.op]]
        if not (_IS_ALIAS_LIST[arg.op] and follows_mask and context.has(Capability.MemoryAccessAliasingINTEL)):
            context.error(inst, "id.not-a-value", f"{_described(arg)}, but a value is needed")
    elif is_non_semantic(context.module, arg):
        context.error(inst, "id.non-semantic", f"%{arg.id} is non-semantic, so only others like it may use it")


def _check_label(context: Context, inst: Inst, arg: Inst) -> None:
    if arg.op != op.Label:
        context.error(inst, "id.not-a-label", f"{_described(arg)}, but a label is needed")
    elif inst.block is not None and arg.parent().function is not inst.parent().function:
        context.error(inst, "id.other-function", f"block %{arg.id} is in another function")


def _check_extended(context: Context, inst: Inst) -> None:
    module, args = context.module, inst.args
    imported = module.imports[args[0]]
    describes = imported.non_semantic or imported.is_debug_info
    looks_ahead = False
    for slot in range(1, len(args)):
        arg = args[slot]
        if arg.offset < inst.offset:
            if not describes:
                _check_value(context, inst, arg)
        elif inst.op == op.ExtInstWithForwardRefsKHR or _old_debug_info_looks_ahead(context, inst):
            looks_ahead = True
        else:
            _report_forward(context, inst, arg)
    if inst.op == op.ExtInstWithForwardRefsKHR and not (imported.non_semantic and looks_ahead):
        message = "this opcode is only for a non-semantic instruction that uses an id defined later"
        context.error(inst, "id.forward-refs-opcode", message)


def _old_debug_info_looks_ahead(context: Context, inst: Inst) -> bool:
    """The sets that predate OpExtInstWithForwardRefsKHR name members and functions before they are defined."""
    module = context.module
    if not is_debug(module, inst) or is_non_semantic(module, inst):
        return False
    return debug_opcode(module, inst) in (DebugInfo.DebugFunction, DebugInfo.DebugTypeComposite)


def _report_result_type(context: Context, inst: Inst, result_type: Inst) -> None:
    if not IS_TYPE[result_type.op]:
        context.error(inst, "id.not-a-type", f"{_described(result_type)}, but a result type is needed")
    elif result_type.op == op.TypeFunction:
        context.error(inst, "id.not-a-type", f"%{result_type.id} is a function type, which no value can have")
    else:
        _report_forward(context, inst, result_type)


def _report_forward(context: Context, inst: Inst, arg: Inst) -> None:
    context.error(inst, "id.forward", f"%{arg.id} is used before it is defined")


def _described(inst: Inst) -> str:
    return f"%{inst.id} is an {opcode_name(inst.op)}"
