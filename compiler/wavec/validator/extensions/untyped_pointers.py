"""Untyped pointers. Their variables and access chains name the type of the data, and then follow the typed rules."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import base_of, element_type, storage_of
from wavec.ir.pointers import data_type
from wavec.ir.types import UNKNOWN, is_array, is_op, is_pointer
from wavec.spirv import op
from wavec.spirv.enums import Capability, StorageClass
from wavec.spirv.grammar import enumerant_name
from wavec.spirv.opcode_traits import IS_TYPE
from wavec.validator.context import Context, Rule
from wavec.validator.extensions.descriptor_heaps import heap_of
from wavec.validator.extensions.operands import of_type
from wavec.validator.instructions.addresses import check_array_length, check_indexes
from wavec.validator.instructions.memory_survey import MemorySurvey, is_block
from wavec.validator.instructions.shapes import mismatch, refuse
from wavec.validator.instructions.signatures import Signature
from wavec.validator.instructions.variables import check_variable_of

_UNTYPED: Final = of_type("an untyped pointer", op.TypeUntypedPointerKHR)
# The storage classes that Vulkan lays out explicitly, each with the capability that it takes for that.
_LAID_OUT: Final = {
    StorageClass.StorageBuffer: Capability.UntypedPointersKHR,
    StorageClass.PhysicalStorageBuffer: Capability.UntypedPointersKHR,
    StorageClass.Uniform: Capability.UntypedPointersKHR,
    StorageClass.PushConstant: Capability.UntypedPointersKHR,
    StorageClass.Workgroup: Capability.WorkgroupMemoryExplicitLayoutKHR,
    StorageClass.UniformConstant: Capability.DescriptorHeapEXT,
    StorageClass.Image: Capability.DescriptorHeapEXT,
}
_ALLOCATED: Final = (StorageClass.Function, StorageClass.Private, StorageClass.Workgroup)


def _type(context: Context, inst: Inst) -> None:
    needed, name = _LAID_OUT.get(storage_of(inst)), enumerant_name("StorageClass", storage_of(inst))
    if not context.vulkan:
        return
    if needed is None:
        message = f"Vulkan has no untyped pointers to {name} storage, which has no explicit layout"
        refuse(context, inst, "type.storage-class", message, "OpTypeUntypedPointerKHR-11417")
    elif not context.has(needed):
        message = f"an untyped pointer to {name} storage needs the capability {enumerant_name('Capability', needed)}"
        refuse(context, inst, "feature.capability", message)


def check_pointer_source(survey: MemorySurvey, inst: Inst) -> None:
    """An untyped variable or access chain."""
    context = survey.context
    topic = "variable.type" if inst.op == op.UntypedVariableKHR else "chain.result"
    if not _UNTYPED.check(context, inst, inst, topic, "the result"):
        return
    if inst.args and not IS_TYPE[inst.args[0].op]:
        refuse(context, inst, "id.not-a-type", f"%{inst.args[0].id} must be the type of the data")
    elif inst.op == op.UntypedVariableKHR:
        _check_variable(survey, inst)
    else:
        _check_chain(survey, inst)


def _check_variable(survey: MemorySurvey, inst: Inst) -> None:
    context, storage, data = survey.context, storage_of(inst), data_type(inst)
    if data is None and (storage in _ALLOCATED or (context.vulkan and storage != StorageClass.UniformConstant)):
        message = f"a variable in {enumerant_name('StorageClass', storage)} storage needs a data type"
        refuse(context, inst, "variable.type", message, "OpUntypedVariableKHR-11167")
    elif data is None and context.vulkan and heap_of(inst) == UNKNOWN:
        message = "only the variable of a descriptor heap may leave out its data type"
        refuse(context, inst, "variable.type", message, "OpUntypedVariableKHR-11347")
    elif data is not None and context.vulkan and storage == StorageClass.Workgroup and not is_block(data):
        message = "an untyped Workgroup variable must be a Block"
        refuse(context, inst, "interface.workgroup-blocks", message, "None-10684")
    else:
        check_variable_of(survey, inst, data, inst.args[1] if len(inst.args) > 1 else None)


def _check_chain(survey: MemorySurvey, inst: Inst) -> None:
    context, data, base = survey.context, inst.args[0], inst.args[1]
    if is_pointer(data):
        refuse(context, inst, "chain.base", "the base type cannot be a pointer type")
        return
    if not is_pointer(base.type):
        mismatch(context, inst, base, "chain.base", "the base", "a pointer")
        return
    origin = base
    while origin.op == op.CopyObject and base_of(origin).offset < origin.offset:
        origin = base_of(origin)
    declared = data_type(origin) if origin.op == op.Variable or origin.op == op.UntypedVariableKHR else None
    if declared is not None and declared is not data and (_is_block_array(declared) or _is_block_array(data)):
        refuse(context, inst, "chain.base", "an array of blocks can be accessed only as the type that it is declared")
    else:
        check_indexes(survey, inst, data, 1)


def _is_block_array(data: Inst) -> bool:
    element = data
    while is_array(element):
        element = element_type(element)
    return is_op(data, op.TypeArray) and is_block(element)


def _array_length(context: Context, inst: Inst) -> None:
    if inst.args[0].op != op.TypeStruct:
        refuse(context, inst, "length.operand", f"%{inst.args[0].id} must be a structure type")
    else:
        check_array_length(context, inst, inst.args[0], inst.args[1])


DECLARATIONS: Final[dict[int, Rule]] = {op.TypeUntypedPointerKHR: _type}
RULES: Final[dict[int, Rule]] = {
    op.UntypedArrayLengthKHR: Signature("length", "uint32|64 <- untyped", _array_length, {"untyped": _UNTYPED}, 1).check
}
