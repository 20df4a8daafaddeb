"""Turning specialization constants into plain ones."""

from collections.abc import Mapping
from typing import Final

from wavec.ir.arithmetic import NO_RESULT, OPERATIONS, evaluate
from wavec.ir.constants import IS_KNOWN, arithmetic_width, lane_bits, scalar_bits
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.spirv import op
from wavec.spirv.enums import Decoration

AT_DEFAULT: Final = {
    op.SpecConstant: op.Constant,
    op.SpecConstantTrue: op.ConstantTrue,
    op.SpecConstantFalse: op.ConstantFalse,
}
_DERIVED: Final = (op.SpecConstantComposite, op.SpecConstantOp)


def fix_all(module: Module, bits: Mapping[int, int]) -> bool:
    """Fix each constant at its `bits`, or else at its default. Gives whether there was any."""
    numbers = spec_ids(module)
    open_constants = [inst for inst in module.globals if inst.op in AT_DEFAULT or inst.op in _DERIVED]
    for inst in open_constants:
        if numbers.get(inst, -1) in bits:
            become_constant(inst, bits[numbers[inst]])
        elif inst.op in AT_DEFAULT:
            inst.rewrite(AT_DEFAULT[inst.op], [], inst.literals)
        else:
            fold_derived(inst)
    return bool(open_constants)


def spec_ids(module: Module) -> dict[Inst, int]:
    return {inst: mark.literals[1] for inst in module.globals if (mark := inst.decoration(Decoration.SpecId))}


def become_constant(inst: Inst, bits: int) -> None:
    scalar_type = inst.result_type()
    width = arithmetic_width(scalar_type)
    if width == 1:
        inst.rewrite(op.ConstantTrue if bits else op.ConstantFalse, [])
        return
    if width < 32 and scalar_type.op == op.TypeInt and scalar_type.literals[1] and bits >> width - 1:
        bits |= 0xFFFFFFFF >> width << width
    inst.rewrite(op.Constant, [], [bits & 0xFFFFFFFF, bits >> 32] if width > 32 else [bits])


def fold_derived(inst: Inst) -> None:
    """What depends only on fixed constants is one too. Anything that is not folded here stays for the driver."""
    if inst.op not in _DERIVED or not all(IS_KNOWN[arg.op] for arg in inst.args):
        return
    if inst.op == op.SpecConstantComposite:
        inst.rewrite(op.ConstantComposite, list(inst.args))
    elif inst.result_type().op != op.TypeVector and arithmetic_width(inst.result_type()):
        if (bits := _value_of(inst)) != NO_RESULT:
            become_constant(inst, bits)


def _value_of(inst: Inst) -> int:
    operation, *indexes = inst.literals
    lanes = [lane_bits(arg) if arithmetic_width(arg.result_type()) else None for arg in inst.args]
    if not lanes or not all(lanes):
        return NO_RESULT
    if operation == op.CompositeExtract:
        return lanes[0][indexes[0]] if lanes[0] and indexes and indexes[0] < len(lanes[0]) else NO_RESULT
    operands = [scalar_bits(arg) for arg in inst.args]
    if operation == op.Select:
        return operands[1] if operands[0] else operands[2]
    if operation not in OPERATIONS:
        return NO_RESULT
    return evaluate(
        operation, operands, arithmetic_width(inst.args[0].result_type()), arithmetic_width(inst.result_type())
    )
