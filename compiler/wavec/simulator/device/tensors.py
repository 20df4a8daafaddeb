"""Tensor layouts and views, and the matrices that are loaded and stored through them.

A layout holds, for each dimension, its block size, extent, stride, offset and span, and last its clamp value. A view
holds an extent and a stride for each dimension, and last the offset and span of its rows and of its columns.
"""

from __future__ import annotations

from typing import Final, final

from wavec.simulator.code import ZERO, Code
from wavec.simulator.device.matrices import Matrix, access_flags, nowhere
from wavec.simulator.device.operands import Call, Operand
from wavec.simulator.engine import isa
from wavec.simulator.number_types import BOOL, I32, U32, bytes_in, width_in
from wavec.spirv import op
from wavec.spirv.enums import Glsl

_BLOCK: Final = 0
_EXTENT: Final = 1
_STRIDE: Final = 2
_OFFSET: Final = 3
_SPAN: Final = 4
_VIEW_EXTENT: Final = 0
_VIEW_STRIDE: Final = 1
_UNDEFINED: Final = 0
_CONSTANT: Final = 1
_TO_EDGE: Final = 2
_REPEAT: Final = 3
_HAS_VIEW: Final = 1
SETTERS: Final = [*range(op.CreateTensorLayoutNV, op.TensorViewSetStrideNV + 1)]


def _part(rows: list[int], dimensions: int, which: int) -> list[int]:
    return rows[which * dimensions : (which + 1) * dimensions]


def _packed_strides(code: Code, extents: list[int]) -> list[int]:
    strides = [code.constant(1)]
    for extent in extents[:0:-1]:
        strides.insert(0, code.same(op.IMul, U32, strides[0], extent))
    return strides


def describe(call: Call) -> list[int]:
    """Create a layout or a view, or change one."""
    code, opcode, count = call.code, call.opcode, call.result.parameters[0]
    if opcode == op.CreateTensorLayoutNV:
        return [code.constant(1)] * count + [ZERO] * (4 * count + 1)
    if opcode == op.CreateTensorViewNV:
        return [ZERO] * (2 * count) + [ZERO, code.constant(isa.OFFSET)] * 2
    rows, given = call.operands[0].rows, [operand.row() for operand in call.operands[1:]]
    if opcode == op.TensorViewSetDimensionNV:
        return given + _packed_strides(code, given) + rows[-4:]
    if opcode == op.TensorViewSetStrideNV:
        return rows[:count] + given + rows[-4:]
    if opcode == op.TensorViewSetClipNV or opcode == op.TensorLayoutSetClampValueNV:
        return rows[: -len(given)] + given
    parts = [_part(rows, count, which) for which in range(5)]
    if opcode == op.TensorLayoutSetDimensionNV:
        ends = [code.same(op.IAdd, U32, given[axis], parts[_BLOCK][axis]) for axis in range(count)]
        ends = [code.same(op.ISub, U32, end, code.constant(1)) for end in ends]
        blocks = [code.same(op.UDiv, U32, ends[axis], parts[_BLOCK][axis]) for axis in range(count)]
        parts[_EXTENT:] = [given, _packed_strides(code, blocks), [ZERO] * count, given]
    elif opcode == op.TensorLayoutSliceNV:
        parts[_OFFSET] = [code.same(op.IAdd, U32, parts[_OFFSET][axis], given[2 * axis]) for axis in range(count)]
        parts[_SPAN] = given[1::2]
    else:
        parts[_BLOCK if opcode == op.TensorLayoutSetBlockSizeNV else _STRIDE] = given
    return [row for part in parts for row in part] + rows[-1:]


