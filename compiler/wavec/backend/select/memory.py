"""Selects loads, stores and atomics."""

from __future__ import annotations

from typing import Final

from wavec.backend import layout as kinds
from wavec.backend import program as wave
from wavec.backend.layout import Layout
from wavec.backend.program import Access, Reg
from wavec.backend.select.builder import WORD_MASK, ZERO, CannotSelectError, Num, constant, word
from wavec.backend.select.context import OPTIMISED, Selection
from wavec.backend.select.layouts import MAX_VALUE_WORDS
from wavec.backend.select.pointers import HANDLE, REGISTERS, Pointer, add_words
from wavec.ir.core import Inst
from wavec.ir.operands import copy_source, initializer_of, pointer_of, stored_value
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel

_MAX_RUN: Final = 4  # The elements that one instruction moves.

Run = tuple[int, Layout, int]
"""The offset, layout and number of some consecutive scalars."""


def select_load(selection: Selection, inst: Inst) -> None:
    pointer = selection.pointer(pointer_of(inst))
    layout = _layout_at(selection, pointer_of(inst), pointer, inst)
    words = load(selection, pointer, layout, selection.is_uniform(inst), selection.shared.memory.is_plain(inst))
    divergence = selection.shared.divergence
    if selection.builder.uses_scalar_unit and divergence is not None and divergence.is_affine(inst):
        for component in range(len(words) if selection.width(inst) == 32 else 0):
            if divergence.stride(inst, component) == 0:  # Such as the row of an invocation's id.
                words[component] = selection.builder.in_scalar(words[component])
    selection.define(inst, words)


def select_store(selection: Selection, inst: Inst) -> None:
    value = stored_value(inst)
    store_value(selection, pointer_of(inst), value, selection.words(value), selection.shared.memory.is_plain(inst))


def store_value(
    selection: Selection, address: Inst, typed_like: Inst, words: list[Reg], is_plain: bool = False
) -> None:
    pointer = selection.pointer(address)
    store(selection, pointer, _layout_at(selection, address, pointer, typed_like), words, is_plain)


def select_copy_memory(selection: Selection, inst: Inst) -> None:
    target, source = selection.pointer(pointer_of(inst)), selection.pointer(copy_source(inst))
    layout = source.layout or target.layout
    if layout is None:
        raise CannotSelectError("memory is copied between untyped pointers")
    is_plain = selection.shared.memory.is_plain(inst)
    store(selection, target, target.layout or layout, load(selection, source, layout, False, is_plain), is_plain)


def select_variable(selection: Selection, inst: Inst) -> None:
    if initializer_of(inst) is not None:
        initialise(selection, inst)


def initialise(selection: Selection, variable: Inst) -> None:
    initializer = initializer_of(variable)
    if initializer is not None:
        store_value(selection, variable, initializer, selection.words(initializer))


def _layout_at(selection: Selection, address: Inst, pointer: Pointer, value: Inst) -> Layout:
    layout = pointer.layout
    return layout if layout is not None and address.result_type().op == op.TypePointer else selection.layout(value)


def load(selection: Selection, pointer: Pointer, layout: Layout, is_uniform: bool, is_plain: bool = False) -> list[Reg]:
    builder = selection.builder
    if pointer.space == REGISTERS:
        return [builder.copy(reg, reg.file) for reg in pointer.base[pointer.offset : pointer.offset + layout.words]]
    if pointer.space == HANDLE:
        return _load_handles(selection, pointer, layout)
    if pointer.levels:
        raise CannotSelectError("a whole array of buffers is loaded")
    scalar = is_uniform and pointer.space in (wave.BUFFER, wave.PHYSICAL, wave.INPUT, wave.SHARED)
    address = _address(pointer)
    if scalar and pointer.space != wave.SHARED:
        address = [builder.in_scalar(reg) for reg in address]
    words: list[Reg] = []
    for offset, leaf, count in _runs(selection, pointer.space, layout):
        dests = builder.result_regs(32 * leaf.words * count, scalar)
        instruction = builder.emit(wave.LOAD, _unit(selection, pointer.space, scalar), dests, list(address))
        instruction.access = _access(pointer, offset, leaf, is_plain)
        if leaf.kind == kinds.BOOL:
            dests = [builder.alu(op.INotEqual, [word(reg), constant(0)], 1).regs[0] for reg in dests]
        words += dests
    return words


