"""Works out the layout of every type and the value of every constant, with specialization constants frozen."""

from __future__ import annotations

from wavec.backend import program as wave
from wavec.backend.program import Program, Reg
from wavec.backend.select.builder import ZERO, CannotSelectError, constant
from wavec.backend.select.context import Selection, Shared
from wavec.backend.select.instructions import select_instruction
from wavec.backend.select.layouts import MAX_VALUE_WORDS
from wavec.ir.core import Inst
from wavec.ir.device_operands import HELD_AS_WORDS, words_held
from wavec.ir.operands import function_named, mode_kind, target_of
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration, ExecutionMode, Scope
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_TYPE
from wavec.targets.target import Target


def evaluate_globals(shared: Shared, target: Target, spec_values: dict[int, int]) -> None:
    """A constant that cannot be worked out here is left to `select_constant`."""
    selection = Selection(shared, Program("", 0, target), folds=True)
    for inst in shared.module.globals:
        if IS_TYPE[inst.op]:
            parameters = [selection.number(arg).bits() for arg in inst.args if arg.type is not None]
            shared.layouts.declare(inst, _length(selection, inst, parameters, target), parameters)
            shared.uses_odd_numbers = shared.uses_odd_numbers or _is_odd_number_type(inst)
        elif IS_CONSTANT[inst.op] and inst.type is not None and selection.layout(inst).words <= MAX_VALUE_WORDS:
            words = _evaluate(selection, inst, spec_values)
            is_known = all(reg.file == wave.CONSTANT or reg.file == wave.UNDEFINED for reg in words)
            if is_known and not (shared.unfolded and any(arg in shared.unfolded for arg in inst.args)):
                shared.constants[inst] = words
            elif not shared.is_measured:
                shared.unfolded[inst] = None


def _is_odd_number_type(declaration: Inst) -> bool:
    if declaration.op != op.TypeInt and declaration.op != op.TypeFloat:
        return False
    return declaration.literals[0] not in (8, 16, 32, 64) or (
        declaration.op == op.TypeFloat and len(declaration.literals) > 1
    )


def _length(selection: Selection, declaration: Inst, parameters: list[int], target: Target) -> int:
    is_measured = selection.shared.is_measured
    if declaration.op == op.TypeArray or declaration.op == op.TypeVectorIdEXT:
        return max(parameters[0], 1)
    if declaration.op == op.TypeCooperativeMatrixKHR or declaration.op == op.TypeCooperativeMatrixNV:
        scope, rows, columns = parameters[:3]  # Each lane holds its share.
        if is_measured:
            return max(rows * columns // target.wave_size, 1)
        x, y, z = workgroup_size(selection, None)
        return max(-(-rows * columns // (x * y * z if scope == Scope.Workgroup else target.wave_size)), 1)
    return (
        words_held(declaration, max([1, *parameters[:1]])) if declaration.op in HELD_AS_WORDS and not is_measured else 0
    )


def workgroup_size(selection: Selection, function: Inst | None) -> tuple[int, int, int]:
    """That of an entry point's function, or of any."""
    size = [1, 1, 1]
    for inst in selection.module.execution_modes:
        if function is None or function_named(inst) is function:
            if mode_kind(inst) == ExecutionMode.LocalSize:
                size = inst.literals[1:]
            elif mode_kind(inst) == ExecutionMode.LocalSizeId:
                size = [_bits_of(selection, arg)[0] for arg in inst.args[1:]]
    for inst in selection.module.annotations:
        if inst.op == op.Decorate and inst.literals == [Decoration.BuiltIn, BuiltIn.WorkgroupSize]:
            if target_of(inst) in selection.shared.constants:
                size = _bits_of(selection, target_of(inst))
    x, y, z = [max(extent, 1) for extent in [*size, 1, 1][:3]]
    return x, y, z


def _bits_of(selection: Selection, value: Inst) -> list[int]:
    return [number.bits() for number in selection.numbers(value)] if value in selection.shared.constants else [1]


def select_constant(selection: Selection, inst: Inst) -> None:
    selection.values[inst] = _compute(selection, inst)


def _evaluate(selection: Selection, inst: Inst, spec_values: dict[int, int]) -> list[Reg]:
    opcode = inst.op
    if opcode == op.ConstantNull:
        return [ZERO] * selection.layout(inst).words
    if opcode == op.Constant or opcode == op.SpecConstant:
        bits = inst.literals[0] | (inst.literals[1] << 32 if len(inst.literals) > 1 else 0)
    elif opcode in (op.ConstantTrue, op.ConstantFalse, op.SpecConstantTrue, op.SpecConstantFalse):
        bits = int(opcode == op.ConstantTrue or opcode == op.SpecConstantTrue)
    else:
        return _compute(selection, inst)
    spec_id, width = inst.decoration(Decoration.SpecId), selection.width(inst)
    if spec_id is not None:
        bits = spec_values.get(spec_id.literals[1], bits)
    return constant(int(bits != 0) if width == 1 else bits, width).regs


def _compute(selection: Selection, inst: Inst) -> list[Reg]:
    """Select the operation that the constant stands for; on constant operands the builder folds it."""
    operation = Inst(inst.literals[0] if inst.op == op.SpecConstantOp else inst.op, inst.index)
    operation.type, operation.args, operation.literals = inst.type, inst.args, inst.literals[1:]
    try:
        select_instruction(selection, operation)
    except CannotSelectError:
        return selection.undefined(inst)
    return selection.values.pop(operation, None) or selection.undefined(inst)
