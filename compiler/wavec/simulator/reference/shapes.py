"""How a value of each type lies in rows and in memory."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import NO_ARGS, Inst, is_member_decoration
from wavec.ir.device_operands import HELD_AS_WORDS, words_held
from wavec.ir.memory_layout import Member, aligned, array_stride, members_of
from wavec.ir.operands import announced_type, decorated_member, member_decoration_kind
from wavec.ir.types import UNKNOWN, is_array, storage_class
from wavec.simulator.number_types import (
    ADDRESS,
    BOOL,
    IEEE,
    U32,
    U64,
    CannotRunError,
    bytes_in,
    float_type,
    integer_type,
)
from wavec.simulator.reference.constants import KnownValues
from wavec.spirv import op
from wavec.spirv.enums import Decoration, Scope, StorageClass

MAX_VALUE_ROWS: Final = 1 << 16


@final
class Shape:
    """A scalar has a `type`. An array, a vector or a matrix has one member, and a struct has `offsets`."""

    def __init__(self, number_type: int) -> None:
        self.type = number_type  # For anything but a struct, that of its scalars.
        self.rows = 1
        self.size = self.alignment = bytes_in(number_type)
        self.members: list[Shape] = []
        self.offsets: list[int] = []
        self.first_rows: list[int] = []
        self.ordered_members: set[int] = set()
        self.is_struct = False
        self.count = 0  # 0 for a runtime array.
        self.stride = 0
        self.length: Inst | None = None
        self.parameters: list[int] = []
        self._scalars: list[tuple[int, int]] | None = None

    def scalars(self) -> list[tuple[int, int]]:
        """The byte offset and the type of each of its rows."""
        found = self._scalars
        if found is None:
            check_rows(self)
            found = self._scalars = []
            pending = [(0, self)]
            while pending:
                offset, part = pending.pop()
                if part.is_struct:
                    inner = range(len(part.members) - 1, -1, -1) if part.rows else range(0)
                    pending += [(offset + part.offsets[index], part.members[index]) for index in inner]
                elif part.members:
                    inner = range(part.count - 1, -1, -1) if part.rows else range(0)
                    pending += [(offset + index * part.stride, part.members[0]) for index in inner]
                else:
                    found.append((offset, part.type))
        return found

    def member(self, index: int) -> Shape:
        return self.members[index if self.is_struct else 0]

    def first_row(self, index: int) -> int:
        return self.first_rows[index] if self.is_struct else index * self.members[0].rows


def check_rows(shape: Shape) -> None:
    if shape.rows > MAX_VALUE_ROWS:
        raise CannotRunError(f"a value has {shape.rows} numbers, and the limit is {MAX_VALUE_ROWS}")


@final
class Shapes:
    def __init__(self, known: KnownValues, wave_size: int, group_size: int) -> None:
        self.of: dict[Inst, Shape] = {}
        self.depends_on_waves = False
        self._known = known
        self._wave_size = wave_size
        self._group_size = group_size

    def declare(self, declaration: Inst) -> None:
        if declaration.op == op.TypeForwardPointer:
            self.of[announced_type(declaration)] = Shape(ADDRESS)
        else:
            self.of[declaration] = self._shape(declaration)

    def _shape(self, declaration: Inst) -> Shape:
        opcode, args, literals = declaration.op, declaration.args, declaration.literals
        if opcode == op.TypePointer or opcode == op.TypeUntypedPointerKHR:
            return Shape(ADDRESS if storage_class(declaration) == StorageClass.PhysicalStorageBuffer else U64)
        if opcode == op.TypeInt:
            return Shape(integer_type(literals[0], literals[1] == 1))
        if opcode == op.TypeFloat:
            return Shape(float_type(literals[0], literals[1] if len(literals) > 1 else IEEE))
        if opcode == op.TypeVector or opcode == op.TypeMatrix:
            return _array(self.of[args[0]], literals[0], 0)
        if opcode == op.TypeStruct or opcode == op.TypeVoid:
            return self._struct(declaration)
        if opcode == op.TypeRuntimeArray:
            return _array(self.of[args[0]], 0, array_stride(declaration))
        if opcode == op.TypeArray or opcode == op.TypeVectorIdEXT:
            shape = _array(self.of[args[0]], max(self._known.number(args[1]), 1), array_stride(declaration))
            shape.length = args[1]
            return shape
        if opcode == op.TypeSampledImage:
            return _array(Shape(U64), 2, 0)
        if opcode in HELD_AS_WORDS or opcode == op.TypeCooperativeMatrixKHR or opcode == op.TypeCooperativeMatrixNV:
            return self._device_type(declaration)
        return Shape(BOOL if opcode == op.TypeBool else U64)

    def _device_type(self, declaration: Inst) -> Shape:
        parameters = [self._known.number(arg) for arg in declaration.args if arg.type is not None]
        if declaration.op in HELD_AS_WORDS:
            shape = _array(Shape(U32), words_held(declaration, max([1, *parameters[:1]])), 0)
        else:
            holders = self._group_size if parameters[0] == Scope.Workgroup else self._wave_size
            shares = (parameters[1] * parameters[2] + holders - 1) // holders
            shape, self.depends_on_waves = _array(self.of[declaration.args[0]], max(shares, 1), 0), True
        shape.parameters = parameters
        return shape

    def _struct(self, declaration: Inst) -> Shape:
        shape, members = Shape(U32), members_of(declaration)
        shape.is_struct, shape.rows, shape.size, shape.alignment = True, 0, 0, 1
        is_explicit = all(member.offset != UNKNOWN for member in members)
        for member in members:
            part = self._member(member)
            shape.members.append(part)
            shape.first_rows.append(shape.rows)
            shape.offsets.append(member.offset if is_explicit else aligned(shape.size, part.alignment))
            shape.rows += part.rows
            shape.size, shape.alignment = (
                max(shape.size, shape.offsets[-1] + part.size),
                max(shape.alignment, part.alignment),
            )
        for annotation in declaration.decorations or NO_ARGS:
            if is_member_decoration(annotation):
                if member_decoration_kind(annotation) in (Decoration.Coherent, Decoration.Volatile):
                    shape.ordered_members.add(decorated_member(annotation))
        return shape

    def _member(self, member: Member) -> Shape:
        """The member says how the matrices in it are laid out."""
        inner, arrays = member.type, list[Shape]()
        while is_array(inner):
            arrays.append(self.of[inner])
            inner = inner.args[0]
        if member.matrix_stride <= 0 or inner.op != op.TypeMatrix:
            return self.of[member.type]
        columns, column = inner.literals[0], self.of[inner.args[0]]
        if member.majorness == Decoration.RowMajor:
            scalar = column.members[0]
            shape = _array(_array(scalar, column.count, member.matrix_stride), columns, scalar.size)
            shape.size = column.count * member.matrix_stride
        else:
            shape = _array(column, columns, member.matrix_stride)
        for array in reversed(arrays):
            shape = _array(shape, array.count, array.stride)
            shape.length = array.length
        return shape


def _array(element: Shape, count: int, stride: int) -> Shape:
    shape = Shape(element.type)
    shape.members, shape.count, shape.stride = [element], count, stride or aligned(element.size, element.alignment)
    shape.rows, shape.size, shape.alignment = count * element.rows, count * shape.stride, element.alignment
    return shape