def _load_handles(selection: Selection, pointer: Pointer, layout: Layout) -> list[Reg]:
    """A combined image and sampler gives one descriptor for both."""
    count = 1
    for length in pointer.levels:
        count *= length
    if count > MAX_VALUE_WORDS:
        raise CannotSelectError("a whole array of descriptors is loaded")
    descriptors = [add_words(selection.builder, pointer.base[0], constant(index).regs[0]) for index in range(count)]
    return [descriptor for descriptor in descriptors for _ in range(layout.words)]


def store(selection: Selection, pointer: Pointer, layout: Layout, words: list[Reg], is_plain: bool = False) -> None:
    builder = selection.builder
    if pointer.space == REGISTERS:
        for position in range(len(words)):
            builder.assign(pointer.base[pointer.offset + position], words[position])
        return
    if pointer.space == HANDLE or pointer.levels:
        raise CannotSelectError("a descriptor is written")
    position = 0
    for offset, leaf, count in _runs(selection, pointer.space, layout):
        data = words[position : position + leaf.words * count]
        position += len(data)
        if leaf.kind == kinds.BOOL:
            data = [builder.select(Num([reg], 1), constant(1), constant(0)).regs[0] for reg in data]
        instruction = builder.emit(
            wave.STORE, wave.LDS if pointer.space == wave.SHARED else wave.VMEM, [], _address(pointer) + data
        )
        instruction.access = _access(pointer, offset, leaf, is_plain)


def select_atomic(selection: Selection, inst: Inst) -> None:
    builder, pointer = selection.builder, selection.pointer(pointer_of(inst))
    data = inst.args[4:] if inst.op in (op.AtomicCompareExchange, op.AtomicCompareExchangeWeak) else inst.args[3:]
    layout = selection.layout(data[0] if inst.type is None else inst)
    if pointer.space < 0 or pointer.levels:
        raise CannotSelectError("an atomic works on a descriptor")
    if layout.kind == kinds.ARRAY:
        builder.cannot_simulate("it uses atomics on vectors")
    sources = _address(pointer) + [reg for value in data for reg in selection.words(value)]
    dests = [] if inst.type is None else builder.result_regs(32 * layout.words, False)
    instruction = builder.emit(
        wave.ATOMIC, wave.LDS if pointer.space == wave.SHARED else wave.VMEM, dests, sources, inst.op
    )
    instruction.access = _access(pointer, 0, layout, False)
    if dests:
        selection.define(inst, dests)


def _has_base(pointer: Pointer) -> bool:
    offset = pointer.base[-1]
    return pointer.uniform is not ZERO and (offset.file != wave.CONSTANT or offset.number != 0)


def _address(pointer: Pointer) -> list[Reg]:
    if pointer.uniform is ZERO:
        return pointer.base
    return [*pointer.base, pointer.uniform] if _has_base(pointer) else [pointer.base[0], pointer.uniform]


def _access(pointer: Pointer, offset: int, leaf: Layout, is_plain: bool) -> Access:
    offset += pointer.offset
    if pointer.space != wave.PHYSICAL:
        offset = min(offset, WORD_MASK & ~0xFF)  # Out of bounds must stay so.
        offset = (offset + pointer.bias) & WORD_MASK
    access = Access(pointer.space, offset, leaf.size, leaf.kind)
    # Inputs and outputs never combine, and are no reason to keep others apart.
    access.has_base, access.is_plain = _has_base(pointer), is_plain or pointer.space in (wave.INPUT, wave.OUTPUT)
    access.image_type = pointer.image_type
    return access


def _unit(selection: Selection, space: int, scalar: bool) -> int:
    if space == wave.INPUT and selection.builder.program.model in (ExecutionModel.Fragment, ExecutionModel.GLCompute):
        return wave.SALU if scalar else wave.VALU
    return wave.LDS if space == wave.SHARED else wave.SMEM if scalar else wave.VMEM


def _runs(selection: Selection, space: int, layout: Layout) -> list[Run]:
    # Inputs are interpolated one by one, so those that nothing uses cost nothing.
    longest = 1 if space == wave.INPUT and selection.mode == OPTIMISED else _MAX_RUN
    runs: list[Run] = []
    for offset, leaf in selection.layouts.leaves(layout):
        if runs:
            start, first, count = runs[-1]
            if (
                count < longest
                and leaf.kind == first.kind
                and leaf.size == first.size
                and offset == start + count * leaf.size
            ):
                runs[-1] = (start, first, count + 1)
                continue
        runs.append((offset, leaf, 1))
    return runs
