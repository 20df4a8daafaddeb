"""The state of a translation: which rows hold each value, and where each pointer points."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.device_operands import OUTGOING_CLASSES
from wavec.ir.module import Module
from wavec.ir.types import pointee, storage_class
from wavec.simulator.code import NOT_CONSTANT, ZERO, Code
from wavec.simulator.engine import isa
from wavec.simulator.interface import Region
from wavec.simulator.number_types import U64, CannotRunError
from wavec.simulator.reference.constants import KnownValues, literal_bits
from wavec.simulator.reference.shapes import Shape, Shapes, check_rows
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass

IN_ROWS: Final = frozenset([StorageClass.Function, StorageClass.Private, *OUTGOING_CLASSES])
_NO_LEVELS: Final[list[int]] = []
_COMPOSITES: Final = (op.ConstantComposite, op.ConstantCompositeReplicateEXT)


@final
class Pointer:
    """It points `offset` past the value of the row `base`. They count rows in storage `IN_ROWS`, or else bytes."""

    def __init__(self, storage: int, shape: Shape | None, base: int) -> None:
        self.storage = storage
        self.shape = shape  # None for an untyped pointer.
        self.base = base
        self.offset = 0
        self.levels = _NO_LEVELS  # The lengths of the arrays of descriptors that are still to be indexed.
        self.region: Region | None = None
        self.is_ordered = False

    def copy(self) -> Pointer:
        other = Pointer(self.storage, self.shape, self.base)
        other.offset, other.levels, other.region, other.is_ordered = (
            self.offset,
            self.levels,
            self.region,
            self.is_ordered,
        )
        return other


@final
class Translation:
    def __init__(self, module: Module, code: Code, known: KnownValues) -> None:
        x, y, z = code.workgroup_size
        self.module = module
        self.code = code
        self.known = known
        self.shapes = Shapes(known, code.wave_size, x * y * z)
        self.values: dict[Inst, list[int]] = {}
        self.pointers: dict[Inst, Pointer] = {}
        self.refusals: dict[Inst, str] = {}  # Why a variable cannot be used.
        self.sources: dict[tuple[int, int, bool], int] = {}

    def shape(self, value: Inst) -> Shape:
        return self.shapes.of[value.result_type()]

    def type(self, value: Inst) -> int:
        """That of its scalars."""
        return self.shape(value).type

    def result_type(self, inst: Inst) -> int:
        return self.type(inst) | (isa.IS_PRECISE if inst.has_decoration(Decoration.NoContraction) else 0)

    def rows(self, value: Inst) -> list[int]:
        rows = self.values.get(value)
        if rows is not None:
            return rows
        if value in self.pointers or value in self.refusals:
            return [self.address(self.pointer(value))]
        pending = [value]
        while pending:
            missing = [arg for arg in pending[-1].args if arg not in self.values and pending[-1].op in _COMPOSITES]
            if missing:
                pending += missing
            else:
                constant = pending.pop()
                self.values[constant] = self._constant(constant)
        return self.values[value]

    def _constant(self, inst: Inst) -> list[int]:
        """Whatever has no value is undefined."""
        if inst.op == op.Constant or inst.op == op.ConstantTrue or inst.op == op.ConstantFalse:
            return [self.code.constant(literal_bits(inst))]
        if inst.op in _COMPOSITES:
            return self.joined(inst)
        check_rows(self.shape(inst))
        return [ZERO if inst.op == op.ConstantNull else self.code.undefined] * self.shape(inst).rows

    def joined(self, composite: Inst) -> list[int]:
        """A replicated composite or a cooperative matrix repeats its one operand."""
        shape = self.shape(composite)
        check_rows(shape)
        rows = [row for part in composite.args for row in self.rows(part)]
        if len(composite.args) == 1 and rows:
            rows = rows * (shape.rows // len(rows))
        return rows if len(rows) == shape.rows else [self.code.undefined] * shape.rows

    def row(self, value: Inst) -> int:
        return self.rows(value)[0]

    def pointer(self, value: Inst) -> Pointer:
        pointer = self.pointers.get(value)
        if pointer is not None:
            return pointer
        if value in self.refusals:
            raise CannotRunError(self.refusals[value])
        content = pointee(value.type)
        return Pointer(storage_class(value.type), None if content is None else self.shapes.of[content], self.row(value))

    def address(self, pointer: Pointer) -> int:
        """The pointer as a value."""
        if pointer.levels:
            raise CannotRunError("a pointer to an array of descriptors is used as a value")
        bits = self.code.bits_of(pointer.base)
        if bits != NOT_CONSTANT:
            return self.code.constant((bits + pointer.offset) % (1 << 64))
        offset = self.code.constant(pointer.offset % (1 << 64))
        return self.code.value(isa.INDEX, pointer.base, offset, x=1, y=U64) if pointer.offset else pointer.base

    def watch(self, number_type: int, left: int, right: int) -> None:
        """Have a run note how these compare."""
        code = self.code
        code.emit(isa.WATCH, a=left, b=right, x=len(code.watch_types), y=number_type & ~isa.IS_PRECISE)
        code.watch_types.append(number_type)
