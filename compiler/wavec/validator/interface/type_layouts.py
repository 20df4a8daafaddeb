"""Sizes, alignments and decorations of struct and array types, each worked out once from those of its parts."""

from __future__ import annotations

from math import gcd
from typing import Final, final

from wavec.ir.core import Inst, is_member_decoration
from wavec.ir.operands import addressing_model, array_length, element_count, element_type, storage_of, width_of
from wavec.ir.types import UNKNOWN, integer_value
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, Capability, Decoration, StorageClass
from wavec.validator.context import Context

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
class Member:
    def __init__(self, index: int, member_type: Inst) -> None:
        self.index = index
        self.type = member_type
        self.offset = UNKNOWN
        self.matrix_stride = UNKNOWN
        self.majorness = UNKNOWN
        self.location = UNKNOWN
        self.component = 0
        self.builtin = UNKNOWN
        self.has_offset_id = False
        self.patch = False
        self.per_primitive = False
        self.size = 0
        self.alignment = 1
        self.scalar_alignment = 1


@final
class Shape:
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
class Shapes:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._shapes: dict[Inst, Shape] = {}
        self.structs: list[Shape] = []

    def of(self, aggregate: Inst) -> Shape:
        return self._shapes[aggregate]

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
        return self.scalar_size(leaf) * (vector_length(leaf) if is_vector(leaf) else 1)

    def measure(self, member: Member) -> None:
        leaf = self.leaf(member.type)
        member.size = self.leaf_size(leaf, member)
        if leaf is not member.type:
            array = self.of(member.type)
            member.size = min(array.leaf_start + (member.size if array.sized else 0), _HUGE)
        if leaf.op == op.TypeStruct:
            struct = self.of(leaf)
            member.alignment = struct.alignment
            member.scalar_alignment = struct.scalar_alignment
            return
        lanes = 1
        if leaf.op == op.TypeMatrix:
            lanes = (
                element_count(leaf) if member.majorness == Decoration.RowMajor else vector_length(element_type(leaf))
            )
        elif is_vector(leaf):
            lanes = vector_length(leaf)
        member.scalar_alignment = self.scalar_size(leaf)
        member.alignment = member.scalar_alignment * (4 if lanes > 2 else lanes)

    def add(self, aggregate: Inst) -> None:
        """Types must come in the order of their definitions."""
        shape = Shape(aggregate)
        if aggregate.op == op.TypeStruct:
            self._fill_struct(shape)
            self.structs.append(shape)
        else:
            self._fill_array(shape)
        self._shapes[aggregate] = shape

    def _fill_array(self, shape: Shape) -> None:
        array, element = shape.inst, element_type(shape.inst)
        length = integer_value(array_length(array)) if array.op == op.TypeArray else UNKNOWN
        shape.traits = self.traits(element) & ~_STOPS_AT_ARRAYS | (
            0 if array.op == op.TypeArray else HAS_NO_LOCATION_SIZE
        )
        if not self.traits(element) & (HAS_MEMBER_LOCATION | HAS_NO_LOCATION_SIZE):
            shape.locations = min(self.locations(element) * max(length, 1), LOCATION_LIMIT)
        decoration = array.decoration(Decoration.ArrayStride)
        stride_known = decoration is not None or not array.has_decoration(Decoration.ArrayStrideIdEXT)
        if decoration is not None:
            shape.stride = decoration.literals[1]
            shape.traits |= HAS_LAYOUT
        elif stride_known and array.op == op.TypeArray:
            shape.traits |= LACKS_ARRAY_STRIDE
        stride = max(shape.stride, 0)
        shape.leaf = element
        shape.stride_divisor = stride
        if is_array(element):
            inner = self.of(element)
            shape.leaf, shape.innermost = inner.leaf, inner.innermost
            shape.stride_divisor = gcd(stride, inner.stride_divisor)
            shape.leaf_start, shape.sized, shape.leaf_room = inner.leaf_start, inner.sized, inner.leaf_room
        if stride_known:
            if shape.stride == 0 or stride < shape.leaf_start:
                shape.leaf_room = -1
            elif shape.sized:
                shape.leaf_room = min(shape.leaf_room, stride - shape.leaf_start)
        if length == UNKNOWN:
            shape.leaf_start, shape.sized = 0, False
        else:
            shape.leaf_start = min(shape.leaf_start + (length - 1) * stride, _HUGE)

    def _fill_struct(self, shape: Shape) -> None:
        types = shape.inst.args
        members = shape.members = [Member(index, types[index]) for index in range(len(types))]
        traits = 0
        decorations = shape.inst.decorations
        if decorations is not None:
            for annotation in decorations:
                literals = annotation.literals
                if is_member_decoration(annotation):
                    if literals[0] < len(members):
                        _note(members[literals[0]], literals)
                elif literals[0] == Decoration.Block or literals[0] == Decoration.BufferBlock:
                    shape.block = shape.block or literals[0] == Decoration.Block
                    shape.buffer_block = shape.buffer_block or literals[0] == Decoration.BufferBlock
                    traits |= HAS_BLOCK | HAS_LAYOUT
        previous_offset = 0
        for member in members:
            self.measure(member)
            traits |= self.traits(member.type)
            if member.offset != UNKNOWN or member.matrix_stride != UNKNOWN:
                traits |= HAS_LAYOUT
            if member.offset == UNKNOWN and not member.has_offset_id:
                traits |= LACKS_OFFSET
            size = member.size
            if self.leaf(member.type).op == op.TypeMatrix:
                # As in spirv-val, what follows a struct may overlap its final matrix: HLSL packs data there.
                size = self.of(member.type).leaf_start if is_array(member.type) else 0
                traits |= LACKS_MATRIX_STRIDE if member.matrix_stride == UNKNOWN else 0
                traits |= LACKS_MAJORNESS if member.majorness == UNKNOWN else 0
            if member.location != UNKNOWN:
                traits |= HAS_MEMBER_LOCATION
            if member.builtin != UNKNOWN:
                shape.builtin_count += 1
                if shape.builtins is _NO_MEMBERS:
                    shape.builtins = [member]
                elif not _has_builtin(shape.builtins, member.builtin):
                    shape.builtins.append(member)
            if member.offset < previous_offset:
                shape.in_offset_order = False
            previous_offset = member.offset
            shape.locations = min(shape.locations + self.locations(member.type), LOCATION_LIMIT)
            shape.size = max(member.offset, 0) + size
            shape.alignment = max(shape.alignment, member.alignment)
            shape.scalar_alignment = max(shape.scalar_alignment, member.scalar_alignment)
        shape.traits = traits


