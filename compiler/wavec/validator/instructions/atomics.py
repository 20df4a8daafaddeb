"""Atomics and barriers."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import execution_scope, pointer_of
from wavec.ir.types import UNKNOWN, is_pointer, pointee, storage_class
from wavec.spirv import op
from wavec.spirv.enums import Capability, StorageClass
from wavec.spirv.grammar import enumerant_name
from wavec.spirv.opcode_traits import opcodes_in
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.allowed_stages import Stages
from wavec.validator.instructions.scopes import (
    check_execution_scope,
    check_memory_scope,
    check_semantics,
    check_unequal_semantics,
)
from wavec.validator.instructions.shapes import (
    BOOL,
    INT,
    INT32,
    OperandShape,
    check_type,
    describe,
    lanes,
    mismatch,
    refuse,
    width,
)

_FLOAT: Final = OperandShape("float")
_NUMBER: Final = OperandShape("number")
_HALVES: Final = OperandShape("float16+")
_VULKAN_CLASSES: Final = frozenset(
    [
        StorageClass.Uniform,
        StorageClass.StorageBuffer,
        StorageClass.Workgroup,
        StorageClass.Image,
        StorageClass.PhysicalStorageBuffer,
        StorageClass.TaskPayloadWorkgroupEXT,
    ]
)
_OTHER_CLASSES: Final = frozenset([StorageClass.CrossWorkgroup, StorageClass.Generic, StorageClass.AtomicCounter])
_FLOAT_ADD: Final = {
    16: Capability.AtomicFloat16AddEXT,
    32: Capability.AtomicFloat32AddEXT,
    64: Capability.AtomicFloat64AddEXT,
}
_FLOAT_MIN_MAX: Final = {
    16: Capability.AtomicFloat16MinMaxEXT,
    32: Capability.AtomicFloat32MinMaxEXT,
    64: Capability.AtomicFloat64MinMaxEXT,
}
_EARLY_BARRIER: Final = Stages(
    "TessellationControl GLCompute Kernel TaskNV MeshNV", "barrier.stage", "before SPIR-V 1.3, a control barrier"
)


def _atomic(context: Context, inst: Inst) -> None:
    args, opcode = inst.args, inst.op
    if not is_pointer(args[0].type):
        mismatch(context, inst, args[0], "atomic.pointer", "operand", "a pointer")
        return
    if opcode == op.AtomicFlagTestAndSet or opcode == op.AtomicFlagClear:
        _check_flag(context, inst)
    else:
        _check_data(context, inst)
    storage = storage_class(args[0].type)
    if storage not in _VULKAN_CLASSES:
        private = storage == StorageClass.Function and not context.has(Capability.Shader)
        if context.vulkan or not (private or storage in _OTHER_CLASSES):
            message = f"atomics cannot work on the {enumerant_name('StorageClass', storage)} storage class"
            refuse(context, inst, "atomic.storage-class", message, "None-04686")
    check_memory_scope(context, inst, args[1])
    equal = check_semantics(context, inst, args[2], args[1])
    if _compares(inst):
        unequal = check_semantics(context, inst, args[3], args[1])
        if unequal != UNKNOWN:
            check_unequal_semantics(context, inst, equal, unequal)


def _compares(inst: Inst) -> bool:
    return inst.op == op.AtomicCompareExchange or inst.op == op.AtomicCompareExchangeWeak


def _check_flag(context: Context, inst: Inst) -> None:
    flag = pointee(pointer_of(inst).type)
    if flag is None or not INT32.fits_type(flag):
        refuse(context, inst, "atomic.pointer", "the pointer must point to a 32-bit integer")
    elif inst.type is not None:
        BOOL.check(context, inst, inst, "atomic.type", "the result")


def _check_data(context: Context, inst: Inst) -> None:
    opcode = inst.op
    value = inst.args[3] if opcode == op.AtomicStore else inst
    data = value.result_type()
    floating = opcode == op.AtomicFAddEXT or opcode == op.AtomicFMinEXT or opcode == op.AtomicFMaxEXT
    moves = opcode == op.AtomicLoad or opcode == op.AtomicStore or opcode == op.AtomicExchange
    needed = UNKNOWN
    if (floating or opcode == op.AtomicExchange) and _HALVES.fits_type(data) and lanes(data) in (2, 4):
        needed = Capability.AtomicFloat16VectorNV
    elif not (_FLOAT if floating else _NUMBER if moves else INT).check(context, inst, value, "atomic.type", "the data"):
        return
    elif floating:
        needed = (_FLOAT_ADD if opcode == op.AtomicFAddEXT else _FLOAT_MIN_MAX).get(width(data), UNKNOWN)
    elif data.op == op.TypeInt and width(data) == 64:
        needed = Capability.Int64Atomics
    target = pointee(pointer_of(inst).type)
    if target is not None and target is not data:
        refuse(context, inst, "atomic.pointer", f"the pointer is to {describe(target)}, not to {describe(data)}")
    elif needed != UNKNOWN and not context.has(needed):
        message = f"this operation on {describe(data)} needs the capability {enumerant_name('Capability', needed)}"
        refuse(context, inst, "atomic.capability", message)
    for slot in range(4 if _compares(inst) else 3, len(inst.args)):
        check_type(context, inst, inst.args[slot], data, "atomic.operand", "operand")


def _control_barrier(context: Context, inst: Inst) -> None:
    if context.module.version < 0x10300:
        _EARLY_BARRIER.check(context, inst)
    check_execution_scope(context, inst, execution_scope(inst))
    _memory_barrier(context, inst)


def _memory_barrier(context: Context, inst: Inst) -> None:
    scope, semantics = inst.args[-2:]
    check_memory_scope(context, inst, scope)
    check_semantics(context, inst, semantics, scope)


RULES: Final[dict[int, Rule]] = {
    **dict.fromkeys(opcodes_in("Atomic"), _atomic),
    op.ControlBarrier: _control_barrier,
    op.MemoryBarrier: _memory_barrier,
    op.MemoryNamedBarrier: _memory_barrier,
}
