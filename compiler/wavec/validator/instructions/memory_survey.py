"""Facts about a whole module that the memory rules share, each worked out once."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import NO_ARGS, Inst, is_member_decoration
from wavec.ir.operands import base_of, element_type, width_of
from wavec.ir.types import is_pointer, storage_class
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, Capability, Decoration, StorageClass
from wavec.spirv.opcode_traits import opcode_set, opcodes_named
from wavec.validator.context import Context
from wavec.validator.instructions.composite import HAS_ELEMENTS
from wavec.validator.instructions.shapes import is_vector, lanes

# What a type is or holds, not looking through pointers. The first four are also the sizes of its scalars in bytes.
SIZES: Final = 15
STORAGE_ONLY_8: Final = 1 << 4  # Narrow numbers that the module may store but not compute with.
STORAGE_ONLY_16: Final = 1 << 5
ENCODED_FLOAT: Final = 1 << 6  # BFloat16 or FP8.
BOOLEAN: Final = 1 << 7
USER_BOOLEAN: Final = 1 << 8  # One that is not in a structure of built-ins.
RUNTIME_ARRAY: Final = 1 << 9
MATRIX: Final = 1 << 10
HANDLE: Final = 1 << 11
LONG_VECTOR: Final = 1 << 12
BUFFER_POINTER: Final = 1 << 13
WORKGROUP_POINTER: Final = 1 << 14
FIXED_POINTER: Final = 1 << 15  # A logical pointer that can never be variable.
COOPERATIVE_MATRIX: Final = 1 << 16
VECTOR_BY_ID: Final = 1 << 17
DESCRIPTOR: Final = 1 << 18
SUB_BYTE_FLOAT: Final = 1 << 19
STORAGE_ONLY: Final = STORAGE_ONLY_8 | STORAGE_ONLY_16
LOGICAL_POINTER: Final = BUFFER_POINTER | WORKGROUP_POINTER | FIXED_POINTER
_ADDRESS_SIZE: Final = 8
_KIND_OF_COMPOSITE: Final = {
    op.TypeMatrix: MATRIX,
    op.TypeRuntimeArray: RUNTIME_ARRAY,
    op.TypeCooperativeMatrixKHR: COOPERATIVE_MATRIX,
    op.TypeCooperativeMatrixNV: COOPERATIVE_MATRIX,
    op.TypeVectorIdEXT: VECTOR_BY_ID,
}

IS_DESCRIPTOR: Final = opcode_set(
    [op.TypeImage, op.TypeSampler, op.TypeAccelerationStructureKHR, op.TypeTensorARM, op.TypeBufferEXT]
)
"""The types that a descriptor heap can hold."""
IS_UNTYPED_CHAIN: Final = opcode_set(opcodes_named("OpUntypedAccess", "OpUntypedInBounds", "OpUntypedPtr"))


@final
class MemorySurvey:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.addressing = context.addressing_model
        self.logical = self.addressing in (AddressingModel.Logical, AddressingModel.PhysicalStorageBuffer64)
        self.fixed_pointers = LOGICAL_POINTER  # The kinds that this module's capabilities do not let vary.
        if context.has(Capability.VariablePointersStorageBuffer):
            self.fixed_pointers ^= BUFFER_POINTER
        if context.has(Capability.VariablePointers):
            self.fixed_pointers ^= WORKGROUP_POINTER
        self.restricted = 0  # Which of STORAGE_ONLY and ENCODED_FLOAT the module has at all.
        self._contents = [0] * len(context.module.arena)
        self._roots: dict[Inst, Inst] = {}
        for inst in context.module.globals:
            if inst.type is None:
                self._contents[inst.index] = self._classify(inst)

    def contents(self, value_type: Inst) -> int:
        return self._contents[value_type.index]

    def root(self, pointer: Inst) -> Inst:
        """What a pointer is derived from by access chains and copies."""
        path: list[Inst] = []
        while derives_pointer(pointer) and pointer not in self._roots and origin_of(pointer).offset < pointer.offset:
            path.append(pointer)
            pointer = origin_of(pointer)
        pointer = self._roots.get(pointer, pointer)
        for step in path:
            self._roots[step] = pointer
        return pointer

    def _classify(self, inst: Inst) -> int:
        opcode = inst.op
        if is_pointer(inst):
            storage = storage_class(inst)
            if storage == StorageClass.PhysicalStorageBuffer or not self.logical:
                return _ADDRESS_SIZE
            if storage == StorageClass.StorageBuffer:
                return BUFFER_POINTER
            return WORKGROUP_POINTER if storage == StorageClass.Workgroup else FIXED_POINTER
        if opcode == op.TypeInt or opcode == op.TypeFloat:
            return self._classify_number(inst)
        if opcode == op.TypeStruct:
            found = 0
            for member in inst.args:
                found |= _ADDRESS_SIZE if _is_address(member) else self.contents(member)
            return found & ~USER_BOOLEAN if found & BOOLEAN and decorates(inst, Decoration.BuiltIn) else found
        if HAS_ELEMENTS[opcode]:
            found = _ADDRESS_SIZE if _is_address(element_type(inst)) else self.contents(element_type(inst))
            if is_vector(inst) and lanes(inst) > 4:
                found |= LONG_VECTOR
            return found | _KIND_OF_COMPOSITE.get(opcode, 0)
        if opcode == op.TypeBool:
            return BOOLEAN | USER_BOOLEAN
        handle = opcode == op.TypeImage or opcode == op.TypeSampler or opcode == op.TypeSampledImage
        found = HANDLE if handle or opcode == op.TypeAccelerationStructureKHR else 0
        return found | DESCRIPTOR if IS_DESCRIPTOR[opcode] else found

    def _classify_number(self, number: Inst) -> int:
        bits, context = width_of(number), self.context
        restriction = 0
        if number.op == op.TypeFloat and len(number.literals) > 1:
            restriction = ENCODED_FLOAT | SUB_BYTE_FLOAT if bits < 8 else ENCODED_FLOAT
        elif bits < 32 and context.has(Capability.Shader):
            if bits == 8 and not context.has(Capability.Int8):
                restriction = STORAGE_ONLY_8
            elif bits == 16 and not context.has(Capability.Int16 if number.op == op.TypeInt else Capability.Float16):
                restriction = STORAGE_ONLY_16
        self.restricted |= restriction
        return bits >> 3 & SIZES | restriction


def _is_address(member: Inst) -> bool:
    """Such a pointer type may be declared after the composite that holds it."""
    return storage_class(member) == StorageClass.PhysicalStorageBuffer


def derives_pointer(inst: Inst) -> bool:
    """Whether the result points into whatever its `origin_of` points into."""
    return op.AccessChain <= inst.op <= op.PtrAccessChain or inst.op == op.CopyObject or IS_UNTYPED_CHAIN[inst.op] != 0


def origin_of(derived: Inst) -> Inst:
    return derived.args[1] if IS_UNTYPED_CHAIN[derived.op] else base_of(derived)


def decorates(target: Inst, decoration: int) -> bool:
    """Whether the target or one of its members has the decoration."""
    for annotation in target.decorations or NO_ARGS:
        if annotation.literals[1 if is_member_decoration(annotation) else 0] == decoration:
            return True
    return False


def is_block(value_type: Inst) -> bool:
    return value_type.has_decoration(Decoration.Block) or value_type.has_decoration(Decoration.BufferBlock)
