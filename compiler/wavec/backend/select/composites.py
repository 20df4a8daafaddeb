"""Selects the instructions that only rearrange values. Most of them emit no code."""

from __future__ import annotations

from wavec.backend.layout import BOOL, Layout
from wavec.backend.select.addresses import as_word
from wavec.backend.select.builder import UNDEFINED, Num, constant, join_words, split_words
from wavec.backend.select.context import Selection
from wavec.backend.select.layouts import check_size, member_of
from wavec.backend.select.opaque import select_opaque
from wavec.ir.core import Inst
from wavec.ir.operands import composite_of, inserted_into, inserted_value, last_index, operand_of
from wavec.ir.types import is_pointer
from wavec.spirv import op


def _find(layout: Layout, path: list[int]) -> tuple[int, int]:
    """The first register of a member, and how many it has."""
    start = 0
    for index in path:
        layout, first = member_of(layout, index)
        start += first
    return start, layout.words


def select_extract(selection: Selection, inst: Inst) -> None:
    start, count = _find(selection.layout(composite_of(inst)), inst.literals)
    words = selection.words(composite_of(inst))[start : start + count]
    # A specialization constant can make an array shorter than an index into it.
    selection.define(inst, words if len(words) == count else selection.undefined(inst))


def select_insert(selection: Selection, inst: Inst) -> None:
    start, count = _find(selection.layout(inst), inst.literals)
    words = list(selection.words(inserted_into(inst)))
    if start + count <= len(words):
        words[start : start + count] = selection.words(inserted_value(inst))
    selection.define(inst, words)


def select_matrix_length(selection: Selection, inst: Inst) -> None:
    if selection.shared.is_measured:
        select_opaque(selection, inst)
    else:
        selection.define(inst, constant(selection.layouts.of[inst.args[0]].count).regs)


def select_construct(selection: Selection, inst: Inst) -> None:
    """Replicated composites and cooperative matrices repeat their one operand."""
    layout = selection.layout(inst)
    check_size(layout)
    words = [reg for part in inst.args for reg in selection.words(part)]
    if len(inst.args) == 1 and words:
        words = words * (layout.words // len(words))
    selection.define(inst, words if len(words) == layout.words else selection.undefined(inst))


def select_copy(selection: Selection, inst: Inst) -> None:
    if is_pointer(inst.type):
        selection.define_pointer(inst, selection.pointer(operand_of(inst)))
    else:
        selection.define(inst, selection.words(operand_of(inst)))


def select_shuffle(selection: Selection, inst: Inst) -> None:
    first, second = inst.args
    lanes = selection.numbers(first) + selection.numbers(second)
    missing = Num([UNDEFINED] * len(lanes[0].regs), lanes[0].width)
    selection.define_numbers(inst, [lanes[lane] if lane < len(lanes) else missing for lane in inst.literals])


def select_dynamic_lane(selection: Selection, inst: Inst) -> None:
    builder, lanes = selection.builder, selection.numbers(composite_of(inst))
    index = as_word(selection, selection.number(last_index(inst)))
    chosen = [builder.alu(op.IEqual, [index, constant(lane)], 1) for lane in range(len(lanes))]
    if inst.op == op.VectorInsertDynamic:
        value = selection.number(inst.args[1])
        selection.define_numbers(inst, [builder.select(chosen[lane], value, lanes[lane]) for lane in range(len(lanes))])
        return
    result = lanes[0]
    for lane in range(1, len(lanes)):
        result = builder.select(chosen[lane], lanes[lane], result)
    selection.define(inst, result.regs)


def select_select(selection: Selection, inst: Inst) -> None:
    chooser, if_true, if_false = inst.args
    conditions = selection.numbers(chooser)
    chosen, otherwise = selection.words(if_true), selection.words(if_false)
    word_kinds = selection.layouts.word_kinds(inst.result_type())
    results: list[Num] = []
    for position in range(len(chosen)):
        width = 1 if word_kinds[position] == BOOL else 32
        condition = conditions[position * len(conditions) // len(chosen)]
        results.append(
            selection.builder.select(condition, Num([chosen[position]], width), Num([otherwise[position]], width))
        )
    selection.define_numbers(inst, results)


def select_bitcast(selection: Selection, inst: Inst) -> None:
    """Only types narrower than a register need any code."""
    source = operand_of(inst)
    words = selection.words(source)
    old, new = min(selection.width(source), 32), min(selection.width(inst), 32)
    if selection.shared.uses_odd_numbers and len(words) * old != selection.layout(inst).words * new:
        select_opaque(selection, inst)  # The model gives a whole byte to a number of fewer bits.
        return
    if old < new:
        words = join_words(pack(selection, split_words(words, old), new))
    elif old > new:
        words = join_words([part for number in split_words(words, old) for part in unpack(selection, number, new)])
    selection.define(inst, words)


def select_address_cast(selection: Selection, inst: Inst) -> None:
    source = operand_of(inst)
    address = Num(selection.words(source), 64 if is_pointer(source.type) else selection.width(source))
    selection.define(
        inst, selection.builder.resize(address, 64 if is_pointer(inst.type) else selection.width(inst)).regs
    )


def pack(selection: Selection, parts: list[Num], width: int) -> list[Num]:
    """Narrow numbers side by side in wider ones, the first in the lowest bits."""
    builder, each = selection.builder, width // parts[0].width
    shifted = [Num(part.regs, width) for part in parts]
    for position in range(len(parts)):
        if position % each:
            shifted[position] = builder.alu(
                op.ShiftLeftLogical, [shifted[position], constant(position % each * parts[0].width)]
            )
    return [builder.chain(op.BitwiseOr, shifted[start : start + each]) for start in range(0, len(parts), each)]


def unpack(selection: Selection, number: Num, width: int) -> list[Num]:
    builder = selection.builder
    return [
        Num(builder.alu(op.BitFieldUExtract, [number, constant(offset), constant(width)]).regs, width)
        for offset in range(0, number.width, width)
    ]
