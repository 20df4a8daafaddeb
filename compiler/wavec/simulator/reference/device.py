"""Hands an instruction to the device."""

from __future__ import annotations

from wavec.ir.core import Inst
from wavec.ir.device_operands import device_literals, device_operands
from wavec.ir.types import is_pointer
from wavec.simulator.device.operands import Call, Operand
from wavec.simulator.device.operations import OPERATIONS
from wavec.simulator.number_types import ADDRESS, CannotRunError
from wavec.simulator.reference.context import IN_ROWS, Pointer, Translation
from wavec.simulator.reference.memory import is_ordered, load, store
from wavec.simulator.reference.shapes import Shape
from wavec.spirv.enums import StorageClass
from wavec.spirv.grammar import opcode_name

_OWN = IN_ROWS | {StorageClass.IncomingRayPayloadKHR, StorageClass.IncomingCallableDataKHR}


def translate_for_device(translation: Translation, inst: Inst) -> None:
    if inst.op not in OPERATIONS:
        raise CannotRunError(f"it uses {opcode_name(inst.op)}")
    args = device_operands(translation.module, inst)
    translation.values[inst] = run_on_device(translation, inst, inst.op, args, device_literals(inst))


def _operand(shape: Shape, rows: list[int]) -> Operand:
    return Operand(rows, [number_type for _, number_type in shape.scalars()], shape.parameters)


def run_on_matrix(
    translation: Translation, opcode: int, shape: Shape, rows: list[int], result: Shape, literals: list[int]
) -> list[int]:
    """For a matrix that is no value of the module."""
    return OPERATIONS[opcode](Call(translation.code, opcode, _operand(result, []), [_operand(shape, rows)], literals))


def run_on_device(
    translation: Translation, inst: Inst, opcode: int, args: list[Inst], literals: list[int]
) -> list[int]:
    operands: list[Operand] = []
    lent: list[tuple[Pointer, Shape, Operand, list[int]]] = []
    for arg in args:
        pointer = translation.pointer(arg) if is_pointer(arg.type) else None
        if pointer is None:
            operand = _operand(translation.shape(arg), translation.rows(arg))
        elif pointer.shape is not None and pointer.storage in _OWN:
            operand = _operand(pointer.shape, load(translation, pointer, pointer.shape, False))
            lent.append((pointer, pointer.shape, operand, operand.rows))
        else:
            operand = Operand([translation.address(pointer)], [ADDRESS], [])
            operand.pointee_bytes = 1 if pointer.shape is None else pointer.shape.size
            operand.is_ordered = is_ordered(pointer, inst.literals[0] if inst.literals else 0)
        operands.append(operand)
    result = Operand([], [], []) if inst.type is None else _operand(translation.shape(inst), [])
    rows = OPERATIONS[opcode](Call(translation.code, opcode, result, operands, literals))
    for target, shape, operand, before in lent:
        if operand.rows is not before:
            store(translation, target, shape, operand.rows, False)
    return rows
