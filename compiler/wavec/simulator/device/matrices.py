"""Cooperative matrices. Their elements are dealt out to the lanes of their scope, row by row."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.device_operands import REDUCES_COLUMNS, REDUCES_ROWS, REDUCES_SQUARES
from wavec.simulator.code import NOT_CONSTANT, ZERO, Code
from wavec.simulator.device.operands import Call, Operand
from wavec.simulator.engine import isa
from wavec.simulator.number_types import BOOL, U32, CannotRunError, bytes_in, is_float
from wavec.spirv import op
from wavec.spirv.enums import Scope

_COLUMN_MAJOR: Final = 1
_SATURATES: Final = 16


@final
class Matrix:
    def __init__(self, code: Code, operand: Operand) -> None:
        scope, self.height, self.width = operand.parameters[:3]
        self.code = code
        self.operand = operand
        self.spans_group = scope == Scope.Workgroup
        x, y, z = code.workgroup_size
        self.holders = x * y * z if self.spans_group else code.wave_size
        self.shares = len(operand.types)
        self.size = self.height * self.width
        code.depends_on_waves = True
        if not 0 < self.size <= min(isa.MAX_MATRIX, self.shares * self.holders):
            raise CannotRunError(f"it has a cooperative matrix of {self.height} by {self.width}")

    def index(self, share: int) -> int:
        """Which element each lane holds there. Lanes past the end hold a second copy of one."""
        code = self.code
        index = code.same(
            op.IAdd, U32, code.value(isa.LANE, x=int(self.spans_group)), code.constant(share * self.holders)
        )
        is_full = (share + 1) * self.holders <= self.size
        return index if is_full else code.same(op.UMod, U32, index, code.constant(self.size))

    def coordinates(self, share: int) -> list[int]:
        index, width = self.index(share), self.code.constant(self.width)
        return [self.code.same(op.UDiv, U32, index, width), self.code.same(op.UMod, U32, index, width)]

    def index_at(self, row: int, column: int) -> int:
        return self.code.same(op.IAdd, U32, self.code.same(op.IMul, U32, row, self.code.constant(self.width)), column)

    def unless_spare(self, share: int, address: int) -> int:
        """An address at which a second copy stores nothing."""
        code = self.code
        if (share + 1) * self.holders <= self.size:
            return address
        lane = code.value(isa.LANE, x=int(self.spans_group))
        is_first = code.test(op.ULessThan, U32, lane, code.constant(max(self.size - share * self.holders, 0)))
        return code.select(is_first, address, nowhere(code))

    def listed(self, number_type: int) -> int:
        header = [self.height, self.width, self.holders, int(self.spans_group), number_type]
        return self.code.listed(header + [self.code.use(row) for row in self.operand.rows])


def nowhere(code: Code) -> int:
    return code.constant(isa.BOUND | isa.NO_REGION << isa.REGION_SHIFT)


def access_flags(pointer: Operand, number_type: int) -> int:
    return (isa.IS_ORDERED if pointer.is_ordered else 0) | number_type % isa.SOURCES << isa.FLAG_BITS


def _in_order(code: Code, layout: int, place: list[int]) -> list[int]:
    """The line of memory, and the step along it. A specialization constant gives the `layout` only in the run."""
    if code.bits_of(layout) != NOT_CONSTANT:
        return place[::-1] if code.bits_of(layout) == _COLUMN_MAJOR else place
    is_known = code.value(isa.INTEGER, layout, code.constant(_COLUMN_MAJOR), x=op.ULessThanEqual, y=U32, z=BOOL)
    by_column = code.select(is_known, layout, code.undefined)
    return [code.select(by_column, place[1], place[0]), code.select(by_column, place[0], place[1])]


def transfer(call: Call) -> list[int]:
    """A load or a store, of either extension."""
    is_load = call.opcode == op.CooperativeMatrixLoadKHR or call.opcode == op.CooperativeMatrixLoadNV
    code, pointer = call.code, call.operands[0]
    matrix = Matrix(code, call.result if is_load else call.operands[1])
    layout, stride = (1, 2) if is_load else (2, 3)
    if call.opcode == op.CooperativeMatrixLoadNV or call.opcode == op.CooperativeMatrixStoreNV:
        layout, stride = stride, layout
    order = call.operands[layout].row()
    if code.bits_of(order) > _COLUMN_MAJOR or len(call.operands) <= stride:
        raise CannotRunError("it loads or stores a cooperative matrix in a vendor's layout")
    number_type = matrix.operand.type()
    flags = access_flags(pointer, number_type)
    pitch = code.resized(call.operands[stride].row(), call.operands[stride].type() & isa.WIDTH, U32)
    loaded: list[int] = []
    for share in range(matrix.shares):
        line, step = _in_order(code, order, matrix.coordinates(share))
        start = code.scaled_address(pointer.row(), code.same(op.IMul, U32, line, pitch), pointer.pointee_bytes)
        address = code.scaled_address(start, step, bytes_in(number_type))
        if is_load:
            loaded.append(code.load(address, ZERO, 0, number_type, flags))
        else:
            code.store(
                matrix.unless_spare(share, address), ZERO, 0, number_type, flags, matrix.operand.rows[share], True
            )
    return loaded


def multiply_add(call: Call) -> list[int]:
    code = call.code
    left, right, addend = [Matrix(code, operand) for operand in call.operands]
    if (left.width, left.height, right.width) != (right.height, addend.height, addend.width):
        raise CannotRunError("the sizes of its cooperative matrices do not fit one another")
    if call.result.type() & isa.FORMAT != addend.operand.type() & isa.FORMAT:
        raise CannotRunError("it multiplies cooperative matrices into a type other than that of the addend")
    flags = call.literals[0] if call.literals else 0
    types = [matrix.operand.type() for matrix in (left, right, addend)]
    if call.opcode == op.CooperativeMatrixMulAddKHR and not is_float(types[0]):
        types = [types[slot] & isa.WIDTH | (isa.IS_SIGNED if flags >> slot & 1 else 0) for slot in range(3)]
    first = code.rows(addend.shares)
    code.meet(addend.spans_group)
    saturates = code.constant(int(flags & _SATURATES != 0))
    code.emit(
        isa.MULTIPLY, first, a=saturates, x=left.listed(types[0]), y=right.listed(types[1]), z=addend.listed(types[2])
    )
    code.meet(addend.spans_group)
    return [code.copy(first + share) for share in range(addend.shares)]


def elements_at(matrix: Matrix, indexes: list[int]) -> list[int]:
    code, listed = matrix.code, matrix.listed(matrix.operand.type())
    code.meet(matrix.spans_group)
    elements = [code.value(isa.ELEMENT, index, x=listed) for index in indexes]
    code.meet(matrix.spans_group)
    return elements


def transpose(call: Call) -> list[int]:
    code, source, result = call.code, Matrix(call.code, call.operands[0]), Matrix(call.code, call.result)
    indexes: list[int] = []
    for share in range(result.shares):
        row, column = result.coordinates(share)
        indexes.append(source.index_at(column, row))
    return [code.resized(row, source.operand.type(), call.result.type()) for row in elements_at(source, indexes)]


def reduction_partners(call: Call) -> list[int]:
    """For each share: whether there is an element as many rows and columns on as the literals say, and its value."""
    code, matrix = call.code, Matrix(call.code, call.operands[0])
    present: list[int] = []
    indexes: list[int] = []
    for share in range(matrix.shares):
        place = matrix.coordinates(share)
        row, column = [code.same(op.IAdd, U32, place[axis], code.constant(call.literals[axis])) for axis in range(2)]
        spot, end = (row, matrix.height) if call.literals[0] else (column, matrix.width)
        present.append(code.value(isa.INTEGER, spot, code.constant(end), x=op.ULessThan, y=U32, z=BOOL))
        indexes.append(matrix.index_at(row, column))
    partners = elements_at(matrix, indexes)
    return [row for share in range(matrix.shares) for row in (present[share], partners[share])]


def spread_reduction(call: Call) -> list[int]:
    """After its steps, the first element of each row, column or square holds the result for it."""
    code, source, result = call.code, Matrix(call.code, call.operands[0]), Matrix(call.code, call.result)
    mask, indexes = call.literals[0], list[int]()
    for share in range(result.shares):
        row, column = result.coordinates(share)
        if mask & REDUCES_SQUARES:
            row, column = code.same(op.IAdd, U32, row, row), code.same(op.IAdd, U32, column, column)
        indexes.append(
            source.index_at(ZERO if mask & REDUCES_COLUMNS else row, ZERO if mask & REDUCES_ROWS else column)
        )
    return elements_at(source, indexes)


def coordinate(call: Call) -> list[int]:
    """The row and the column of a lane's element."""
    code, matrix = call.code, Matrix(call.code, call.operands[0])
    limit, first = code.constant(matrix.shares), matrix.index(0)
    index = code.value(isa.INDEX, first, call.operands[1].row(), limit, x=matrix.holders, y=U32, z=1)
    index, width = code.same(op.UMod, U32, index, code.constant(matrix.size)), code.constant(matrix.width)
    return [code.same(op.UDiv, U32, index, width), code.same(op.UMod, U32, index, width)]


def change_use(call: Call) -> list[int]:
    return call.operands[0].rows


def element_places(call: Call) -> list[int]:
    """For an operation on each element: the row and the column of each share of the operand."""
    matrix = Matrix(call.code, call.operands[0])
    return [row for share in range(matrix.shares) for row in matrix.coordinates(share)]
