"""The instructions that only rearrange values."""

from __future__ import annotations

from wavec.ir.core import Inst
from wavec.simulator.code import ZERO
from wavec.simulator.engine import isa
from wavec.simulator.number_types import U64, width_in
from wavec.simulator.reference.addresses import checked_index
from wavec.simulator.reference.context import Translation
from wavec.simulator.reference.shapes import Shape
from wavec.spirv import op


def _span(shape: Shape, path: list[int]) -> tuple[int, int]:
    first = 0
    for index in path:
        first, shape = first + shape.first_row(index), shape.member(index)
    return first, first + shape.rows


def translate_extract(translation: Translation, inst: Inst) -> None:
    first, end = _span(translation.shape(inst.args[0]), inst.literals)
    rows = translation.rows(inst.args[0])
    # A specialization constant can make an array shorter than an index into it.
    translation.values[inst] = rows[first:end] if end <= len(rows) else [translation.code.undefined] * (end - first)


def translate_insert(translation: Translation, inst: Inst) -> None:
    first, end = _span(translation.shape(inst), inst.literals)
    rows = translation.rows(inst.args[1])
    translation.values[inst] = rows[:first] + translation.rows(inst.args[0]) + rows[end:] if end <= len(rows) else rows


def translate_construct(translation: Translation, inst: Inst) -> None:
    translation.values[inst] = translation.joined(inst)


def translate_copy(translation: Translation, inst: Inst) -> None:
    source = inst.args[0]
    if source in translation.pointers:
        translation.pointers[inst] = translation.pointers[source]
    else:
        translation.values[inst] = translation.rows(source)


def translate_shuffle(translation: Translation, inst: Inst) -> None:
    rows = translation.rows(inst.args[0]) + translation.rows(inst.args[1])
    translation.values[inst] = [
        rows[lane] if lane < len(rows) else translation.code.undefined for lane in inst.literals
    ]


def translate_dynamic_component(translation: Translation, inst: Inst) -> None:
    code, rows = translation.code, translation.rows(inst.args[0])
    index = checked_index(translation, ZERO, inst.args[-1], 1, code.constant(len(rows)))
    chosen = [
        code.value(isa.INTEGER, index, code.constant(lane), x=op.IEqual, y=U64, z=isa.BOOL) for lane in range(len(rows))
    ]
    if inst.op == op.VectorInsertDynamic:
        value = translation.row(inst.args[1])
        translation.values[inst] = [code.select(chosen[lane], value, rows[lane]) for lane in range(len(rows))]
        return
    found = code.undefined
    for lane in range(len(rows)):
        found = code.select(chosen[lane], rows[lane], found)
    translation.values[inst] = [found]


def translate_select(translation: Translation, inst: Inst) -> None:
    conditions, chosen, otherwise = [translation.rows(arg) for arg in inst.args]
    translation.values[inst] = [
        translation.code.select(conditions[position % len(conditions)], chosen[position], otherwise[position])
        for position in range(len(chosen))
    ]


def translate_cast(translation: Translation, inst: Inst) -> None:
    code, source = translation.code, inst.args[0]
    old, new = translation.type(source), translation.type(inst)
    code.makes_addresses = code.makes_addresses or (new & isa.IS_ADDRESS != 0 and old & isa.IS_ADDRESS == 0)
    if inst.op == op.Bitcast:
        translation.values[inst] = code.repacked(translation.rows(source), width_in(old), width_in(new))
    else:
        translation.values[inst] = [code.resized(translation.row(source), width_in(old), width_in(new))]


def translate_matrix_length(translation: Translation, inst: Inst) -> None:
    translation.values[inst] = [translation.code.constant(translation.shapes.of[inst.args[0]].count)]
