"""Selects what the model does not describe as one instruction that holds its operands and makes its result."""

from __future__ import annotations

from wavec.backend import program as wave
from wavec.backend.layout import BOOL
from wavec.backend.program import Reg
from wavec.backend.select.context import Selection
from wavec.backend.select.pointers import whole_base
from wavec.ir.core import Inst
from wavec.ir.operands import instruction_set
from wavec.ir.types import is_pointer
from wavec.spirv import op
from wavec.spirv.grammar import opcode_name


def select_opaque(selection: Selection, inst: Inst) -> None:
    builder = selection.builder
    what = (
        f"an instruction of {selection.module.imports[instruction_set(inst)].name}"
        if inst.op == op.ExtInst
        else opcode_name(inst.op)
    )
    builder.cannot_simulate(f"it uses {what}")
    if not op.SDot <= inst.op <= op.SUDotAccSat:  # An integer dot product really is one instruction.
        builder.program.unknown.add(what)
    sources: list[Reg] = []
    for arg in inst.args:
        if arg.type is not None and arg.op != op.Function:
            sources += (
                whole_base(selection.builder, selection.pointer(arg)) if is_pointer(arg.type) else selection.words(arg)
            )
    word_kinds = [] if inst.type is None else selection.layouts.word_kinds(inst.result_type())
    dests = [builder.reg(wave.MASK if kind == BOOL else wave.VECTOR) for kind in word_kinds]
    builder.emit(wave.OPAQUE, wave.VALU, dests, sources, inst.op)
    if inst.type is not None:
        selection.define(inst, dests)