@final
class _Element:
    """Where one share of a matrix lies in a tensor."""

    def __init__(self, call: Call, share: int, element_bytes: int) -> None:
        self.code = code = call.code
        self.is_shown = self.is_inside = code.constant(1)
        self.blocks: list[int] = []
        self.insides: list[int] = []
        pointer, layout, matrix = call.operands[0], call.operands[2], Matrix(code, call.operands[1])
        count, mode = layout.parameters[:2]
        if call.opcode == op.CooperativeMatrixStoreTensorNV:
            mode = min(mode, _CONSTANT)
        spans = _part(layout.rows, count, _SPAN)
        has_view = call.literals[-1] & _HAS_VIEW != 0
        view = next(each for each in call.operands[3:] if each.parameters) if has_view else None
        index = matrix.index(share) if view is None else self._through_view(view, matrix, share, spans)
        spots = self._unravelled(index, spans, list(range(count)))
        number = ZERO
        for axis in range(count):
            spot = code.same(op.IAdd, U32, spots[axis], layout.rows[_OFFSET * count + axis])
            spot = self._clamped(spot, layout.rows[_EXTENT * count + axis], mode)
            self.blocks.append(code.same(op.UDiv, U32, spot, layout.rows[_BLOCK * count + axis]))
            self.insides.append(code.same(op.UMod, U32, spot, layout.rows[_BLOCK * count + axis]))
            step = code.same(op.IMul, U32, self.blocks[-1], layout.rows[_STRIDE * count + axis])
            number = code.same(op.IAdd, U32, number, step)
        self.address = code.scaled_address(pointer.row(), number, element_bytes)

    def _unravelled(self, index: int, extents: list[int], order: list[int]) -> list[int]:
        spots = [ZERO] * len(extents)
        for axis in reversed(order):
            spots[axis] = self.code.same(op.UMod, U32, index, extents[axis])
            index = self.code.same(op.UDiv, U32, index, extents[axis])
        return spots

    def _through_view(self, view: Operand, matrix: Matrix, share: int, spans: list[int]) -> int:
        code, count, has_extents = self.code, view.parameters[0], view.parameters[1] != 0
        clip, spot = view.rows[-4:], matrix.coordinates(share)
        for axis in range(2):
            is_past = code.test(op.UGreaterThanEqual, U32, spot[axis], clip[2 * axis])
            spot[axis] = code.same(op.ISub, U32, spot[axis], clip[2 * axis])
            is_within = code.same(
                op.LogicalAnd, BOOL, is_past, code.test(op.ULessThan, U32, spot[axis], clip[2 * axis + 1])
            )
            self.is_shown = code.same(op.LogicalAnd, BOOL, self.is_shown, is_within)
        width = code.same(isa.GLSL + Glsl.UMin, U32, code.constant(matrix.width), clip[3])
        index = code.select(
            self.is_shown, code.same(op.IAdd, U32, code.same(op.IMul, U32, spot[0], width), spot[1]), ZERO
        )
        extents = _part(view.rows, count, _VIEW_EXTENT) if has_extents else spans
        strides = _part(view.rows, count, _VIEW_STRIDE) if has_extents else _packed_strides(code, spans)
        spots = self._unravelled(index, extents, view.parameters[2:])
        index = ZERO
        for axis in range(count):
            index = code.same(op.IAdd, U32, index, code.same(op.IMul, U32, spots[axis], strides[axis]))
        return index

    def _clamped(self, spot: int, extent: int, mode: int) -> int:
        code = self.code
        if mode <= _CONSTANT:
            is_inside = code.test(op.ULessThan, U32, spot, extent)
            if mode == _CONSTANT:
                self.is_inside = code.same(op.LogicalAnd, BOOL, self.is_inside, is_inside)
            return code.select(is_inside, spot, ZERO if mode == _CONSTANT else code.undefined)
        last = code.same(op.ISub, U32, extent, code.constant(1))
        if mode == _TO_EDGE:
            return code.same(isa.GLSL + Glsl.SClamp, I32, spot, ZERO, last)
        period = extent if mode == _REPEAT else code.same(op.IAdd, U32, last, last)
        spot = code.same(op.SMod, I32, spot, period)
        return code.select(code.test(op.ULessThan, U32, spot, extent), spot, code.same(op.ISub, U32, period, spot))


def _clamp_value(call: Call) -> int:
    return call.code.resized(call.operands[2].rows[-1], U32, width_in(call.operands[1].type()))


def transfer(call: Call) -> list[int]:
    code, matrix = call.code, Matrix(call.code, call.operands[1])
    number_type = matrix.operand.type()
    flags = access_flags(call.operands[0], number_type)
    loaded: list[int] = []
    for share in range(matrix.shares):
        element, held = _Element(call, share, bytes_in(number_type)), matrix.operand.rows[share]
        is_used = code.same(op.LogicalAnd, BOOL, element.is_shown, element.is_inside)
        address = code.select(is_used, element.address, nowhere(code))
        if call.opcode == op.CooperativeMatrixStoreTensorNV:
            code.store(matrix.unless_spare(share, address), ZERO, 0, number_type, flags, held, True)
        else:
            value = code.select(element.is_inside, code.load(address, ZERO, 0, number_type, flags), _clamp_value(call))
            loaded.append(code.select(element.is_shown, value, held))
    return loaded


def decoder_arguments(call: Call) -> list[int]:
    """For a load with a function that decodes blocks, whose size is the first literal.

    It gives for each share the function's arguments, whether its result counts, and the value that stands otherwise.
    """
    code, rows = call.code, list[int]()
    for share in range(len(call.operands[1].rows)):
        element = _Element(call, share, call.literals[0])
        is_used = code.same(op.LogicalAnd, BOOL, element.is_shown, element.is_inside)
        otherwise = code.select(element.is_shown, _clamp_value(call), call.operands[1].rows[share])
        rows += [element.address, *element.blocks, *element.insides, is_used, otherwise]
    return rows
