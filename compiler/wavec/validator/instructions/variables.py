"""OpVariable: which types and initializers each storage class takes, and which stages may use it."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Function, Inst
from wavec.ir.operands import storage_of
from wavec.ir.pointers import is_private_storage, without_array
from wavec.ir.types import pointee
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, Dim, StorageClass
from wavec.spirv.grammar import KINDS, enumerant_name, enumerants
from wavec.spirv.opcode_traits import IS_CONSTANT, opcode_set
from wavec.validator.context import Context
from wavec.validator.instructions.allowed_stages import RAY_MODELS, TRACING_MODELS, WORKGROUP_MODELS, Stages
from wavec.validator.instructions.image_handles import check_processing_texture
from wavec.validator.instructions.image_types import DIM
from wavec.validator.instructions.memory_survey import (
    BOOLEAN,
    COOPERATIVE_MATRIX,
    LOGICAL_POINTER,
    LONG_VECTOR,
    RUNTIME_ARRAY,
    STORAGE_ONLY,
    STORAGE_ONLY_8,
    STORAGE_ONLY_16,
    SUB_BYTE_FLOAT,
    USER_BOOLEAN,
    VECTOR_BY_ID,
    MemorySurvey,
    decorates,
)
from wavec.validator.instructions.shapes import check_type, describe, mismatch, refuse


def _classes(names: str) -> frozenset[int]:
    return frozenset(enumerants("StorageClass", names))


def _limits(table: dict[str, tuple[str, str | None]]) -> dict[int, Stages]:
    return {
        KINDS["StorageClass"].by_name[name].value: Stages(models, "variable.stage", f"the {name} storage class", vuid)
        for name, (models, vuid) in table.items()
    }


_STAGES: Final = _limits(
    {
        "RayPayloadKHR": (TRACING_MODELS, "RayPayloadKHR-04698"),
        "IncomingRayPayloadKHR": ("AnyHitKHR ClosestHitKHR MissKHR", "IncomingRayPayloadKHR-04699"),
        "HitAttributeKHR": ("IntersectionKHR AnyHitKHR ClosestHitKHR", "HitAttributeKHR-04701"),
        "CallableDataKHR": (TRACING_MODELS + " CallableKHR", "CallableDataKHR-04704"),
        "IncomingCallableDataKHR": ("CallableKHR", "IncomingCallableDataKHR-04705"),
        "ShaderRecordBufferKHR": (RAY_MODELS, "ShaderRecordBufferKHR-07119"),
        "TaskPayloadWorkgroupEXT": ("TaskEXT MeshEXT", None),
        "HitObjectAttributeNV": (TRACING_MODELS, None),
        "HitObjectAttributeEXT": (TRACING_MODELS, None),
    }
)
_VULKAN_STAGES: Final = _STAGES | _limits(
    {
        "Output": ("not GLCompute " + RAY_MODELS, "None-04644"),
        "Workgroup": (WORKGROUP_MODELS, "None-04645"),
        "TileImageEXT": ("Fragment", "None-08720"),
    }
)
_LIMITED_CONTENTS: Final = (
    BOOLEAN
    | LOGICAL_POINTER
    | LONG_VECTOR
    | RUNTIME_ARRAY
    | STORAGE_ONLY
    | COOPERATIVE_MATRIX
    | VECTOR_BY_ID
    | SUB_BYTE_FLOAT
)
_NEVER_INITIALIZED: Final = _classes("Input TaskPayloadWorkgroupEXT HitObjectAttributeNV HitObjectAttributeEXT")
_INITIALIZED_IN_VULKAN: Final = _classes("Output Private Function Workgroup")
_HOLD_BOOLEANS: Final = _classes(
    "Workgroup CrossWorkgroup Private Function UniformConstant RayPayloadKHR IncomingRayPayloadKHR HitAttributeKHR "
    "CallableDataKHR IncomingCallableDataKHR TaskPayloadWorkgroupEXT HitObjectAttributeNV HitObjectAttributeEXT "
    "NodePayloadAMDX"
)
_HOLD_LONG_VECTORS: Final = _classes(
    "Function Private Workgroup Uniform StorageBuffer PushConstant ShaderRecordBufferKHR"
)
_DESCRIPTOR_CLASSES: Final = _classes("UniformConstant Uniform StorageBuffer")
_IS_DESCRIPTOR: Final = opcode_set(
    [op.TypeImage, op.TypeSampler, op.TypeSampledImage, op.TypeAccelerationStructureKHR, op.TypeTensorARM]
)
NARROW_ACCESS: Final = {
    (StorageClass.StorageBuffer, 8): Capability.StorageBuffer8BitAccess,
    (StorageClass.Uniform, 8): Capability.UniformAndStorageBuffer8BitAccess,
    (StorageClass.PushConstant, 8): Capability.StoragePushConstant8,
    (StorageClass.Workgroup, 8): Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR,
    (StorageClass.StorageBuffer, 16): Capability.StorageBuffer16BitAccess,
    (StorageClass.Uniform, 16): Capability.UniformAndStorageBuffer16BitAccess,
    (StorageClass.PushConstant, 16): Capability.StoragePushConstant16,
    (StorageClass.Workgroup, 16): Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR,
    (StorageClass.Input, 16): Capability.StorageInputOutput16,
    (StorageClass.Output, 16): Capability.StorageInputOutput16,
}


def _name(storage: int) -> str:
    return enumerant_name("StorageClass", storage)


def check_variable(survey: MemorySurvey, inst: Inst) -> None:
    data = pointee(inst.type)
    if data is None:
        mismatch(survey.context, inst, inst, "variable.type", "the result", "a typed pointer")
    else:
        check_variable_of(survey, inst, data, inst.args[0] if inst.args else None)


def check_variable_of(survey: MemorySurvey, inst: Inst, data: Inst | None, initializer: Inst | None) -> None:
    """For untyped variables too, which may have no data type."""
    context, storage = survey.context, storage_of(inst)
    if storage_of(inst.result_type()) != storage:
        refuse(context, inst, "variable.storage-class", f"it is declared {_name(storage)}, but its pointer type is not")
    elif data is not None:
        if storage != StorageClass.Function:
            _check_global(context, inst, storage, data)
        if initializer is not None:
            _check_initializer(context, inst, storage, data, initializer)
        if survey.contents(data) & _LIMITED_CONTENTS:
            _check_contents(survey, inst, storage, data)


def _check_global(context: Context, inst: Inst, storage: int, data: Inst) -> None:
    if storage == StorageClass.Generic or storage == StorageClass.PhysicalStorageBuffer:
        refuse(context, inst, "variable.storage-class", f"{_name(storage)} is a storage class for pointers only")
    elif storage == StorageClass.TileAttachmentQCOM:
        _check_tile_attachment(context, inst, data)
    elif context.vulkan:
        _check_vulkan_type(context, inst, storage, data)
    if storage == StorageClass.UniformConstant and (
        inst.has_decoration(Decoration.WeightTextureQCOM) or inst.has_decoration(Decoration.BlockMatchTextureQCOM)
    ):
        check_processing_texture(context, inst)
    check_stages_of_storage(context, inst, storage)


def check_stages_of_storage(context: Context, pointer: Inst, storage: int) -> None:
    stages = (_VULKAN_STAGES if context.vulkan else _STAGES).get(storage)
    if stages is not None and not stages.allow_module(context):
        seen: set[Function] = set()
        for user in [*pointer.users(), pointer]:
            block = user.block
            if block is not None and block.function not in seen:
                seen.add(block.function)
                stages.check(context, user)


def _check_vulkan_type(context: Context, inst: Inst, storage: int, data: Inst) -> None:
    needed, vuid = "", ""
    if storage == StorageClass.Input or storage == StorageClass.Output:
        return
    if context.before_legalizing and storage in _DESCRIPTOR_CLASSES:  # HLSL nests resources in structs and arrays.
        return
    if storage == StorageClass.UniformConstant:
        if not _IS_DESCRIPTOR[without_array(data).op]:
            needed, vuid = "an image, a sampler, an acceleration structure or an array of them", "UniformConstant-04655"
    elif storage == StorageClass.Uniform or storage == StorageClass.StorageBuffer:
        if without_array(data).op != op.TypeStruct:
            needed, vuid = "a structure or an array of structures", "Uniform-06807"
    elif storage == StorageClass.PushConstant:
        if data.op != op.TypeStruct:
            needed, vuid = "a structure", "PushConstant-06808"
    if needed:
        refuse(context, inst, "variable.type", f"a {_name(storage)} variable is {needed}, not {describe(data)}", vuid)
    elif inst.has_decoration(Decoration.Invariant) or decorates(data, Decoration.Invariant):
        refuse(context, inst, "variable.invariant", "only inputs and outputs can be Invariant", "Invariant-04677")


def _check_tile_attachment(context: Context, inst: Inst, data: Inst) -> None:
    if data.op == op.TypeImage and data.literals[DIM] != Dim._2D:
        refuse(context, inst, "variable.type", "a tile attachment must be a 2D image")
    elif not inst.has_decoration(Decoration.DescriptorSet) or not inst.has_decoration(Decoration.Binding):
        refuse(context, inst, "variable.tile-binding", "a tile attachment needs a DescriptorSet and a Binding")


def _check_initializer(context: Context, inst: Inst, storage: int, data: Inst, value: Inst) -> None:
    is_global = (value.op == op.Variable or value.op == op.UntypedVariableKHR) and value.block is None
    if not IS_CONSTANT[value.op] and not is_global:
        refuse(context, inst, "variable.initializer", f"%{value.id} is neither a constant nor a global variable")
    elif storage in _NEVER_INITIALIZED or (context.vulkan and storage not in _INITIALIZED_IN_VULKAN):
        message = f"a variable in the {_name(storage)} storage class cannot have an initializer"
        refuse(context, inst, "variable.initializer", message, "OpVariable-04651")
    elif context.vulkan and storage == StorageClass.Workgroup and value.op != op.ConstantNull:
        message = "a Workgroup variable can be initialized only by OpConstantNull"
        refuse(context, inst, "variable.initializer", message, "OpVariable-04734")
    else:
        check_type(context, inst, value, data, "variable.initializer", "the initializer")


def _check_contents(survey: MemorySurvey, inst: Inst, storage: int, data: Inst) -> None:
    context, contents = survey.context, survey.contents(data)
    if contents & BOOLEAN and storage not in _HOLD_BOOLEANS:
        if storage != StorageClass.Input and storage != StorageClass.Output:
            refuse(context, inst, "variable.boolean", f"booleans have no layout, so {_name(storage)} cannot hold them")
        elif contents & USER_BOOLEAN and not inst.has_decoration(Decoration.BuiltIn):
            refuse(context, inst, "variable.boolean", "only built-in inputs and outputs can be boolean", "Input-07290")
    if contents & LOGICAL_POINTER:
        if contents & survey.fixed_pointers:
            message = "a variable can hold only StorageBuffer or Workgroup pointers, given the capability to vary them"
            refuse(context, inst, "variable.holds-pointer", message)
        elif storage != StorageClass.Function and storage != StorageClass.Private:
            refuse(context, inst, "variable.holds-pointer", "only Function and Private variables can hold pointers")
    if contents & STORAGE_ONLY_8:
        _check_narrow(context, inst, storage, data, 8)
    if contents & STORAGE_ONLY_16:
        _check_narrow(context, inst, storage, data, 16)
    is_cooperative = contents & COOPERATIVE_MATRIX != 0
    if contents & VECTOR_BY_ID and context.vulkan and not context.has(Capability.LongVectorEXT):
        is_cooperative = True
    if is_cooperative and not is_private_storage(storage):
        message = "only Function and Private variables can hold cooperative matrices and vectors"
        refuse(context, inst, "variable.type", message)
    elif contents & SUB_BYTE_FLOAT and not is_private_storage(storage) and context.has(Capability.Shader):
        refuse(context, inst, "variable.type", "only Function and Private variables can hold 4- and 6-bit floats")
    elif context.vulkan and contents & LONG_VECTOR and storage not in _HOLD_LONG_VECTORS:
        message = f"{_name(storage)} cannot hold vectors of more than 4 components"
        refuse(context, inst, "variable.type", message, "Type-12297")
    if context.vulkan and contents & RUNTIME_ARRAY:
        _check_runtime_array(context, inst, storage, data)


def _check_narrow(context: Context, inst: Inst, storage: int, data: Inst, bits: int) -> None:
    buffer = storage == StorageClass.Uniform and without_array(data).has_decoration(Decoration.BufferBlock)
    capability = NARROW_ACCESS.get((StorageClass.StorageBuffer if buffer else storage, bits))
    if capability is None or not context.has(capability):
        needed = "for arithmetic on them" if capability is None else enumerant_name("Capability", capability)
        message = f"{bits}-bit numbers in the {_name(storage)} storage class need the capability {needed}"
        refuse(context, inst, "variable.narrow-type", message)


def _check_runtime_array(context: Context, inst: Inst, storage: int, data: Inst) -> None:
    problem = ""
    if data.op == op.TypeRuntimeArray:
        if storage not in _DESCRIPTOR_CLASSES or not context.has(Capability.RuntimeDescriptorArray):
            problem = "only descriptors can form a runtime array, and that needs the capability RuntimeDescriptorArray"
    elif data.op == op.TypeStruct and data.args[-1].op == op.TypeRuntimeArray:
        if storage != StorageClass.StorageBuffer and storage != StorageClass.Uniform:
            problem = f"a structure that ends in a runtime array must be in a buffer, not in {_name(storage)}"
        elif storage == StorageClass.StorageBuffer and not data.has_decoration(Decoration.Block):
            problem = "a StorageBuffer structure that ends in a runtime array must be decorated Block"
    if problem:
        refuse(context, inst, "variable.runtime-array", problem, "OpTypeRuntimeArray-04680")
