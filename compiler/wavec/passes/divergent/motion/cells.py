"""The registers of a function, as the back end will see them. A cell is one register's worth of one value.

Vectors come apart there, so an extract or a shuffle only names cells again, and a cell that nothing reads is free.
"""

from typing import Final, final

from wavec.analysis import pressure
from wavec.analysis.divergence.affine import is_integer
from wavec.analysis.memory import accessed_storage
from wavec.analysis.pressure import RegisterNeeds
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.handles import IS_HANDLE_TYPE
from wavec.ir.operands import pointer_of, stored_value
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import bit_width, is_pointer, lane_count, member_type, storage_class
from wavec.passes.divergent.machine import BUFFER_CLASSES, REARRANGES, Machine, is_constant, reads_varying
from wavec.spirv import op
from wavec.spirv.enums import StorageClass
from wavec.spirv.opcode_traits import IS_IMAGE

VECTOR_WEIGHT: Final = 8
"""What a vector register is worth in scalar ones, which seldom limit occupancy."""

_NO_CELL: Final = -1  # Of a constant.
_LARGEST: Final = 64  # A larger value counts as this many cells, which are read together.
_NONE: Final[list[int]] = []


@final
class Cells:
    def __init__(self, machine: Machine, needs: RegisterNeeds, blocks: list[Block]) -> None:
        self._machine = machine
        self._needs = needs
        self.is_vector: list[bool] = []
        self.readers: list[list[Inst]] = []
        self.writers: list[Inst | None] = []  # None for what the wave has on entry.
        self.exported: list[int] = []  # A fragment's outputs, which stay in registers to the end.
        self._named: dict[Inst, list[int]] = {}
        self._reads: dict[Inst, list[int]] = {}
        self._writes: dict[Inst, list[int]] = {}
        self.input_cells = self._new(None, 2 if machine.is_fragment else 1, True)
        self._outputs: set[Inst] = set()
        code = [inst for block in blocks for inst in block.instructions() if not is_debug(machine.module, inst)]
        for inst in code:
            self._define(inst)
        for inst in code:
            if inst.op == op.Phi:
                self._read(inst, self._operand_cells(inst))
        exported = set(self.exported)
        for inst, cells in self._writes.items():
            self._writes[inst] = [cell for cell in cells if self.readers[cell] or cell in exported]

    def of(self, value: Inst) -> list[int]:
        return [cell for cell in self._named.get(value, _NONE) if cell != _NO_CELL]

    def reads(self, inst: Inst) -> list[int]:
        return self._reads.get(inst, _NONE)

    def writes(self, inst: Inst) -> list[int]:
        return self._writes.get(inst, _NONE)

    def weight(self, cell: int) -> int:
        return VECTOR_WEIGHT if self.is_vector[cell] else 1

    def _new(self, writer: Inst | None, count: int, is_vector: bool) -> list[int]:
        first = len(self.writers)
        self.writers += [writer] * count
        self.is_vector += [is_vector] * count
        self.readers += [[] for _ in range(count)]
        return list(range(first, first + count))

    def _read(self, inst: Inst, cells: list[int]) -> None:
        if cells:
            self._reads[inst] = cells
            for cell in cells:
                self.readers[cell].append(inst)

    def _operand_cells(self, inst: Inst) -> list[int]:
        return list(dict.fromkeys([cell for arg in inst.args for cell in self.of(arg)]))

    def _define(self, inst: Inst) -> None:
        renamed = self._renamed(inst)
        if renamed is not None:
            self._named[inst] = renamed
            return
        cells = [] if inst.op == op.Phi else self._operand_cells(inst)
        if inst.type is not None:
            kind, size = self._needs.of(inst)
            is_vector = kind == pressure.VECTOR or (kind == pressure.SCALAR and not self._has_scalar_form(inst, cells))
            self._named[inst] = self._writes[inst] = self._new(inst, min(size, _LARGEST), is_vector)
            if inst.op == op.Load and accessed_storage(inst) == StorageClass.Input and reads_varying(inst):
                cells += self.input_cells
            elif inst.op == op.Load and accessed_storage(inst) == StorageClass.Input:
                cells += self._new(None, 1, is_vector)
        elif inst.op == op.Store and self._is_first_export(pointer_of(inst)):
            size = min(self._needs.size_of(stored_value(inst).result_type()), _LARGEST)
            self._writes[inst] = self._new(inst, size, True)
            self.exported += self._writes[inst]
        self._read(inst, cells)

    def _is_first_export(self, pointer: Inst) -> bool:
        is_export = self._machine.is_fragment and storage_class(pointer.type) == StorageClass.Output
        if not is_export or pointer in self._outputs:
            return False
        self._outputs.add(pointer)
        return True

    def _has_scalar_form(self, uniform: Inst, operands: list[int]) -> bool:
        """The scalar unit loads anything, but computes only with integers that it already has."""
        if uniform.op == op.Load:
            storage = accessed_storage(uniform)
            return storage in BUFFER_CLASSES or storage == StorageClass.Input
        is_whole_number = is_integer(uniform) or is_pointer(uniform.type)
        return is_whole_number and not IS_IMAGE[uniform.op] and not any(self.is_vector[cell] for cell in operands)

    def _renamed(self, inst: Inst) -> list[int] | None:
        """The cells of an instruction that needs no code."""
        opcode, args, value_type = inst.op, inst.args, inst.type
        if value_type is None:
            return None
        if IS_HANDLE_TYPE[value_type.op] or (is_access_chain(inst) and all(is_constant(arg) for arg in args[1:])):
            return None if opcode == op.Phi or opcode == op.FunctionCall else self._operand_cells(inst)
        if not REARRANGES[opcode] and not (opcode == op.Bitcast and bit_width(value_type) == bit_width(args[0].type)):
            return None
        size = self._needs.size_of(value_type)
        if size > _LARGEST or any(self._needs.size_of(arg.result_type()) > _LARGEST for arg in args):
            return None
        parts = [self._named.get(arg) or [_NO_CELL] * self._needs.size_of(arg.result_type()) for arg in args]
        if opcode == op.CompositeExtract:
            start = self._start(args[0].result_type(), inst.literals)
            return parts[0][start : start + size]
        if opcode == op.CompositeInsert:
            start = self._start(value_type, inst.literals)
            return parts[1][:start] + parts[0] + parts[1][start + len(parts[0]) :]
        cells = [cell for part in parts for cell in part]
        if opcode != op.VectorShuffle:
            return cells
        step = size // lane_count(value_type)
        return [cell for lane in inst.literals for cell in cells[lane * step : (lane + 1) * step] or [_NO_CELL] * step]

    def _start(self, whole: Inst, path: list[int]) -> int:
        start = 0
        for index in path:
            part = member_type(whole, index)
            if whole.op == op.TypeStruct:
                start += sum([self._needs.size_of(member) for member in whole.args[:index]])
            else:
                start += index * self._needs.size_of(part)
            whole = part
        return start
