"""Pointers as selection knows them: a space, some registers and a constant offset."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import program as wave
from wavec.backend.layout import Layout
from wavec.backend.program import ImageType, Reg
from wavec.backend.select.builder import ZERO, Builder, CannotSelectError, Num, constant, word
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

# Spaces that need no memory instruction.
REGISTERS: Final = -1  # `base` is the variable's registers, and `offset` counts registers.
HANDLE: Final = -2  # `base` is the descriptor, which is also what a load gives.

_SPACES: Final = {
    StorageClass.Uniform: wave.BUFFER,
    StorageClass.StorageBuffer: wave.BUFFER,
    StorageClass.PushConstant: wave.BUFFER,
    StorageClass.PhysicalStorageBuffer: wave.PHYSICAL,
    StorageClass.Workgroup: wave.SHARED,
    StorageClass.Function: wave.SCRATCH,
    StorageClass.Private: wave.SCRATCH,
    StorageClass.Input: wave.INPUT,
    StorageClass.Output: wave.OUTPUT,
}
_NO_LEVELS: Final[list[int]] = []


@final
class Pointer:
    def __init__(self, space: int, layout: Layout | None, base: list[Reg], offset: int = 0) -> None:
        self.space = space
        self.layout = layout  # None for an untyped pointer.
        self.base = base
        self.offset = offset
        self.uniform = ZERO  # A further offset into a buffer, in a scalar register.
        self.bias = 0  # A further constant offset. Unlike `offset`, it wraps at 32 bits.
        self.is_affine = False  # Whether the last of `base` may yet be recomputed from a scalar register.
        self.image_type: ImageType | None = None  # Of a texel.
        self.levels = _NO_LEVELS  # The lengths of the arrays of descriptors that are still to be indexed.

    def with_base(self, base: list[Reg]) -> Pointer:
        moved = Pointer(self.space, self.layout, base, self.offset)
        moved.uniform, moved.bias, moved.is_affine, moved.levels = self.uniform, self.bias, self.is_affine, self.levels
        moved.image_type = self.image_type
        return moved


def space_of(storage: int) -> int:
    return _SPACES.get(storage, wave.OTHER)


def pointer_from_words(storage: int, layout: Layout | None, words: list[Reg]) -> Pointer:
    space = space_of(storage)
    return Pointer(space, layout, words if wave.ADDRESS_SOURCES[space] == 2 else words[1:])


def pointer_words(builder: Builder, pointer: Pointer) -> list[Reg]:
    """The pointer as a value of two registers, for a phi, a store or a cast."""
    if pointer.space == REGISTERS:
        raise CannotSelectError("a pointer to a local variable is used as a value")
    if pointer.space == wave.PHYSICAL:
        address = Num(pointer.base, 64)
        return builder.alu(op.IAdd, [address, constant(pointer.offset, 64)]).regs if pointer.offset else pointer.base
    if pointer.space == HANDLE or pointer.space == wave.TEXEL or pointer.levels:
        builder.cannot_simulate("a pointer to a descriptor or texel is used as a value")
    offset = add_words(builder, whole_base(builder, pointer)[-1], constant(pointer.offset + pointer.bias).regs[0])
    return [pointer.base[0] if pointer.space == wave.BUFFER else ZERO, offset]


def whole_base(builder: Builder, pointer: Pointer) -> list[Reg]:
    """Its registers with the scalar offset added in, and needing no others."""
    if pointer.uniform is ZERO and not pointer.is_affine:
        return pointer.base
    offset = add_words(builder, pointer.base[-1], pointer.uniform)
    return [*pointer.base[:-1], builder.copy(offset, wave.VECTOR) if offset is pointer.base[-1] else offset]


def add_words(builder: Builder, left: Reg, right: Reg) -> Reg:
    if left.file == wave.CONSTANT and right.file == wave.CONSTANT:
        return constant(left.number + right.number).regs[0]
    if left.file == wave.CONSTANT and left.number == 0:
        return right
    if right.file == wave.CONSTANT and right.number == 0:
        return left
    return builder.alu(op.IAdd, [word(left), word(right)]).regs[0]


def scaled(builder: Builder, index: Num, stride: int) -> Num:
    if index.bits() >= 0:
        return constant(index.bits() * stride, index.width)
    if stride == 1:
        return index
    if stride and stride & (stride - 1) == 0:
        return builder.alu(op.ShiftLeftLogical, [index, constant(stride.bit_length() - 1)])
    return builder.alu(op.IMul, [index, constant(stride, index.width)])
