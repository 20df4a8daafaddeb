"""Loads, stores and copies, with their memory-access operands."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import copy_source, is_signed, memory_mask, pointee_type, pointer_of, storage_of, stored_value
from wavec.ir.pointers import without_array
from wavec.ir.types import UNKNOWN, integer_value, is_pointer, pointee
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, Capability, Decoration, MemoryAccess, StorageClass
from wavec.spirv.grammar import enumerant_name
from wavec.validator.context import Context
from wavec.validator.instructions.allowed_stages import Stages
from wavec.validator.instructions.memory_survey import HANDLE, RUNTIME_ARRAY, SIZES, MemorySurvey
from wavec.validator.instructions.scopes import check_memory_scope
from wavec.validator.instructions.shapes import INT, check_type, describe, mismatch, refuse, width
from wavec.validator.instructions.variables import NARROW_ACCESS

_MESH_OUTPUT: Final = Stages("not MeshEXT", "memory.stage", "reading an output", "MeshEXT-07107")
_HIT_ATTRIBUTE: Final = Stages(
    "not AnyHitKHR ClosestHitKHR", "memory.stage", "writing a hit attribute", "HitAttributeKHR-04703"
)
_READ_ONLY: Final = frozenset(
    [StorageClass.UniformConstant, StorageClass.Input, StorageClass.PushConstant, StorageClass.ShaderRecordBufferKHR]
)
_SHARED: Final = frozenset(
    [
        StorageClass.Uniform,
        StorageClass.Workgroup,
        StorageClass.CrossWorkgroup,
        StorageClass.Generic,
        StorageClass.Image,
        StorageClass.StorageBuffer,
        StorageClass.PhysicalStorageBuffer,
    ]
)
_AVAILABILITY: Final = MemoryAccess.MakePointerAvailable | MemoryAccess.MakePointerVisible
_WITH_ID: Final = (MemoryAccess.AliasScopeINTELMask, MemoryAccess.NoAliasINTELMask)


def _accessed_class(survey: MemorySurvey, inst: Inst, pointer: Inst, value: Inst) -> int:
    """The storage class in which `value` is loaded or stored, or `UNKNOWN` after a fault."""
    context, pointer_type, data = survey.context, pointer.result_type(), value.result_type()
    if pointer_type.op == op.TypePointer:
        if data is not pointee_type(pointer_type):
            role = "the result" if value is inst else "the object"
            check_type(context, inst, value, pointee_type(pointer_type), "memory.type", role)
            return UNKNOWN
    elif pointer_type.op != op.TypeUntypedPointerKHR:
        mismatch(context, inst, pointer, "memory.pointer", "operand", "a pointer")
        return UNKNOWN
    if pointer.op == op.Undef and survey.addressing == AddressingModel.Logical:
        refuse(context, inst, "memory.pointer", f"%{pointer.id} is undefined, but a logical pointer needs a variable")
    return storage_of(pointer_type)


def check_load(survey: MemorySurvey, inst: Inst) -> None:
    storage = _accessed_class(survey, inst, pointer_of(inst), inst)
    if storage == UNKNOWN:
        return
    context = survey.context
    if survey.contents(inst.result_type()) & RUNTIME_ARRAY:
        refuse(context, inst, "memory.runtime-array", "a runtime array has no size, so it cannot be loaded")
    if storage == StorageClass.Output and context.vulkan:
        _MESH_OUTPUT.check(context, inst)
    if inst.literals or storage == StorageClass.PhysicalStorageBuffer:
        check_access(survey, inst, [pointer_of(inst)], MemoryAccess.MakePointerAvailable, 0, 1)


def check_store(survey: MemorySurvey, inst: Inst) -> None:
    pointer, value = pointer_of(inst), stored_value(inst)
    storage = _accessed_class(survey, inst, pointer, value)
    if storage == UNKNOWN:
        return
    context, data = survey.context, value.result_type()
    if data.op == op.TypeVoid:
        refuse(context, inst, "memory.type", "a value of type void cannot be stored")
    elif survey.contents(data) & HANDLE and context.vulkan and not context.has(Capability.BindlessTextureNV):
        message = "Vulkan cannot store images, samplers or acceleration structures"
        refuse(context, inst, "memory.handle", message, "OpTypeImage-06924")
    elif storage != StorageClass.Function:
        _check_writable(survey, inst, pointer, storage)
    if inst.literals or storage == StorageClass.PhysicalStorageBuffer:
        check_access(survey, inst, [pointer], MemoryAccess.MakePointerVisible, 0, 2)


def _check_writable(survey: MemorySurvey, inst: Inst, pointer: Inst, storage: int) -> None:
    context = survey.context
    if storage in _READ_ONLY:
        refuse(context, inst, "memory.read-only", f"{enumerant_name('StorageClass', storage)} memory is read-only")
    elif storage == StorageClass.HitAttributeKHR:
        _HIT_ATTRIBUTE.check(context, inst)
    elif storage == StorageClass.Uniform and context.vulkan:
        root = survey.root(pointer)
        block = pointee(root.type)
        if root.op == op.Variable and block is not None and without_array(block).has_decoration(Decoration.Block):
            refuse(context, inst, "memory.read-only", "a uniform block is read-only", "Uniform-06925")


def check_copy(survey: MemorySurvey, inst: Inst) -> None:
    context, target, source = survey.context, pointer_of(inst), copy_source(inst)
    for pointer in (target, source):
        if not is_pointer(pointer.type):
            mismatch(context, inst, pointer, "memory.pointer", "operand", "a pointer")
            return
    written, read = pointee(target.type), pointee(source.type)
    data = read if written is None else written
    if inst.op == op.CopyMemorySized:
        _check_size(survey, inst, inst.args[2])
    elif data is None or data.op == op.TypeVoid:
        refuse(context, inst, "memory.type", "neither pointer tells the size of what is copied")
    elif read is not None and read is not data:
        refuse(context, inst, "memory.type", f"the target is {describe(data)}, but the source is {describe(read)}")
    slot = 3 if inst.op == op.CopyMemorySized else 2
    mask = memory_mask(inst) if inst.literals else 0
    second = 2 if mask & MemoryAccess.Aligned else 1
    if len(inst.literals) <= second:
        check_access(survey, inst, [target, source], 0, 0, slot)
    elif context.module.version < 0x10400:
        refuse(context, inst, "memory.access", "a second memory-access operand needs SPIR-V 1.4")
    else:
        slot = check_access(survey, inst, [target], MemoryAccess.MakePointerVisible, 0, slot)
        check_access(survey, inst, [source], MemoryAccess.MakePointerAvailable, second, slot)


def _check_size(survey: MemorySurvey, inst: Inst, size: Inst) -> None:
    if INT.check(survey.context, inst, size, "memory.size", "the size"):
        value, size_type = integer_value(size), size.result_type()
        if value == 0 or (value != UNKNOWN and is_signed(size_type) and value >> width(size_type) - 1):
            refuse(survey.context, inst, "memory.size", "a constant size must be greater than zero")
        elif value != UNKNOWN and value % 4 and width(size_type) == 32 and survey.context.has(Capability.Shader):
            unit = max(_smallest_access(survey.context, storage_of(each.result_type())) for each in inst.args[:2])
            if value % unit:
                message = f"without a capability for narrower accesses, the size must be a multiple of {unit}"
                refuse(survey.context, inst, "memory.size", message, "Size-11165")


def _smallest_access(context: Context, storage: int) -> int:
    """In bytes."""
    for size, computed in ((1, Capability.Int8), (2, Capability.Int16)):
        if context.has(computed) or context.has(NARROW_ACCESS.get((storage, 8 * size), computed)):
            return size
    return 4


def check_access(
    survey: MemorySurvey, inst: Inst, pointers: list[Inst], forbidden: int, position: int, slot: int
) -> int:
    """Check the mask at `literals[position]`, whose ids start at `args[slot]`. Returns the slot after them."""
    context = survey.context
    mask = inst.literals[position] if inst.literals else 0
    alignment = inst.literals[position + 1] if mask & MemoryAccess.Aligned else UNKNOWN
    if mask & forbidden:
        name = enumerant_name("MemoryAccess", forbidden)
        refuse(context, inst, "memory.access", f"{name} does not apply to an access in this direction")
    elif mask & _AVAILABILITY and not mask & MemoryAccess.NonPrivatePointer:
        refuse(context, inst, "memory.access", "a pointer that is made available or visible needs NonPrivatePointer")
    elif alignment != UNKNOWN and (not alignment or alignment & (alignment - 1)):
        refuse(context, inst, "memory.alignment", f"the alignment is {alignment}, but must be a power of two")
    else:
        for pointer in pointers:
            _check_accessed(survey, inst, pointer.result_type(), mask, alignment)
    for bit in (MemoryAccess.MakePointerAvailable, MemoryAccess.MakePointerVisible):
        if mask & bit:
            check_memory_scope(context, inst, inst.args[slot])
            slot += 1
    return slot + len([bit for bit in _WITH_ID if mask & bit])


def _check_accessed(survey: MemorySurvey, inst: Inst, pointer_type: Inst, mask: int, alignment: int) -> None:
    context, storage, data = survey.context, storage_of(pointer_type), pointee(pointer_type) or inst.type
    if mask & MemoryAccess.NonPrivatePointer and storage not in _SHARED:
        message = f"NonPrivatePointer does not apply to the {enumerant_name('StorageClass', storage)} storage class"
        refuse(context, inst, "memory.access", message)
    if storage == StorageClass.PhysicalStorageBuffer:
        if alignment == UNKNOWN:
            message = "an access through a PhysicalStorageBuffer pointer must be Aligned"
            refuse(context, inst, "memory.alignment", message, "PhysicalStorageBuffer64-04708")
        elif data is not None and survey.contents(data) & SIZES >= 2 * alignment:
            message = f"the alignment is {alignment}, which is less than the size of the largest scalar accessed"
            refuse(context, inst, "memory.alignment", message, "PhysicalStorageBuffer64-06314")
