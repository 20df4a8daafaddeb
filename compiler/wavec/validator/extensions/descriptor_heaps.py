"""Descriptor heaps: the pointers into them, and the layouts that are given by constants."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import operand_of, pointer_of, storage_of, target_of
from wavec.ir.types import UNKNOWN, decorated_number, integer_value, is_op, storage_class
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, StorageClass
from wavec.spirv.grammar import enumerant_name
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.image_handles import check_texel_pointer
from wavec.validator.instructions.memory_survey import DESCRIPTOR, IS_DESCRIPTOR, MemorySurvey
from wavec.validator.instructions.shapes import INT32, OperandShape, mismatch, refuse

_BUFFERS: Final = (StorageClass.Uniform, StorageClass.StorageBuffer)
_BUILTINS: Final = (BuiltIn.SamplerHeapEXT, BuiltIn.ResourceHeapEXT)
_SIZE: Final = OperandShape("int32|64")
# The heap that holds each kind of handle, and Vulkan's rule for that.
_HEAPS: Final = {
    op.TypeSampler: (BuiltIn.SamplerHeapEXT, "Result-11336"),
    op.TypeImage: (BuiltIn.ResourceHeapEXT, "Result-11337"),
    op.TypeAccelerationStructureKHR: (BuiltIn.ResourceHeapEXT, "Result-11339"),
}


def heap_of(variable: Inst) -> int:
    """The built-in of a heap's variable. `UNKNOWN` for anything else."""
    builtin = decorated_number(variable, Decoration.BuiltIn) if variable.op == op.UntypedVariableKHR else UNKNOWN
    return builtin if builtin in _BUILTINS else UNKNOWN


def _buffer_type(context: Context, inst: Inst) -> None:
    if storage_of(inst) not in _BUFFERS:
        refuse(context, inst, "type.storage-class", "a buffer is in Uniform or StorageBuffer storage")


def _size_of(context: Context, inst: Inst) -> None:
    if _SIZE.check(context, inst, inst, "constant.type", "the result") and not IS_DESCRIPTOR[operand_of(inst).op]:
        refuse(context, inst, "heap.descriptor", f"%{operand_of(inst).id} is not the type of a descriptor")


def _texel_pointer(context: Context, inst: Inst) -> None:
    image, pointer, coordinate, sample = inst.args
    if not is_op(pointer.type, op.TypeUntypedPointerKHR):
        mismatch(context, inst, pointer, "image.kind", "operand", "an untyped pointer")
    elif image.op != op.TypeImage:
        refuse(context, inst, "image.kind", f"%{image.id} must be an image type")
    else:
        check_texel_pointer(context, inst, image, coordinate, sample)


def check_heaps(survey: MemorySurvey) -> None:
    context = survey.context
    if not context.has(Capability.DescriptorHeapEXT):
        return
    for inst in context.module.input:
        if inst.op == op.BufferPointerEXT:
            if storage_class(inst.type) not in _BUFFERS:
                mismatch(context, inst, inst, "heap.result", "the result", "a Uniform or StorageBuffer pointer")
            elif heap_of(survey.root(operand_of(inst))) != BuiltIn.ResourceHeapEXT:
                refuse(context, inst, "heap.pointer", "the buffer must be reached from the ResourceHeapEXT variable")
        elif inst.op == op.Load and context.vulkan and inst.result_type().op in _HEAPS:
            if is_op(pointer_of(inst).type, op.TypeUntypedPointerKHR):
                _check_handle(context, inst, survey.root(pointer_of(inst)))
        elif inst.op == op.UntypedVariableKHR and context.vulkan and heap_of(inst) != UNKNOWN:
            if storage_of(inst) != StorageClass.UniformConstant:
                name = enumerant_name("BuiltIn", heap_of(inst))
                vuid = f"VUID-{name}-{name}-{11241 if heap_of(inst) == BuiltIn.ResourceHeapEXT else 11239}"
                refuse(context, inst, "builtin.storage-class", f"{name} must be in UniformConstant storage", vuid)
        elif inst.op == op.MemberDecorate and inst.literals[1] == Decoration.BuiltIn and inst.literals[2] in _BUILTINS:
            if context.vulkan:
                refuse(context, inst, "builtin.member", "a heap must be a variable of its own, not a struct member")
        elif inst.op == op.DecorateId and inst.literals[0] == Decoration.ArrayStrideIdEXT:
            _check_id_layout(survey, inst, "stride")
        elif inst.op == op.MemberDecorateIdEXT and inst.literals[1] == Decoration.OffsetIdEXT:
            _check_id_layout(survey, inst, "offset")


def _check_handle(context: Context, load: Inst, root: Inst) -> None:
    needed, vuid = _HEAPS[load.result_type().op]
    is_bound = root.has_decoration(Decoration.DescriptorSet) or root.has_decoration(Decoration.Binding)
    if not is_bound and (heap_of(root) not in (needed, UNKNOWN) or root.op == op.BufferPointerEXT):
        message = f"this kind of descriptor must be loaded from {enumerant_name('BuiltIn', needed)}"
        refuse(context, load, "heap.pointer", message, vuid)


def _check_id_layout(survey: MemorySurvey, inst: Inst, role: str) -> None:
    context, target, value = survey.context, target_of(inst), inst.args[1]
    if not INT32.check(context, inst, value, "heap.layout", "the " + role):
        return
    if value.offset > target.offset:
        refuse(context, inst, "decoration.operand-order", f"%{value.id} must be defined before the target")
    elif role == "stride" and integer_value(value) == 0:
        refuse(context, inst, "heap.layout", "the stride cannot be 0")
    elif not survey.contents(target) & DESCRIPTOR and target.op in (op.TypeStruct, op.TypeArray, op.TypeRuntimeArray):
        refuse(context, inst, "heap.layout", f"only a type that holds descriptors may take its {role} from a constant")


DECLARATIONS: Final[dict[int, Rule]] = {op.TypeBufferEXT: _buffer_type, op.ConstantSizeOfEXT: _size_of}
RULES: Final[dict[int, Rule]] = {op.UntypedImageTexelPointerEXT: _texel_pointer}
