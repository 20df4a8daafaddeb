"""Walks a wave program, and writes the engine's code for it."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import program as wave
from wavec.backend.program import Argument, Group, Instruction, Program, Signature
from wavec.simulator.code import ZERO, Code
from wavec.simulator.device.operands import Call, Operand
from wavec.simulator.device.operations import OPERATIONS
from wavec.simulator.device.subgroups import subgroup
from wavec.simulator.engine import isa
from wavec.simulator.interface import Interface
from wavec.simulator.number_types import U32, CannotRunError, width_in
from wavec.simulator.wave.clock import Clock
from wavec.simulator.wave.memory import Accesses
from wavec.simulator.wave.registers import WRITE_MODES, Registers, type_of
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel
from wavec.spirv.grammar import opcode_name

_MASK_CHANGES: Final = {wave.SPLIT: isa.SPLIT, wave.SWAP: isa.SWAP, wave.JOIN: isa.JOIN, wave.PARK: isa.PARK}


def wave_code(program: Program, interface: Interface, measures: bool = False) -> Code:
    """If it `measures`, a run counts cycles and memory transactions, and `block_units` is filled in."""
    if program.unsupported:
        raise CannotRunError(program.unsupported)
    code = Code(program.name, program.model, program.target.wave_size, interface)
    code.workgroup_size, code.modes, code.counts_lines = program.workgroup_size, program.modes, measures
    code.shared_bytes, code.shared_is_zeroed = program.shared_bytes, program.shared_is_zeroed
    code.scratch_bytes, code.target_name = program.scratch_bytes, program.target.name
    code.begin_block(0)
    code.block_units.append([0] * (wave.BRANCH + 1))
    code.assign(code.log_length, ZERO)
    _Walk(code, program, measures).run()
    return code


@final
class _Walk:
    def __init__(self, code: Code, program: Program, measures: bool) -> None:
        self.code = code
        self.program = program
        self.registers = Registers(code, program)
        self.accesses = Accesses(code, program, self.registers)
        self.clock = Clock(code, program) if measures else None
        self.labels: dict[int, int] = {}
        self.jumps: list[int] = []  # Where each starts. Until the end it names a label.

    def run(self) -> None:
        code, clock = self.code, self.clock
        block, is_open = 0, True
        for index, instruction in enumerate(self.program.code):
            kind = instruction.op
            if kind == wave.LABEL:
                self.labels[instruction.number] = code.place()
            if kind == wave.LABEL or not is_open:
                block = len(code.words)
                code.begin_block(0)
                code.block_units.append([0] * (wave.BRANCH + 1))
            code.words[block + isa.Y] += 1
            code.block_units[-1][instruction.unit] += 1
            if clock is not None:
                clock.issue(index)
            if kind <= wave.TRAP:
                self._control(instruction)
            else:
                self._operation(instruction)
            last_to_close = wave.JUMP_IF_NO_LANES if clock is None else wave.TRAP
            is_open = not wave.JUMP <= kind <= last_to_close
        code.emit(isa.END, a=ZERO if clock is None else clock.now)
        for jump in self.jumps:
            code.words[jump + isa.X] = self.labels[code.words[jump + isa.X]]

    def _control(self, instruction: Instruction) -> None:
        code, kind = self.code, instruction.op
        source = self.registers.row(instruction.sources[0]) if instruction.sources else ZERO
        dest = self.registers.row(instruction.dests[0]) if instruction.dests else ZERO
        if kind == wave.JUMP or kind == wave.JUMP_IF_NO_LANES:
            self.jumps.append(code.emit(isa.JUMP if kind == wave.JUMP else isa.JUMP_IF_NO_LANES, x=instruction.number))
        elif kind == wave.JUMP_IF or kind == wave.JUMP_UNLESS:
            self.jumps.append(code.emit(isa.JUMP_IF, a=source, x=instruction.number, y=int(kind == wave.JUMP_IF)))
        elif kind in _MASK_CHANGES:
            code.emit(_MASK_CHANGES[kind], dest, a=source)
        elif kind == wave.CLEAR and instruction.dests:
            code.assign(dest, ZERO, isa.ALL)
        elif kind == wave.KILL:  # In any other stage it ends a ray's shader, whose payload stays.
            code.emit(isa.STOP, x=isa.KILLED if code.model == ExecutionModel.Fragment else isa.FINISHED)
        elif kind == wave.TRAP:
            code.emit(isa.STOP, x=isa.TRAPPED)

    def _operation(self, instruction: Instruction) -> None:
        code, registers, kind = self.code, self.registers, instruction.op
        dests, sources, access, image = instruction.dests, instruction.sources, instruction.access, instruction.image
        if kind == wave.ALU:
            self._alu(instruction)
        elif kind == wave.MOVE:
            code.assign(registers.row(dests[0]), registers.row(sources[0]), WRITE_MODES[dests[0].file])
        elif kind == wave.LOAD or kind == wave.STORE or kind == wave.ATOMIC:
            assert access is not None
            self.accesses.transfer(instruction, access)
        elif kind == wave.KEEP_LANES:
            dest, old, new = registers.row(dests[0]), registers.row(sources[0]), registers.row(sources[1])
            if old != dest:
                new = code.copy(new) if new == dest else new
                code.assign(dest, old, isa.ALL)
            code.assign(dest, new)
        elif kind == wave.LANE_OFFSET or kind == wave.AFFINE:  # Its scalar form runs, so a wrong stride shows.
            offset = code.same(op.IMul, U32, code.value(isa.LANE), code.constant(instruction.number & isa.OFFSET))
            base = registers.row(sources[1]) if sources else ZERO
            registers.write_last(dests, code.same(op.IAdd, U32, base, offset), 32)
        elif kind == wave.SPILL or kind == wave.RELOAD:
            reg = sources[0] if kind == wave.SPILL else dests[0]
            rows = [registers.slot(reg.file, instruction.number), registers.row(reg)][
                :: 1 if kind == wave.SPILL else -1
            ]
            code.assign(rows[0], rows[1], isa.ALL if reg.file == wave.MASK else WRITE_MODES[reg.file])
        elif image is not None:
            self.accesses.image(instruction, image)
        elif instruction.group is not None:
            self._subgroup(instruction, instruction.group)
        elif instruction.signature is not None:
            self._device(instruction, instruction.signature)
        else:
            self._rare_operation(instruction)

    def _alu(self, instruction: Instruction) -> None:
        widths, dest = instruction.widths, instruction.dests[0]
        a, b, c, d = [*self.registers.read(instruction.sources, widths[:-1]), ZERO, ZERO, ZERO][:4]
        row = self.code.alu(instruction.number, widths[0], widths[-1], a, b, c, d)
        if instruction.unit == wave.SALU and dest.file == wave.MASK:
            self.code.direct_last(self.registers.row(dest), isa.ALL)
        else:
            self.registers.write_last(instruction.dests, row, widths[-1])

    def _subgroup(self, instruction: Instruction, group: Group) -> None:
        widths = [part for width in instruction.widths[:-1] for part in ([32] * 4 if width == 128 else [width])]
        number_type = (widths[0] if widths else 0) | (isa.IS_FLOAT if group.is_float else 0)
        operands = self.registers.read(instruction.sources, widths)
        rows = subgroup(self.code, instruction.number, group.operation, group.cluster_size, number_type, operands)
        self.registers.write(instruction.dests, rows, [instruction.widths[-1]] * len(rows))

    def _rare_operation(self, instruction: Instruction) -> None:
        code, registers, kind, widths = self.code, self.registers, instruction.op, instruction.widths
        if kind == wave.DERIVATIVE:
            slope = code.derivative(instruction.number, widths[0], registers.read(instruction.sources, widths[:1])[0])
            registers.write(instruction.dests, [slope], widths)
        elif kind == wave.BUFFER_SIZE:
            registers.write_last(
                instruction.dests, code.value(isa.SIZE, self.accesses.descriptor(instruction.sources[0])), 32
            )
        elif kind == wave.BARRIER:
            code.emit(isa.BARRIER, x=instruction.number, y=widths[0])
        elif kind == wave.DEMOTE:
            code.emit(isa.DEMOTE)
        elif kind == wave.IS_HELPER:
            registers.write_last(instruction.dests, code.value(isa.IS_HELPER), 1)
        else:
            assert kind == wave.ASSERT_AFFINE
            source = registers.row(instruction.sources[0])
            code.emit(isa.ASSERT_AFFINE, a=source, x=len(code.claims), y=widths[0], z=instruction.number)
            code.claims.append(instruction.note)

    def _device(self, instruction: Instruction, signature: Signature) -> None:
        if instruction.number not in OPERATIONS:
            raise CannotRunError(f"it uses {opcode_name(instruction.number)}")
        operands: list[Operand] = []
        position = 0
        for argument in signature.operands:
            operand, words = _operand_for(argument), sum([scalar.words for scalar in argument.scalars])
            regs = instruction.sources[position : position + words]
            if argument.space < 0:
                operand.rows = self.registers.read(regs, [width_in(each) for each in operand.types])
            else:
                operand.rows = [self.accesses.pointer(argument.space, regs)]
            operands.append(operand)
            position += words
        result = _operand_for(signature.result)
        rows = OPERATIONS[instruction.number](Call(self.code, instruction.number, result, operands, signature.literals))
        types = result.types
        for slot in range(len(operands)):
            if signature.operands[slot].comes_back:
                rows, types = rows + operands[slot].rows, types + operands[slot].types
        self.registers.write(
            instruction.dests, [self.code.copy(row) for row in rows], [width_in(each) for each in types]
        )


def _operand_for(argument: Argument) -> Operand:
    operand = Operand([], [type_of(scalar) for scalar in argument.scalars], argument.parameters)
    operand.pointee_bytes, operand.is_ordered = argument.pointee_bytes, not argument.is_plain
    return operand
