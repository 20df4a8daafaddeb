"""The instructions that compute pointers. An index past the end of its array gives an undefined one."""

from __future__ import annotations

from typing import Final

from wavec.ir.arithmetic import to_signed
from wavec.ir.core import Inst
from wavec.ir.device_operands import heap_binding
from wavec.ir.memory_layout import array_stride
from wavec.ir.types import pointee, storage_class
from wavec.simulator.code import NOT_CONSTANT, ZERO
from wavec.simulator.engine import isa
from wavec.simulator.number_types import I32, U32, U64, CannotRunError, width_in
from wavec.simulator.reference.context import IN_ROWS, Pointer, Translation
from wavec.simulator.reference.shapes import Shape
from wavec.simulator.reference.variables import heap_pointer
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass

_UNTYPED: Final = (
    op.UntypedAccessChainKHR,
    op.UntypedInBoundsAccessChainKHR,
    op.UntypedPtrAccessChainKHR,
    op.UntypedInBoundsPtrAccessChainKHR,
)
_STEPPING: Final = (
    op.PtrAccessChain,
    op.InBoundsPtrAccessChain,
    op.UntypedPtrAccessChainKHR,
    op.UntypedInBoundsPtrAccessChainKHR,
)
CHAINS: Final = [op.AccessChain, op.InBoundsAccessChain, *_UNTYPED, *_STEPPING]
_LARGEST_BUFFER: Final = 1 << 31


def translate_chain(translation: Translation, inst: Inst) -> None:
    first = 1 if inst.op in _UNTYPED else 0
    base = inst.args[first]
    if (binding := heap_binding(inst)) >= 0:
        pointer = heap_pointer(translation, inst.args[0].args[0], binding)
    else:
        pointer = translation.pointer(base).copy()
    shape = translation.shapes.of[inst.args[0]] if first and not pointer.levels else pointer.shape
    if shape is None:
        raise CannotRunError("an untyped pointer is indexed without a type")
    if inst.op in _STEPPING:
        first += 1
        stride = shape.rows if pointer.storage in IN_ROWS else array_stride(base.result_type()) or shape.size
        index = inst.args[first]
        step = translation.code.value(
            isa.INDEX, translation.address(pointer), translation.row(index), x=stride, y=translation.type(index)
        )
        pointer.base, pointer.offset = step, 0
    for slot in range(first + 1, len(inst.args)):
        if pointer.levels:
            _choose_descriptor(translation, pointer, inst.args[slot])
        elif shape.is_struct:
            member = translation.known.number(inst.args[slot])
            pointer.offset += shape.first_rows[member] if pointer.storage in IN_ROWS else shape.offsets[member]
            pointer.is_ordered = pointer.is_ordered or member in shape.ordered_members
            shape = shape.members[member]
        elif shape.members:
            _choose_element(translation, pointer, shape, inst.args[slot])
            shape = shape.members[0]
        else:
            raise CannotRunError("an opaque object is indexed")
    pointer.shape = shape
    translation.pointers[inst] = pointer


def translate_buffer_pointer(translation: Translation, inst: Inst) -> None:
    pointer, content = translation.pointer(inst.args[0]).copy(), pointee(inst.type)
    pointer.storage, pointer.shape = (
        storage_class(inst.type),
        None if content is None else translation.shapes.of[content],
    )
    pointer.is_ordered = inst.has_decoration(Decoration.Coherent) or inst.has_decoration(Decoration.Volatile)
    translation.pointers[inst] = pointer


def checked_index(translation: Translation, base: int, index: Inst, stride: int, limit: int) -> int:
    """`limit` is a row."""
    return translation.code.value(
        isa.INDEX, base, translation.row(index), limit, x=stride, y=translation.type(index), z=1
    )


def _choose_descriptor(translation: Translation, pointer: Pointer, index: Inst) -> None:
    code, stride = translation.code, 1 << isa.ELEMENT_SHIFT
    limit, pointer.levels = pointer.levels[0] or isa.ELEMENTS, pointer.levels[1:]
    for length in pointer.levels:
        stride *= length
    pointer.base = code.same(
        op.IAdd, U64, pointer.base, checked_index(translation, ZERO, index, stride, code.constant(limit))
    )


def _choose_element(translation: Translation, pointer: Pointer, array: Shape, index: Inst) -> None:
    code, row, length = translation.code, translation.row(index), array.length
    stride = array.members[0].rows if pointer.storage in IN_ROWS else array.stride
    count = array.count or _LARGEST_BUFFER // max(stride, 1)
    bits = code.bits_of(row)
    if bits != NOT_CONSTANT and 0 <= to_signed(bits, width_in(translation.type(index))) < count:
        pointer.offset += bits * stride
    elif pointer.storage == StorageClass.PhysicalStorageBuffer and not array.count:
        pointer.base = code.value(isa.INDEX, pointer.base, row, x=stride, y=translation.type(index))
    else:
        limit = code.constant(count)
        if length is not None and length.op != op.Constant:  # The check then depends on the specialization.
            limit = code.select(translation.row(length), limit, limit)
        pointer.base = checked_index(translation, pointer.base, index, stride, limit)


def translate_array_length(translation: Translation, inst: Inst) -> None:
    code, pointer = translation.code, translation.pointer(inst.args[-1])
    block = translation.shapes.of[inst.args[0]] if inst.op == op.UntypedArrayLengthKHR else pointer.shape
    if block is None or pointer.storage == StorageClass.PhysicalStorageBuffer:
        raise CannotRunError("it takes the length of an array that is not in a bound buffer")
    start, stride = pointer.offset + block.offsets[inst.literals[0]], max(block.members[inst.literals[0]].stride, 1)
    if pointer.region is not None:
        pointer.region.tail = max(pointer.region.tail or (0, 0), (start, stride))
    rest = code.same(op.ISub, U32, code.value(isa.SIZE, pointer.base), code.constant(start & isa.OFFSET))
    translation.values[inst] = [code.same(op.UDiv, U32, rest, code.constant(stride))]


def translate_pointer_comparison(translation: Translation, inst: Inst) -> None:
    code, first = translation.code, inst.args[0]
    left, right = translation.row(first), translation.row(inst.args[1])
    if inst.op != op.PtrDiff:
        translation.values[inst] = [code.test(op.IEqual if inst.op == op.PtrEqual else op.INotEqual, U64, left, right)]
        return
    shape = translation.pointer(first).shape
    stride = array_stride(first.result_type()) or (1 if shape is None else shape.size)
    distance = code.same(op.SDiv, I32, code.alu(op.ISub, U64, U32, left, right), code.constant(stride))
    translation.values[inst] = [code.resized(distance, I32, translation.type(inst))]