def _note(member: Member, literals: list[int]) -> None:
    kind = literals[1]
    if kind == Decoration.Offset:
        member.offset = literals[2]
    elif kind == Decoration.MatrixStride:
        member.matrix_stride = literals[2]
    elif kind == Decoration.RowMajor or kind == Decoration.ColMajor:
        member.majorness = kind
    elif kind == Decoration.BuiltIn:
        member.builtin = literals[2]
    elif kind == Decoration.Location:
        member.location = literals[2]
    elif kind == Decoration.Component:
        member.component = literals[2]
    elif kind == Decoration.OffsetIdEXT:
        member.has_offset_id = True
    elif kind == Decoration.Patch:
        member.patch = True
    elif kind == Decoration.PerPrimitiveEXT:
        member.per_primitive = True


def _has_builtin(members: list[Member], builtin: int) -> bool:
    return any(member.builtin == builtin for member in members)


def is_array(data: Inst) -> bool:
    return data.op == op.TypeArray or data.op == op.TypeRuntimeArray


def is_vector(data: Inst) -> bool:
    return data.op == op.TypeVector or data.op == op.TypeVectorIdEXT


def vector_length(vector: Inst) -> int:
    return element_count(vector) if vector.op == op.TypeVector else max(integer_value(array_length(vector)), 1)
