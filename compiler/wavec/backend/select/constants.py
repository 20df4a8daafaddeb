"""Works out the layout of every type and the value of every constant, with specialization constants frozen."""

from __future__ import annotations

from wavec.backend import program as wave
from wavec.backend.program import Program, Reg
from wavec.backend.select.builder import ZERO, CannotSelectError, constant
from wavec.backend.select.context import Selection, Shared
from wavec.backend.select.instructions import select_instruction
from wavec.backend.select.layouts import MAX_VALUE_WORDS
from wavec.ir.core import Inst
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_TYPE
from wavec.targets.target import Target


def evaluate_globals(shared: Shared, target: Target, spec_values: dict[int, int]) -> None:
    """A constant that cannot be worked out gets no value, and so is undefined."""
    selection = Selection(shared, Program("", 0, target), folds=True)
    for inst in shared.module.globals:
        if IS_TYPE[inst.op]:
            shared.layouts.declare(inst, _length(selection, inst, target))
            shared.uses_odd_numbers = shared.uses_odd_numbers or _is_odd_number_type(inst)
        elif IS_CONSTANT[inst.op] and inst.type is not None and selection.layout(inst).words <= MAX_VALUE_WORDS:
            words = _evaluate(selection, inst, spec_values)
            if all(reg.file == wave.CONSTANT or reg.file == wave.UNDEFINED for reg in words):
                shared.constants[inst] = words


def _is_odd_number_type(declaration: Inst) -> bool:
    if declaration.op != op.TypeInt and declaration.op != op.TypeFloat:
        return False
    return declaration.literals[0] not in (8, 16, 32, 64) or (
        declaration.op == op.TypeFloat and len(declaration.literals) > 1
    )


def _length(selection: Selection, declaration: Inst, target: Target) -> int:
    if declaration.op == op.TypeArray or declaration.op == op.TypeVectorIdEXT:
        return max(selection.number(declaration.args[1]).bits(), 1)
    if declaration.op == op.TypeCooperativeMatrixKHR or declaration.op == op.TypeCooperativeMatrixNV:
        rows, columns = [selection.number(arg).bits() for arg in declaration.args[2:4]]
        return max(rows * columns // target.wave_size, 1)  # Each lane holds its share.
    return 0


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
