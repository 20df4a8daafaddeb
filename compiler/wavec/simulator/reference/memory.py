"""Loads, stores and atomics."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import copy_source, pointer_of, stored_value
from wavec.simulator.code import NOT_CONSTANT, ZERO
from wavec.simulator.engine import isa
from wavec.simulator.number_types import CannotRunError, is_float
from wavec.simulator.reference.context import IN_ROWS, Pointer, Translation
from wavec.simulator.reference.shapes import Shape, check_rows
from wavec.spirv import op
from wavec.spirv.enums import MemoryAccess, StorageClass

_STRICT: Final = MemoryAccess.Volatile | MemoryAccess.NonPrivatePointer


def is_ordered(pointer: Pointer, mask: int) -> bool:
    """`mask` has the access's memory operands. Shared memory is always coherent, so there only volatility counts."""
    return (
        pointer.is_ordered
        or mask & (MemoryAccess.Volatile if pointer.storage == StorageClass.Workgroup else _STRICT) != 0
    )


def _mask(access: Inst) -> int:
    return access.literals[0] if access.literals else 0


def _shape_at(translation: Translation, address: Inst, pointer: Pointer, value: Inst) -> Shape:
    shape = pointer.shape
    return shape if shape is not None and address.result_type().op == op.TypePointer else translation.shape(value)


def translate_load(translation: Translation, inst: Inst) -> None:
    pointer = translation.pointer(pointer_of(inst))
    shape = _shape_at(translation, pointer_of(inst), pointer, inst)
    translation.values[inst] = load(translation, pointer, shape, is_ordered(pointer, _mask(inst)))


def translate_store(translation: Translation, inst: Inst) -> None:
    pointer, value = translation.pointer(pointer_of(inst)), stored_value(inst)
    shape = _shape_at(translation, pointer_of(inst), pointer, value)
    store(translation, pointer, shape, translation.rows(value), is_ordered(pointer, _mask(inst)))


def translate_copy_memory(translation: Translation, inst: Inst) -> None:
    target, source = translation.pointer(pointer_of(inst)), translation.pointer(copy_source(inst))
    shape = source.shape or target.shape
    if shape is None:
        raise CannotRunError("memory is copied between untyped pointers")
    rows = load(translation, source, shape, is_ordered(source, _mask(inst)))
    store(translation, target, target.shape or shape, rows, is_ordered(target, _mask(inst)))


def load(translation: Translation, pointer: Pointer, shape: Shape, ordered: bool) -> list[int]:
    code = translation.code
    fixed = code.bits_of(pointer.base)
    if pointer.storage in IN_ROWS:
        check_rows(shape)
        if fixed == NOT_CONSTANT or fixed == 0:
            return [code.value(isa.READ_ROW, pointer.base, x=pointer.offset + row) for row in range(shape.rows)]
        return [code.copy(fixed + pointer.offset + row) for row in range(shape.rows)]
    if pointer.levels:
        raise CannotRunError("a whole array of descriptors is loaded")
    if pointer.storage == StorageClass.UniformConstant:
        return [pointer.base] * shape.rows  # A combined image and sampler has one descriptor for both.
    flags, region = _flags(translation, pointer, ordered), pointer.region
    if fixed != NOT_CONSTANT and region is not None and region.sharing == isa.EVERYONE:
        flags |= isa.IS_PARAMETER
    rows: list[int] = []
    for offset, number_type in shape.scalars():
        key = (-1 if region is None else region.number, pointer.offset, is_float(number_type))
        source = 0 if flags & isa.IS_PARAMETER else translation.sources.setdefault(key, len(translation.sources))
        own_flags = flags | source % isa.SOURCES << isa.FLAG_BITS
        rows.append(code.load(pointer.base, ZERO, _signed(pointer.offset + offset), number_type, own_flags))
    return rows


def store(translation: Translation, pointer: Pointer, shape: Shape, rows: list[int], ordered: bool) -> None:
    code = translation.code
    fixed = code.bits_of(pointer.base)
    if pointer.storage in IN_ROWS:
        for position in range(min(len(rows), shape.rows)):
            if fixed == NOT_CONSTANT or fixed == 0:
                code.emit(isa.WRITE_ROW, a=pointer.base, b=rows[position], x=pointer.offset + position)
            else:
                code.assign(fixed + pointer.offset + position, rows[position])
        return
    if pointer.levels or pointer.storage == StorageClass.UniformConstant:
        raise CannotRunError("a descriptor is written")
    flags, scalars = _flags(translation, pointer, ordered), shape.scalars()
    for position in range(len(scalars)):
        offset, number_type = scalars[position]
        code.store(pointer.base, ZERO, _signed(pointer.offset + offset), number_type, flags, rows[position], True)


def _signed(offset: int) -> int:
    return offset if offset < 1 << 62 else (offset + (1 << 63)) % (1 << 64) - (1 << 63)


def _flags(translation: Translation, pointer: Pointer, ordered: bool) -> int:
    if not ordered or pointer.storage == StorageClass.Input:
        return 0
    translation.code.depends_on_waves = True
    return isa.IS_ORDERED


def translate_atomic(translation: Translation, inst: Inst) -> None:
    pointer = translation.pointer(pointer_of(inst))
    data = inst.args[4:] if inst.op in (op.AtomicCompareExchange, op.AtomicCompareExchangeWeak) else inst.args[3:]
    shape = translation.shape(data[0] if inst.type is None else inst)
    if shape.members or pointer.storage in IN_ROWS or pointer.levels:
        raise CannotRunError("it uses atomics on vectors or on its own variables")
    flags = isa.IS_ORDERED | (0 if inst.is_used_by_code() else isa.IS_UNUSED)
    rows = [translation.row(value) for value in data]
    old = translation.code.atomic([pointer.base, ZERO], _signed(pointer.offset), shape.type, flags, inst.op, rows)
    translation.values[inst] = [old]
