"""Sizes, alignments and decorations of struct and array types, each worked out once from those of its parts."""

from __future__ import annotations

from math import gcd
from typing import Final, final

from wavec.ir.core import NO_ARGS, Inst
from wavec.ir.memory_layout import Member, array_stride, members_of
from wavec.ir.operands import (
    addressing_model,
    array_length,
    decorated_member,
    element_count,
    element_type,
    member_decoration_kind,
    storage_of,
    width_of,
)
from wavec.ir.types import UNKNOWN, integer_value, is_array
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, Capability, Decoration, StorageClass
from wavec.validator.context import Context
from wavec.validator.instructions.memory_survey import IS_DESCRIPTOR
from wavec.validator.instructions.shapes import is_vector

# Traits that a type passes on to every type that contains it.
HAS_LAYOUT: Final = 1 << 0
HAS_BLOCK: Final = 1 << 1
HAS_MEMBER_LOCATION: Final = 1 << 2
HAS_PHYSICAL_POINTER: Final = 1 << 3
HAS_BFLOAT16: Final = 1 << 4
HAS_FLOAT8: Final = 1 << 5
HAS_UNSIZED_VECTOR: Final = 1 << 6
HAS_NO_LOCATION_SIZE: Final = 1 << 7
LACKS_OFFSET: Final = 1 << 8
LACKS_ARRAY_STRIDE: Final = 1 << 9
LACKS_MATRIX_STRIDE: Final = 1 << 10
LACKS_MAJORNESS: Final = 1 << 11
HAS_MATRIX: Final = 1 << 12
# spirv-val does not look for these inside arrays, so modules in use have them there.
_STOPS_AT_ARRAYS: Final = (
    HAS_MEMBER_LOCATION | HAS_NO_LOCATION_SIZE | LACKS_ARRAY_STRIDE | LACKS_MATRIX_STRIDE | LACKS_MAJORNESS
)

LOCATION_LIMIT: Final = 4096  # Far above any device's. Overlaps past it are not looked for.
_HUGE: Final = 1 << 60  # Sizes stop here, so that deep nests of long arrays make no long integers.
_NO_MEMBERS: Final[list[Member]] = []


@final
class AggregateLayout:
    def __init__(self, inst: Inst) -> None:
        self.inst = inst
        self.traits = 0
        self.locations = 0
        # Of a struct.
        self.members = _NO_MEMBERS
        self.block = False
        self.buffer_block = False
        self.builtin_count = 0
        self.builtins = _NO_MEMBERS  # The first member for each built-in.
        self.footprint = UNKNOWN  # The components that the Locations of its members take, once that is asked.
        self.in_offset_order = True
        self.size = 0
        self.alignment = 1
        self.scalar_alignment = 1
        # Of an array, with the arrays directly inside it. The size of a matrix leaf depends on the member.
        self.leaf = inst
        self.innermost = inst  # The array whose elements are leaves.
        self.stride = UNKNOWN
        self.stride_divisor = 0  # The greatest one common to all levels.
        self.leaf_start = 0  # Where the last leaf starts, or the last array of unknown length.
        self.sized = True  # Whether all lengths are known.
        self.leaf_room = _HUGE  # The largest leaf with which no elements overlap.


