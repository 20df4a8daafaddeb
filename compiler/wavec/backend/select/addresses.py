"""Selects the instructions that compute pointers."""

from __future__ import annotations

from wavec.backend import program as wave
from wavec.backend.layout import STRUCT, Layout
from wavec.backend.select.builder import ZERO, CannotSelectError, Num, constant, word
from wavec.backend.select.context import Selection
from wavec.backend.select.indexes import add_index, can_split
from wavec.backend.select.layouts import member_of
from wavec.backend.select.opaque import select_opaque
from wavec.backend.select.pointers import HANDLE, REGISTERS, Pointer, add_words, scaled
from wavec.backend.select.variables import image_type
from wavec.ir.arithmetic import to_signed
from wavec.ir.core import Inst
from wavec.ir.device_operands import heap_binding
from wavec.ir.memory_layout import array_stride
from wavec.ir.operands import sampled_type
from wavec.ir.types import pointee
from wavec.spirv import op
from wavec.spirv.enums import Dim

_UNTYPED_CHAINS = (
    op.UntypedAccessChainKHR,
    op.UntypedInBoundsAccessChainKHR,
    op.UntypedPtrAccessChainKHR,
    op.UntypedInBoundsPtrAccessChainKHR,
)
_ELEMENT_CHAINS = (
    op.PtrAccessChain,
    op.InBoundsPtrAccessChain,
    op.UntypedPtrAccessChainKHR,
    op.UntypedInBoundsPtrAccessChainKHR,
)
ACCESS_CHAINS = (op.AccessChain, op.InBoundsAccessChain, op.PtrAccessChain, op.InBoundsPtrAccessChain, *_UNTYPED_CHAINS)


def select_access_chain(selection: Selection, inst: Inst) -> None:
    is_untyped = inst.op in _UNTYPED_CHAINS
    base, indexes = inst.args[1 if is_untyped else 0], inst.args[2 if is_untyped else 1 :]
    if is_untyped and not selection.shared.is_measured and (binding := heap_binding(inst)) >= 0:
        source = selection.variables.heap(inst.args[0].args[0], binding)
    else:
        source = selection.pointer(base)
    pointer = source.with_base(source.base)
    layout = selection.layouts.of[inst.args[0]] if is_untyped and not source.levels else source.layout
    if layout is None:
        raise CannotSelectError("an untyped pointer is indexed without a type")
    if inst.op in _ELEMENT_CHAINS:
        _advance(selection, pointer, selection.number(indexes[0]), array_stride(base.result_type()) or layout.size, 0)
        indexes = indexes[1:]
    for index in indexes:
        number = selection.number(index)
        is_element = number.bits() < 0 and not pointer.levels and len(layout.members) > 0
        if is_element and selection.shared.splits_addresses and can_split(pointer, index):
            add_index(selection, pointer, index, layout.stride)
            layout = layout.members[0]
        else:
            layout = _step(selection, pointer, layout, number)
    pointer.layout = layout
    selection.define_pointer(inst, pointer)


def select_buffer_pointer(selection: Selection, inst: Inst) -> None:
    if selection.shared.is_measured or (descriptor := selection.pointer(inst.args[0])).space != HANDLE:
        select_opaque(selection, inst)
        return
    content = pointee(inst.type)
    layout = None if content is None else selection.layouts.of[content]
    selection.define_pointer(inst, Pointer(wave.BUFFER, layout, [descriptor.base[0], ZERO]))


def _step(selection: Selection, pointer: Pointer, layout: Layout, index: Num) -> Layout:
    builder = selection.builder
    if pointer.levels:
        index = as_word(selection, index)
        pointer.levels = pointer.levels[1:]
        for length in pointer.levels:
            index = scaled(builder, index, length)
        pointer.base = [add_words(builder, pointer.base[0], index.regs[0]), *pointer.base[1:]]
        return layout
    if pointer.space == REGISTERS:
        member, first = member_of(layout, index.bits())
        pointer.offset += first
        return member
    if layout.kind == STRUCT:
        pointer.offset += layout.offsets[index.bits()]
        return layout.members[index.bits()]
    if not layout.members:
        raise CannotSelectError("an opaque object is indexed")
    _advance(selection, pointer, index, layout.stride, layout.count)
    return layout.members[0]


