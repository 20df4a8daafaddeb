"""Blocks, branches, phis and calls."""

from __future__ import annotations

from typing import final

from wavec.ir.core import Block, Function, Inst
from wavec.ir.device_operands import (
    DECODER_ARGUMENTS,
    ELEMENT_PLACES,
    REDUCTION_PARTNERS,
    device_operands,
    reduction_steps,
)
from wavec.ir.types import pointee
from wavec.simulator.engine import isa
from wavec.simulator.number_types import CannotRunError, width_in
from wavec.simulator.reference.context import Translation
from wavec.simulator.reference.device import run_on_device, run_on_matrix
from wavec.simulator.reference.instructions import translate_instruction
from wavec.simulator.reference.order import called_by, successors
from wavec.simulator.reference.shapes import check_rows
from wavec.spirv import op


@final
class Functions:
    """No function is recursive, so each has one set of rows for its parameters, its variables and its result."""

    def __init__(self, translation: Translation, bodies: dict[Function, list[Block]]) -> None:
        self._translation = translation
        self._code = translation.code
        self._bodies = bodies
        self._places: dict[Inst, int] = {}  # Of each label, and by its OpFunction of the end of each function.
        self._jumps: list[tuple[int, Inst]] = []  # The word that is to hold each such place.
        self._handed: dict[Inst, list[int]] = {}  # The rows into which a phi's, parameter's or result's value is put.
        self._incoming: dict[Block, list[tuple[Inst, Inst]]] = {}  # By predecessor, each phi with its value.

    def translate(self) -> None:
        for number, (function, blocks) in enumerate(self._bodies.items()):
            for parameter in function.parameters:
                self._translation.values[parameter] = self._rows_for(parameter)
            for block in blocks:
                for phi in block.phis():
                    for slot in range(0, len(phi.args), 2):
                        self._incoming.setdefault(phi.args[slot + 1].parent(), []).append((phi, phi.args[slot]))
            for block in blocks:
                self._block(block, number == 0)
            self._places[function.definition] = self._code.place()
            self._code.emit(isa.RETURN if number else isa.END)
        for word, target in self._jumps:
            self._code.words[word] = self._places[target]

    def _rows_for(self, value: Inst) -> list[int]:
        if value not in self._handed:
            shape = self._translation.shape(value)
            check_rows(shape)
            first = self._code.rows(shape.rows)
            self._handed[value] = list(range(first, first + shape.rows))
        return self._handed[value]

    def _hand(self, value: Inst, rows: list[int], mode: int) -> None:
        dests = self._rows_for(value)
        for position in range(len(dests)):
            self._code.assign(dests[position], rows[position], mode)

    def _block(self, block: Block, is_in_entry: bool) -> None:
        translation, code, terminator = self._translation, self._code, block.terminator()
        self._places[block.label], code.origin = code.place(), block.label
        start, inst = len(code.words), block.first
        number = code.begin_block(1)
        if terminator.op != op.Unreachable:
            code.source_blocks |= 1 << number
        while inst is not None and inst is not terminator:
            code.origin = inst
            code.words[start + isa.Y] += 1
            if inst.op == op.Phi:
                translation.values[inst] = [code.copy(row) for row in self._rows_for(inst)]
            elif (callee := called_by(inst)) is not None:
                translation.values[inst] = self._calls(inst, translation.module.function_of[callee])
            else:
                translate_instruction(translation, inst)
            inst = inst.next
        code.origin = terminator
        # A lane that goes elsewhere is handed another value before it comes to that phi.
        for phi, value in self._incoming.get(block, []):
            self._hand(phi, translation.rows(value), isa.KEEP)
        self._leave(block, terminator, is_in_entry)

    def _go(self, target: Inst) -> None:
        self._jumps.append((self._code.emit(isa.GO) + isa.X, target))

    def _leave(self, block: Block, terminator: Inst, is_in_entry: bool) -> None:
        translation, code, opcode, targets = self._translation, self._code, terminator.op, successors(block)
        if len(targets) == 1:
            self._go(targets[0].label)
        elif opcode == op.BranchConditional:
            branch = code.emit(isa.BRANCH, a=translation.row(terminator.args[0]))
            self._jumps += [(branch + isa.X, targets[0].label), (branch + isa.Y, targets[1].label)]
        elif opcode == op.Switch:
            self._switch(terminator)
        elif (opcode == op.Return or opcode == op.ReturnValue) and not is_in_entry:
            if terminator.args:
                self._hand(block.function.definition, translation.rows(terminator.args[0]), isa.KEEP)
            self._go(block.function.definition)
        else:
            is_kill = opcode == op.Kill or opcode == op.TerminateInvocation
            if not is_kill and opcode not in (op.Return, op.ReturnValue, op.Unreachable):
                translate_instruction(translation, terminator)
            code.emit(isa.STOP, x=isa.KILLED if is_kill else isa.TRAPPED if opcode == op.Unreachable else isa.FINISHED)
            code.emit(isa.RESUME)

    def _switch(self, switch: Inst) -> None:
        translation, code = self._translation, self._code
        selector, number_type = translation.row(switch.args[0]), translation.type(switch.args[0])
        words, mask = (width_in(number_type) + 31) // 32, (1 << width_in(number_type)) - 1
        matches: list[int] = []
        for first in range(0, len(switch.literals), words):
            case = code.constant(
                (switch.literals[first] | (switch.literals[first + 1] << 32 if words > 1 else 0)) & mask
            )
            translation.watch(number_type, selector, case)
            matches.append(code.test(op.IEqual, number_type, selector, case))
        for position in range(len(matches)):
            branch = code.emit(isa.BRANCH, a=matches[position], y=code.place() + 1)
            self._jumps.append((branch + isa.X, switch.args[2 + position]))
        self._go(switch.args[1])

    def _call(self, callee: Function, arguments: list[int]) -> list[int]:
        """`arguments` has the rows of all parameters."""
        for parameter in callee.parameters:
            self._hand(parameter, arguments, isa.ANY)
            arguments = arguments[len(self._rows_for(parameter)) :]
        self._jumps.append((self._code.emit(isa.CALL) + isa.X, callee.blocks[0].label))
        return [self._code.copy(row) for row in self._rows_for(callee.definition)]

    def _reduce(self, inst: Inst, callee: Function) -> list[int]:
        translation = self._translation
        shape, rows = translation.shape(inst.args[0]), translation.rows(inst.args[0])
        for step in reduction_steps(inst.literals[0], shape.parameters[1], shape.parameters[2]):
            partners = run_on_matrix(translation, REDUCTION_PARTNERS, shape, rows, shape, step)
            rows = [
                self._code.select(partners[2 * at], self._call(callee, [rows[at], partners[2 * at + 1]])[0], rows[at])
                for at in range(len(rows))
            ]
        return run_on_matrix(translation, inst.op, shape, rows, translation.shape(inst), inst.literals)

    def _calls(self, inst: Inst, callee: Function) -> list[int]:
        translation = self._translation
        if inst.op == op.FunctionCall:
            return self._call(callee, [row for argument in inst.args[1:] for row in translation.rows(argument)])
        if inst.op == op.CooperativeMatrixReduceEXT:
            return self._reduce(inst, callee)
        args, shares, elements = device_operands(translation.module, inst), translation.shape(inst).count, list[int]()
        if inst.op == op.CooperativeMatrixPerElementOpEXT:
            places = run_on_device(translation, inst, ELEMENT_PLACES, args[:1], [])
            for share in range(shares):
                arguments = places[2 * share : 2 * share + 2]
                for arg in args:
                    rows = translation.rows(arg)
                    arguments += [rows[share]] if arg.result_type().op == op.TypeCooperativeMatrixKHR else rows
                elements += self._call(callee, arguments)
            return elements
        block = pointee(callee.parameters[0].type)
        if block is None:
            raise CannotRunError("a function decodes blocks of no type")
        literals = [translation.shapes.of[block].size, *inst.literals]
        rows = run_on_device(translation, inst, DECODER_ARGUMENTS, args, literals)
        for end in range(len(rows) // shares, len(rows) + 1, len(rows) // shares):
            decoded = self._call(callee, rows[end - len(rows) // shares : end - 2])
            elements.append(self._code.select(rows[end - 2], decoded[0], rows[end - 1]))
        return elements
