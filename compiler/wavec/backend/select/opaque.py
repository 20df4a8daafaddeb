"""Selects what the device carries out whole, as one instruction that holds its operands and makes its result."""

from __future__ import annotations

from typing import final

from wavec.analysis.memory import has_strict_operands
from wavec.backend import layout as kinds
from wavec.backend import program as wave
from wavec.backend.layout import Layout
from wavec.backend.program import Argument, Reg, Signature
from wavec.backend.select.builder import CannotSelectError, Num
from wavec.backend.select.context import Selection
from wavec.backend.select.memory import load, store
from wavec.backend.select.pointers import REGISTERS, Pointer, pointer_words, whole_base
from wavec.ir.core import Function, Inst
from wavec.ir.device_operands import (
    DECODER_ARGUMENTS,
    ELEMENT_PLACES,
    REDUCTION_PARTNERS,
    device_literals,
    device_operands,
    reduction_steps,
)
from wavec.ir.operands import instruction_set
from wavec.ir.pointers import root_of
from wavec.ir.types import is_pointer
from wavec.spirv import op
from wavec.spirv.grammar import opcode_name

_OWN_SPACES = (REGISTERS, wave.SCRATCH, wave.OUTPUT)


def select_opaque(selection: Selection, inst: Inst) -> None:
    if selection.shared.is_measured:
        words = _count(selection, inst)
    else:
        if inst.op == op.ExtInst:
            selection.builder.cannot_simulate(f"it uses {_described(selection, inst)}")
        result = Argument([], []) if inst.type is None else _argument(selection, selection.layout(inst))
        words = _run(selection, inst, inst.op, device_operands(selection.module, inst), result, device_literals(inst))
    if inst.type is not None:
        selection.define(inst, words)


def _described(selection: Selection, inst: Inst) -> str:
    if inst.op == op.ExtInst:
        return f"an instruction of {selection.module.imports[instruction_set(inst)].name}"
    return opcode_name(inst.op)


def _count(selection: Selection, inst: Inst) -> list[Reg]:
    builder = selection.builder
    if not op.SDot <= inst.op <= op.SUDotAccSat:  # An integer dot product really is one instruction.
        builder.program.unknown.add(_described(selection, inst))
    sources: list[Reg] = []
    for arg in inst.args:
        if arg.type is not None and arg.op != op.Function:
            sources += whole_base(builder, selection.pointer(arg)) if is_pointer(arg.type) else selection.words(arg)
    dests = [] if inst.type is None else _registers(selection, _argument(selection, selection.layout(inst)))
    builder.emit(wave.OPAQUE, wave.VALU, dests, sources, inst.op)
    return dests


def _argument(selection: Selection, layout: Layout) -> Argument:
    return Argument([scalar for _, scalar in selection.layouts.leaves(layout)], layout.parameters)


def _registers(selection: Selection, argument: Argument) -> list[Reg]:
    return [
        selection.builder.reg(wave.MASK if scalar.kind == kinds.BOOL else wave.VECTOR)
        for scalar in argument.scalars
        for _ in range(scalar.words)
    ]


def _run(
    selection: Selection, inst: Inst, opcode: int, args: list[Inst], result: Argument, literals: list[int]
) -> list[Reg]:
    operands: list[Argument] = []
    sources: list[Reg] = []
    results = _registers(selection, result)
    returning: list[tuple[Pointer, Layout, list[Reg]]] = []
    for arg in args:
        pointer = selection.pointer(arg) if is_pointer(arg.type) else None
        if pointer is None:
            operand = _argument(selection, selection.layout(arg))
            sources += selection.words(arg)
        elif pointer.layout is not None and pointer.space in _OWN_SPACES:
            operand = _argument(selection, pointer.layout)
            operand.comes_back = True
            sources += load(selection, pointer, pointer.layout, False)
            returning.append((pointer, pointer.layout, _registers(selection, operand)))
        else:
            operand = Argument([Layout(kinds.ADDRESS, 8)], [])
            operand.space, operand.pointee_bytes = pointer.space, 1 if pointer.layout is None else pointer.layout.size
            operand.is_plain = not (has_strict_operands(inst) or selection.shared.memory.is_volatile(root_of(arg)))
            sources += pointer_words(selection.builder, pointer)
        operands.append(operand)
    dests = results + [reg for _, _, words in returning for reg in words]
    selection.builder.emit(wave.OPAQUE, wave.VALU, dests, sources, opcode).signature = Signature(
        result, operands, literals
    )
    for target, layout, words in returning:
        store(selection, target, layout, words)
    return results