def _advance(selection: Selection, pointer: Pointer, index: Num, stride: int, count: int) -> None:
    builder, bits = selection.builder, index.bits()
    if bits >= 0 and to_signed(bits, index.width) >= 0 and (not count or bits < count):
        pointer.offset += bits * stride
    elif pointer.space == wave.PHYSICAL:
        index = as_word(selection, index) if count else index
        distance = scaled(builder, builder.resize(index, 64, op.SConvert), stride)
        pointer.base = builder.alu(op.IAdd, [Num(pointer.base, 64), distance]).regs
    else:
        distance = scaled(builder, as_word(selection, index), stride)
        pointer.base = [*pointer.base[:-1], add_words(builder, pointer.base[-1], distance.regs[0])]


def as_word(selection: Selection, index: Num) -> Num:
    return selection.builder.resize(index, 32, op.SConvert)


def select_array_length(selection: Selection, inst: Inst) -> None:
    builder, is_untyped = selection.builder, inst.op == op.UntypedArrayLengthKHR
    pointer = selection.pointer(inst.args[-1])
    layout = selection.layouts.of[inst.args[0]] if is_untyped else pointer.layout
    if layout is None or pointer.space != wave.BUFFER:
        builder.cannot_simulate("it takes the length of an array that is not in a bound buffer")
        selection.define(inst, selection.undefined(inst))
        return
    member = inst.literals[0]
    scalar = selection.is_uniform(inst)
    size = builder.emit(
        wave.BUFFER_SIZE, wave.SALU if scalar else wave.VALU, builder.result_regs(32, scalar), pointer.base[:1]
    )
    rest = builder.alu(op.ISub, [word(size.dests[0]), constant(pointer.offset + layout.offsets[member])])
    length = builder.alu(op.UDiv, [rest, constant(max(layout.members[member].stride, 1))])
    selection.define(inst, builder.resize(length, selection.width(inst)).regs)


def select_texel_pointer(selection: Selection, inst: Inst) -> None:
    builder, is_untyped, content = selection.builder, inst.op == op.UntypedImageTexelPointerEXT, pointee(inst.type)
    if is_untyped and selection.shared.is_measured:
        select_opaque(selection, inst)
        return
    image = inst.args[0] if is_untyped else pointee(inst.args[0].type)
    if image is None or (content is None and not is_untyped):
        raise CannotSelectError("a texel pointer is untyped")
    handle, coordinate, sample = inst.args[-3:]
    coordinates = [builder.resize(number, 32, op.SConvert).regs[0] for number in selection.numbers(coordinate)]
    described = image_type(image)
    if described.arrayed and described.dim == Dim._1D:
        coordinates.insert(1, ZERO)
    samples = builder.resize(selection.number(sample), 32).regs
    base = [selection.pointer(handle).base[0], *[*coordinates, ZERO, ZERO][:3], *samples]
    pointer = Pointer(wave.TEXEL, selection.layouts.of[content or sampled_type(image)], base)
    pointer.image_type = described
    selection.define_pointer(inst, pointer)


def select_pointer_comparison(selection: Selection, inst: Inst) -> None:
    builder = selection.builder
    first, second = inst.args
    left, right = selection.words(first), selection.words(second)
    if inst.op != op.PtrDiff:
        comparison = op.IEqual if inst.op == op.PtrEqual else op.INotEqual
        selection.define(inst, builder.alu(comparison, [Num(left, 64), Num(right, 64)], 1).regs)
        return
    layout = selection.pointer(first).layout
    stride = array_stride(first.result_type()) or (1 if layout is None else layout.size)
    distance = builder.alu(op.SDiv, [builder.alu(op.ISub, [word(left[1]), word(right[1])]), constant(stride)])
    selection.define(inst, builder.resize(distance, selection.width(inst), op.SConvert).regs)