@final
class TypeLayouts:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._layouts: dict[Inst, AggregateLayout] = {}
        environment = context.environment
        self.relaxed = environment.vulkan_version >= 0x10100 or "--relax-block-layout" in environment.flags
        self.structs: list[AggregateLayout] = []

    def of(self, aggregate: Inst) -> AggregateLayout:
        return self._layouts[aggregate]

    def leaf(self, data: Inst) -> Inst:
        """A type without any of its array levels."""
        return self.of(data).leaf if is_array(data) else data

    def traits(self, data: Inst) -> int:
        if data.op == op.TypeStruct or is_array(data):
            return self.of(data).traits
        traits = 0
        if data.op == op.TypeMatrix:
            data, traits = element_type(data), HAS_MATRIX
        if data.op == op.TypeVectorIdEXT and integer_value(array_length(data)) == UNKNOWN:
            traits |= HAS_UNSIZED_VECTOR
        if is_vector(data):
            data = element_type(data)
        if data.op == op.TypeFloat and len(data.literals) > 1:
            return traits | (HAS_FLOAT8 if width_of(data) == 8 else HAS_BFLOAT16)
        if data.op == op.TypeFloat or data.op == op.TypeInt:
            return traits
        if data.op == op.TypePointer or data.op == op.TypeUntypedPointerKHR:
            if storage_of(data) == StorageClass.PhysicalStorageBuffer:
                return HAS_PHYSICAL_POINTER
        return HAS_NO_LOCATION_SIZE

    def locations(self, data: Inst) -> int:
        if data.op == op.TypeStruct or is_array(data):
            return self.of(data).locations
        if data.op == op.TypeMatrix:
            return element_count(data) * self.locations(element_type(data))
        return 2 if is_vector(data) and vector_length(data) > 2 and self.scalar_size(data) == 8 else 1

    def scalar_size(self, data: Inst) -> int:
        """The bytes in a scalar, a handle, or one component of a vector or matrix."""
        while data.op == op.TypeMatrix or is_vector(data):
            data = element_type(data)
        if data.op == op.TypeInt or data.op == op.TypeFloat:
            return max(width_of(data) >> 3, 1)
        for inst in reversed(self._context.module.preamble):
            if inst.op == op.MemoryModel:
                if data.op == op.TypePointer or data.op == op.TypeUntypedPointerKHR:
                    return 4 if addressing_model(inst) == AddressingModel.Physical32 else 8
                break
            if inst.op == op.SamplerImageAddressingModeNV and self._context.has(Capability.BindlessTextureNV):
                if data.op == op.TypeImage or data.op == op.TypeSampler or data.op == op.TypeSampledImage:
                    return max(inst.literals[0] >> 3, 1)
        return 1

    def leaf_size(self, leaf: Inst, member: Member) -> int:
        if leaf.op == op.TypeStruct:
            return self.of(leaf).size
        if leaf.op == op.TypeMatrix:
            stride = max(member.matrix_stride, 0)
            if member.majorness != Decoration.RowMajor:
                return element_count(leaf) * stride
            return (vector_length(element_type(leaf)) - 1) * stride + element_count(leaf) * self.scalar_size(leaf)
        if IS_DESCRIPTOR[leaf.op] and self.scalar_size(leaf) == 1:
            return 0  # Only the device knows.
        return self.scalar_size(leaf) * (vector_length(leaf) if is_vector(leaf) else 1)

    def measure(self, member: Member) -> tuple[int, int, int]:
        """The size, the alignment, and the alignment under the scalar rules."""
        leaf = self.leaf(member.type)
        size = self.leaf_size(leaf, member)
        if leaf is not member.type:
            array = self.of(member.type)
            size = min(array.leaf_start + (size if array.sized else 0), _HUGE)
        if leaf.op == op.TypeStruct:
            struct = self.of(leaf)
            return size, struct.alignment, struct.scalar_alignment
        lanes = 1
        if leaf.op == op.TypeMatrix:
            is_row_major = member.majorness == Decoration.RowMajor
            lanes = element_count(leaf) if is_row_major else vector_length(element_type(leaf))
        elif is_vector(leaf):
            lanes = vector_length(leaf)
        scalar_size = self.scalar_size(leaf)
        return size, scalar_size * (4 if lanes > 2 else lanes), scalar_size

    def add(self, aggregate: Inst) -> None:
        """Types must come in the order of their definitions."""
        layout = AggregateLayout(aggregate)
        if aggregate.op == op.TypeStruct:
            self._fill_struct(layout)
            self.structs.append(layout)
        else:
            self._fill_array(layout)
        self._layouts[aggregate] = layout

    def _fill_array(self, layout: AggregateLayout) -> None:
        array, element = layout.inst, element_type(layout.inst)
        length = integer_value(array_length(array)) if array.op == op.TypeArray else UNKNOWN
        layout.traits = self.traits(element) & ~_STOPS_AT_ARRAYS | (
            0 if array.op == op.TypeArray else HAS_NO_LOCATION_SIZE
        )
        if not self.traits(element) & (HAS_MEMBER_LOCATION | HAS_NO_LOCATION_SIZE):
            layout.locations = min(self.locations(element) * max(length, 1), LOCATION_LIMIT)
        layout.stride = array_stride(array, UNKNOWN)
        by_id = array.decoration(Decoration.ArrayStrideIdEXT)
        if by_id is not None:
            layout.stride = integer_value(by_id.args[-1])
        stride_known = layout.stride != UNKNOWN or by_id is None
        if layout.stride != UNKNOWN or by_id is not None:
            layout.traits |= HAS_LAYOUT
        elif array.op == op.TypeArray:
            layout.traits |= LACKS_ARRAY_STRIDE
        stride = max(layout.stride, 0)
        layout.leaf = element
        layout.stride_divisor = stride
        if is_array(element):
            inner = self.of(element)
            layout.leaf, layout.innermost = inner.leaf, inner.innermost
            layout.stride_divisor = gcd(stride, inner.stride_divisor)
            layout.leaf_start, layout.sized, layout.leaf_room = inner.leaf_start, inner.sized, inner.leaf_room
        if stride_known:
            if stride == 0 or stride < layout.leaf_start:
                layout.leaf_room = -1
            elif layout.sized:
                layout.leaf_room = min(layout.leaf_room, stride - layout.leaf_start)
        if length == UNKNOWN:
            layout.leaf_start, layout.sized = 0, False
        else:
            layout.leaf_start = min(layout.leaf_start + (length - 1) * stride, _HUGE)

    def _fill_struct(self, layout: AggregateLayout) -> None:
        layout.members = members_of(layout.inst)
        layout.block = layout.inst.has_decoration(Decoration.Block)
        layout.buffer_block = layout.inst.has_decoration(Decoration.BufferBlock)
        traits = HAS_BLOCK | HAS_LAYOUT if layout.block or layout.buffer_block else 0
        if self._context.has(Capability.DescriptorHeapEXT):
            _resolve_offsets(layout)
        previous_offset = 0
        for member in layout.members:
            size, alignment, scalar_alignment = self.measure(member)
            traits |= self.traits(member.type)
            if member.offset != UNKNOWN or member.has_offset_id or member.matrix_stride != UNKNOWN:
                traits |= HAS_LAYOUT
            if member.offset == UNKNOWN and not member.has_offset_id:
                traits |= LACKS_OFFSET
            if self.leaf(member.type).op == op.TypeMatrix:
                # As in spirv-val, what follows a struct may overlap its final matrix: HLSL packs data there.
                size = self.of(member.type).leaf_start if is_array(member.type) else 0
                traits |= LACKS_MATRIX_STRIDE if member.matrix_stride == UNKNOWN else 0
                traits |= LACKS_MAJORNESS if member.majorness == UNKNOWN else 0
            if member.location != UNKNOWN:
                traits |= HAS_MEMBER_LOCATION
            if member.builtin != UNKNOWN:
                layout.builtin_count += 1
                if layout.builtins is _NO_MEMBERS:
                    layout.builtins = [member]
                elif all(other.builtin != member.builtin for other in layout.builtins):
                    layout.builtins.append(member)
            if member.offset < previous_offset:
                layout.in_offset_order = False
            previous_offset = member.offset
            layout.locations = min(layout.locations + self.locations(member.type), LOCATION_LIMIT)
            layout.size = max(member.offset, 0) + size
            if self.relaxed and is_vector(member.type):  # As in spirv-val, which relaxes the struct with it.
                alignment = scalar_alignment
            layout.alignment = max(layout.alignment, alignment)
            layout.scalar_alignment = max(layout.scalar_alignment, scalar_alignment)
        layout.traits = traits


def _resolve_offsets(struct: AggregateLayout) -> None:
    """An offset that is given by a plain constant is as good as a literal one."""
    for annotation in struct.inst.decorations or NO_ARGS:
        if annotation.op == op.MemberDecorateIdEXT and member_decoration_kind(annotation) == Decoration.OffsetIdEXT:
            if decorated_member(annotation) < len(struct.members):
                struct.members[decorated_member(annotation)].offset = integer_value(annotation.args[-1])


def vector_length(vector: Inst) -> int:
    return element_count(vector) if vector.op == op.TypeVector else max(integer_value(array_length(vector)), 1)