@final
class ElementCalls:
    """The calls of an instruction that decodes or changes each element of a matrix."""

    def __init__(self, selection: Selection, inst: Inst, callee: Function) -> None:
        self._selection = selection
        self._parameters = callee.parameters
        self._args = device_operands(selection.module, inst)
        self._decodes = inst.op == op.CooperativeMatrixLoadTensorNV
        matrix, word = selection.layout(inst), Layout(kinds.UINT, 4)
        opcode, args, scalars, literals = ELEMENT_PLACES, self._args[:1], [word, word], inst.literals
        if self._decodes:
            block = selection.layout(callee.parameters[0])
            if not block.members:
                raise CannotSelectError("a function decodes blocks of no type")
            scalars = [block, *[word] * (2 * selection.layout(callee.parameters[1]).count)]
            scalars += [Layout(kinds.BOOL, 4), matrix.members[0]]
            opcode, args, literals = DECODER_ARGUMENTS, self._args, [block.members[0].size, *literals]
        self._stride = sum([scalar.words for scalar in scalars])
        self._words = _run(selection, inst, opcode, args, Argument(scalars * matrix.count, []), literals)

    def pass_arguments(self, share: int) -> None:
        selection, words = self._selection, self._words[share * self._stride :][: self._stride]
        for slot, parameter in enumerate(self._parameters):
            size = selection.layout(parameter).words
            selection.pointers.pop(parameter, None)
            if self._decodes or slot < 2:
                selection.values[parameter], words = words[:size], words[size:]
            elif is_pointer(parameter.type):
                selection.pointers[parameter] = selection.pointer(self._args[slot - 2])
            else:
                whole = selection.words(self._args[slot - 2])
                selection.values[parameter] = whole if len(whole) == size else whole[share * size :][:size]

    def element(self, share: int, result: list[Reg]) -> list[Reg]:
        if not self._decodes:
            return result
        is_used, *otherwise = self._words[: (share + 1) * self._stride][-1 - len(result) :]
        return [
            self._selection.builder.select(Num([is_used], 1), Num([result[at]], 32), Num([otherwise[at]], 32)).regs[0]
            for at in range(len(result))
        ]


@final
class Reduction:
    """The steps in which a function combines the elements of a matrix, each time with those further on."""

    def __init__(self, selection: Selection, inst: Inst, callee: Function) -> None:
        self._selection = selection
        self._inst = inst
        self._parameters = callee.parameters
        self._layout = selection.layout(inst.args[0])
        self._size = self._layout.members[0].words
        self._words = list(selection.words(inst.args[0]))
        self._partners: list[Reg] = []
        self.shares = self._layout.count
        self.steps = reduction_steps(inst.literals[0], self._layout.parameters[1], self._layout.parameters[2])

    def _run(self, opcode: int, result: Argument, literals: list[int]) -> list[Reg]:
        selection, dests = self._selection, _registers(self._selection, result)
        instruction = selection.builder.emit(wave.OPAQUE, wave.VALU, dests, list(self._words), opcode)
        instruction.signature = Signature(result, [_argument(selection, self._layout)], literals)
        return list(dests)

    def begin(self, step: list[int]) -> None:
        scalars = [Layout(kinds.BOOL, 4), self._layout.members[0]] * self.shares
        self._partners = self._run(REDUCTION_PARTNERS, Argument(scalars, []), step)

    def pass_arguments(self, share: int) -> None:
        size, values = self._size, self._selection.values
        values[self._parameters[0]] = self._words[share * size :][:size]
        values[self._parameters[1]] = self._partners[share * (size + 1) + 1 :][:size]

    def take(self, share: int, result: list[Reg]) -> None:
        builder, size = self._selection.builder, self._size
        is_present = Num([self._partners[share * (size + 1)]], 1)
        for at in range(size):
            own = Num([self._words[share * size + at]], 32)
            self._words[share * size + at] = builder.select(is_present, Num([result[at]], 32), own).regs[0]

    def result(self) -> list[Reg]:
        selection, inst = self._selection, self._inst
        return self._run(inst.op, _argument(selection, selection.layout(inst)), inst.literals)
