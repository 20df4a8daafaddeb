"""Type declarations."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.operands import (
    announced_type,
    array_length,
    element_count,
    element_type,
    image_dimension,
    image_usage,
    is_signed,
    pointee_type,
    sampled_type,
    storage_of,
    underlying_image,
    width_of,
)
from wavec.ir.types import bit_width, integer_value, is_op, is_pointer, is_scalar
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, Dim, FPEncoding, ImageFormat, StorageClass
from wavec.spirv.grammar import KINDS, enumerant_name, opcode_name
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_TYPE, opcode_set, opcodes_listed, opcodes_named
from wavec.spirv.words import SPIRV_1_6
from wavec.validator.context import Context
from wavec.validator.instructions.memory_survey import IS_DESCRIPTOR

# Facts that an aggregate inherits from its members. The depth of its nest of structures is kept above them.
STORAGE_ONLY: Final = 1  # An 8- or 16-bit number that the module may load, store and convert, but not compute with.
NO_NULL: Final = 2
_OPAQUE: Final = 4
_FLAGS: Final = 7
_DEPTH_SHIFT: Final = 3

_MAX_MEMBERS: Final = 16_383
_MAX_STRUCT_DEPTH: Final = 255
_MAX_PARAMETERS: Final = 255
_RUNTIME_ARRAY_VUID: Final = "OpTypeRuntimeArray-04680"

_ENCODED_WIDTHS: Final = {
    FPEncoding.BFloat16KHR: 16,
    FPEncoding.Float6E2M3EXT: 6,
    FPEncoding.Float6E3M2EXT: 6,
    FPEncoding.Float4E2M1EXT: 4,
}
_STORES_8_BITS: Final = [
    Capability.StorageBuffer8BitAccess,
    Capability.StoragePushConstant8,
    Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR,
]
STORES_16_BITS: Final = [
    Capability.StorageBuffer16BitAccess,
    Capability.StoragePushConstant16,
    Capability.StorageInputOutput16,
    Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR,
]
_VULKAN_STORAGE: Final = frozenset(
    KINDS["StorageClass"].by_name[name].value
    for name in """UniformConstant Uniform StorageBuffer Input Output Image Workgroup Private Function PushConstant
    PhysicalStorageBuffer RayPayloadKHR IncomingRayPayloadKHR HitAttributeKHR CallableDataKHR IncomingCallableDataKHR
    ShaderRecordBufferKHR TaskPayloadWorkgroupEXT HitObjectAttributeNV HitObjectAttributeEXT TileImageEXT
    NodePayloadAMDX TileAttachmentQCOM""".split()
)
_MAY_REPEAT: Final = opcode_set(
    opcodes_named(
        "OpTypeArray",
        "OpTypeRuntimeArray",
        "OpTypeStruct",
        "OpTypeNodePayloadArray",
        "OpTypePointer",
        "OpTypeUntypedPointer",
        "OpTypeForwardPointer",
    )
)
_IS_HANDLE: Final = opcode_set([op.TypeImage, op.TypeSampler, op.TypeSampledImage])
_IS_KERNEL_OBJECT: Final = opcode_set([op.TypeEvent, op.TypeDeviceEvent, op.TypeReserveId, op.TypeQueue])
# spirv-val lets a structure hold the opaque types of extensions, such as a ray query, and DXC makes such structures.
_IS_NO_MEMBER: Final = opcode_set(
    opcodes_listed(
        "TypeImage TypeSampler TypeSampledImage TypeOpaque TypeEvent TypeDeviceEvent TypeReserveId TypeQueue TypePipe "
        "TypePipeStorage TypeNamedBarrier"
    )
)
_HAS_SIZE_OPERANDS: Final = opcode_set([op.TypeVectorIdEXT, op.TypeCooperativeMatrixKHR, op.TypeCooperativeMatrixNV])


@final
class Types:
    """Checks the declarations of one module, in order, and keeps what it learns of each."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.has_storage_only = False
        self._facts: dict[Inst, int] = {}
        self._homogeneous: dict[Inst, bool] = {}
        self._declared: dict[tuple[object, ...], Inst] = {}

    def facts(self, declared: Inst) -> int:
        return self._facts.get(declared, 0)

    def is_homogeneous(self, struct: Inst) -> bool:
        if struct not in self._homogeneous:
            self._homogeneous[struct] = len(set(struct.args)) == 1
        return self._homogeneous[struct]

    def check(self, inst: Inst) -> None:
        facts = self._check_by_opcode(inst)
        if facts:
            self._facts[inst] = facts
        if not _MAY_REPEAT[inst.op]:
            key: list[object] = [inst.op, *inst.literals, *inst.args]
            earlier = self._declared.setdefault(tuple(key), inst)
            if earlier is not inst:
                self._fault(inst, "duplicate", f"%{earlier.id} already declares this type")

    def _check_by_opcode(self, inst: Inst) -> int:
        opcode = inst.op
        if opcode == op.TypePointer or opcode == op.TypeUntypedPointerKHR:
            return self._pointer(inst)
        if opcode == op.TypeVector:
            return self._vector(inst)
        if opcode == op.TypeInt:
            return self._integer(inst)
        if opcode == op.TypeFloat:
            return self._float(inst)
        if opcode == op.TypeStruct:
            return self._struct(inst)
        if opcode == op.TypeArray or opcode == op.TypeRuntimeArray:
            return self._array(inst)
        if opcode == op.TypeMatrix:
            return self._matrix(inst)
        if _HAS_SIZE_OPERANDS[opcode]:
            return self._sized_by_constants(inst)
        if opcode == op.TypeFunction:
            self._function(inst)
        elif opcode == op.TypeImage:
            self._image(inst)
        elif opcode == op.TypeSampledImage:
            self._sampled_image(inst)
        elif opcode == op.TypeForwardPointer:
            self._forward_pointer(inst)
        elif opcode == op.TypeNodePayloadArrayAMDX or opcode == op.TypeTensorARM:
            self._is_data_type(inst, element_type(inst))
            return 0 if len(inst.args) == 3 else NO_NULL
        if opcode == op.TypeBool or opcode == op.TypeVoid or opcode == op.TypeFunction:
            return 0 if opcode == op.TypeBool else NO_NULL
        if _IS_HANDLE[opcode] and self.context.has(Capability.BindlessTextureNV):
            return NO_NULL
        if IS_DESCRIPTOR[opcode] and self.context.has(Capability.DescriptorHeapEXT):
            return NO_NULL
        return (_OPAQUE if _IS_NO_MEMBER[opcode] else 0) | (0 if _IS_KERNEL_OBJECT[opcode] else NO_NULL)

    def _integer(self, inst: Inst) -> int:
        context = self.context
        width, signedness = inst.literals
        if signedness > 1 or (signedness and width == 32 and context.has(Capability.Kernel)):
            self._fault(inst, "signedness", f"the signedness is {signedness}; it must be 0 or, outside kernels, 1")
        if width == 32:
            return 0
        if width == 8:
            return self._narrow(inst, Capability.Int8, context.has_any(_STORES_8_BITS))
        if width == 16:
            stored = context.has_any(STORES_16_BITS) or "SPV_AMD_gpu_shader_int16" in context.module.extensions
            return self._narrow(inst, Capability.Int16, stored)
        if width == 64:
            return self._narrow(inst, Capability.Int64, False)
        if width == 0 or not context.has(Capability.ArbitraryPrecisionIntegersALTERA):
            if width == 4:
                return self._narrow(inst, Capability.Int4TypeINTEL, False)
            self._fault(inst, "width", f"an integer has 8, 16, 32 or 64 bits, not {width}")
        return 0

    def _float(self, inst: Inst) -> int:
        context, width = self.context, width_of(inst)
        if len(inst.literals) > 1:
            needed = _ENCODED_WIDTHS.get(inst.literals[1], 8)
            if width != needed:
                self._fault(inst, "width", f"a float of this encoding has {needed} bits, not {width}")
        elif width == 16:
            stored = context.has_any(STORES_16_BITS) or context.has(Capability.Float16Buffer)
            for name in ("SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"):
                stored = stored or name in context.module.extensions
            return self._narrow(inst, Capability.Float16, stored)
        elif width == 64:
            return self._narrow(inst, Capability.Float64, False)
        elif width != 32:
            self._fault(inst, "width", f"a float with no encoding has 16, 32 or 64 bits, not {width}")
        return 0

    def _narrow(self, inst: Inst, capability: int, can_store: bool) -> int:
        """Check a width other than 32, which `capability` gives in full."""
        if self.context.has(capability):
            return 0
        if not can_store:
            message = f"this {width_of(inst)}-bit type needs the capability {enumerant_name('Capability', capability)}"
            self.context.error(inst, "feature.capability", message)
        elif self.context.has(Capability.Shader):
            self.has_storage_only = True
            return STORAGE_ONLY
        return 0

    def _vector(self, inst: Inst) -> int:
        context, component, count = self.context, element_type(inst), element_count(inst)
        if not is_scalar(component) and not (
            is_pointer(component) and context.has(Capability.MaskedGatherScatterINTEL)
        ):
            self._fault(inst, "vector", f"the component type %{component.id} is not a scalar type")
        if not 2 <= count <= 4 and not (count and context.has(Capability.LongVectorEXT)):
            if not (count in (8, 16) and context.has(Capability.Vector16)):
                self._fault(inst, "vector", f"a vector has 2 to 4 components, or 8 or 16 with Vector16, not {count}")
        return self.facts(component)

    def _matrix(self, inst: Inst) -> int:
        column = element_type(inst)
        if column.op != op.TypeVector or element_type(column).op != op.TypeFloat:
            self._fault(inst, "matrix", f"the column type %{column.id} is not a vector of floats")
        elif not 2 <= element_count(inst) <= 4:
            self._fault(inst, "matrix", f"a matrix has 2 to 4 columns, not {element_count(inst)}")
        return self.facts(column)

    def _array(self, inst: Inst) -> int:
        element = element_type(inst)
        if self._is_data_type(inst, element) and element.op == op.TypeRuntimeArray and self.context.vulkan:
            self._fault(inst, "runtime-array", "an array may not hold runtime arrays", _RUNTIME_ARRAY_VUID)
        if inst.op == op.TypeRuntimeArray:
            return self.facts(element) | NO_NULL
        length = array_length(inst)
        if not is_integer_constant(length):
            self._fault(inst, "array-length", f"the length %{length.id} is not an integer constant")
        elif length.op == op.ConstantNull or (length.op == op.Constant and not _is_positive(length)):
            self._fault(inst, "array-length", f"the length %{length.id} must be at least 1")
        return self.facts(element)

    def _struct(self, inst: Inst) -> int:
        context, members = self.context, inst.args
        flags = depth = 0
        for index in range(len(members)):
            member = members[index]
            self._is_data_type(inst, member)
            facts = self.facts(member) if member.offset < inst.offset else _pointer_facts(member)
            flags |= facts & _FLAGS
            if member.op == op.TypeStruct:
                depth = max(depth, facts >> _DEPTH_SHIFT)
            elif member.op == op.TypeRuntimeArray and context.vulkan:
                if index != len(members) - 1:
                    self._fault(
                        inst, "runtime-array", "only the last member may be a runtime array", _RUNTIME_ARRAY_VUID
                    )
                elif not (inst.has_decoration(Decoration.Block) or inst.has_decoration(Decoration.BufferBlock)):
                    message = "a structure that ends in a runtime array must be a Block or a BufferBlock"
                    self._fault(inst, "runtime-array", message, _RUNTIME_ARRAY_VUID)
        if flags & _OPAQUE and context.vulkan:
            if context.has(Capability.DescriptorHeapEXT):
                message = "the only opaque types that a structure may hold are descriptors"
                self._fault(inst, "opaque-member", message, "DescriptorHeapEXT-11482")
            else:
                message = "a structure may not hold an opaque type such as an image"
                self._fault(inst, "opaque-member", message, "None-04667")
        if len(members) > _MAX_MEMBERS:
            context.error(inst, "limit.members", f"a structure may have {_MAX_MEMBERS} members, not {len(members)}")
        if depth == _MAX_STRUCT_DEPTH:
            context.error(inst, "limit.struct-depth", f"structures may nest {_MAX_STRUCT_DEPTH} deep")
        return flags | (depth + 1) << _DEPTH_SHIFT

    def _pointer(self, inst: Inst) -> int:
        context, storage = self.context, storage_of(inst)
        if inst.args:
            target = pointee_type(inst)
            if not IS_TYPE[target.op] or (target.op == op.TypeFunction and not self._points_to_functions()):
                self._is_data_type(inst, target)
        if context.vulkan and storage not in _VULKAN_STORAGE:
            message = f"Vulkan has no {enumerant_name('StorageClass', storage)} storage class"
            self._fault(inst, "storage-class", message, "None-04643")
        return _pointer_facts(inst)

    def _points_to_functions(self) -> bool:
        return self.context.has(Capability.FunctionPointersINTEL)

    def _forward_pointer(self, inst: Inst) -> None:
        pointer = announced_type(inst)
        if storage_of(pointer) != storage_of(inst):
            self._fault(inst, "forward-pointer", f"%{pointer.id} is declared with another storage class")
        elif pointer.args and pointee_type(pointer).op != op.TypeStruct:
            self._fault(inst, "forward-pointer", f"%{pointer.id} must point to a structure")
        elif self.context.vulkan and storage_of(inst) != StorageClass.PhysicalStorageBuffer:
            message = "a forward pointer must have the PhysicalStorageBuffer storage class"
            self._fault(inst, "forward-pointer", message, "OpTypeForwardPointer-04711")

    def _function(self, inst: Inst) -> None:
        args = inst.args
        for slot in range(len(args)):
            if slot or args[slot].op != op.TypeVoid:
                self._is_data_type(inst, args[slot])
        if len(args) - 1 > _MAX_PARAMETERS:
            self.context.error(inst, "limit.parameters", f"a function may have {_MAX_PARAMETERS} parameters")

    def _image(self, inst: Inst) -> None:
        context, texel, literals = self.context, sampled_type(inst), inst.literals
        dim, arrayed, sampled = literals[0], literals[2], literals[4]
        is_number = texel.op == op.TypeInt or texel.op == op.TypeFloat
        width = bit_width(texel) if is_number else 0
        if context.vulkan and width != 32 and not (width == 64 and texel.op == op.TypeInt):
            message = "the sampled type must be a 32-bit float, or a 32- or 64-bit integer"
            self._fault(inst, "image", message, "OpTypeImage-04656")
        elif not is_number and texel.op != op.TypeVoid:
            self._fault(inst, "image", "the sampled type must be void or a number")
        elif literals[1] > 2 or arrayed > 1 or literals[3] > 1 or sampled > 2:
            self._fault(inst, "image", "Depth and Sampled must be 0, 1 or 2, and Arrayed and MS 0 or 1")
        elif dim == Dim.SubpassData or dim == Dim.TileImageDataEXT:
            if sampled != 2 or literals[5] != ImageFormat.Unknown:
                message = "an attachment must have Sampled 2 and the Unknown format"
                self._fault(inst, "image", message, "OpTypeImage-06214" if sampled != 2 else "")
            elif dim == Dim.TileImageDataEXT and (not is_number or literals[1] or arrayed):
                self._fault(inst, "image", "a tile image must hold numbers, and have Depth and Arrayed 0")
            elif arrayed and context.vulkan:
                self._fault(inst, "image", "a subpass input may not be arrayed", "OpTypeImage-06214")
        elif literals[3] and sampled == 2 and not context.has(Capability.StorageImageMultisample):
            message = "a multisampled storage image needs the capability StorageImageMultisample"
            context.error(inst, "feature.capability", message)
        elif context.vulkan and sampled == 0:
            self._fault(inst, "image", "Sampled must be 1 or 2", "OpTypeImage-04657")
        elif context.vulkan and dim == Dim.Rect:
            self._fault(inst, "image", "Vulkan has no Rect images", "OpTypeImage-09638")

    def _sampled_image(self, inst: Inst) -> None:
        image = underlying_image(inst)
        if image.op != op.TypeImage or image_usage(image) > 1:
            self._fault(inst, "sampled-image", f"%{image.id} is not an image type with Sampled 0 or 1")
        elif image_dimension(image) == Dim.Buffer and self.context.module.version >= SPIRV_1_6:
            self._fault(inst, "sampled-image", "from SPIR-V 1.6 a Buffer image cannot be a sampled image")

    def _sized_by_constants(self, inst: Inst) -> int:
        component, is_vector = element_type(inst), inst.op == op.TypeVectorIdEXT
        topic = "vector" if is_vector else "cooperative-matrix"
        if not is_scalar(component) or (component.op == op.TypeBool and not is_vector):
            self._fault(inst, topic, f"the component type %{component.id} is not a number type")
        for size in inst.args[1:]:
            if not is_integer_constant(size) or (is_vector and (bit_width(size.type) != 32 or not integer_value(size))):
                self._fault(
                    inst, topic, f"%{size.id} must be {'a positive 32-bit' if is_vector else 'an'} integer constant"
                )
        return self.facts(component)

    def _is_data_type(self, inst: Inst, part: Inst) -> bool:
        if IS_TYPE[part.op] and part.op != op.TypeVoid and part.op != op.TypeFunction:
            return True
        self._fault(inst, "not-data", f"%{part.id} is an {opcode_name(part.op)}, but a type of data is needed")
        return False

    def _fault(self, inst: Inst, rule: str, message: str, vuid: str = "") -> None:
        self.context.error(inst, f"type.{rule}", message, vuid)


def _pointer_facts(pointer: Inst) -> int:
    return NO_NULL if storage_of(pointer) == StorageClass.PhysicalStorageBuffer else 0


def is_integer_constant(value: Inst) -> bool:
    return IS_CONSTANT[value.op] != 0 and is_op(value.type, op.TypeInt)


def _is_positive(constant: Inst) -> bool:
    return any(constant.literals) and not (is_signed(constant.result_type()) and constant.literals[-1] >> 31)
