"""Ray queries. The query is the first operand, and its rows are as `isa` lists them."""

from __future__ import annotations

from typing import Final

from wavec.ir.arithmetic import from_float
from wavec.simulator.code import ZERO, Code
from wavec.simulator.device.operands import Call
from wavec.simulator.engine import isa
from wavec.simulator.number_types import F32, U32
from wavec.spirv import op

_OF_THE_RAY: Final = {
    op.RayQueryGetRayTMinKHR: isa.T_MIN,
    op.RayQueryGetRayFlagsKHR: isa.RAY_FLAGS,
    op.RayQueryGetWorldRayOriginKHR: isa.ORIGIN,
    op.RayQueryGetWorldRayDirectionKHR: isa.DIRECTION,
    # No instance is transformed.
    op.RayQueryGetIntersectionObjectRayOriginKHR: isa.ORIGIN,
    op.RayQueryGetIntersectionObjectRayDirectionKHR: isa.DIRECTION,
}
_OF_THE_HIT: Final = {
    op.RayQueryGetIntersectionTypeKHR: isa.HIT_TYPE,
    op.RayQueryGetIntersectionTKHR: isa.DISTANCE,
    op.RayQueryGetIntersectionBarycentricsKHR: isa.BARYCENTRICS,
}
# Each number is these bits of the primitive's: an offset and a count.
_OF_THE_PRIMITIVE: Final = {
    op.RayQueryGetIntersectionPrimitiveIndexKHR: (0, 3),
    op.RayQueryGetIntersectionInstanceIdKHR: (3, 2),
    op.RayQueryGetIntersectionInstanceCustomIndexKHR: (2, 2),
    op.RayQueryGetIntersectionGeometryIndexKHR: (1, 1),
    op.RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR: (2, 1),
}
GETTERS: Final = [
    *_OF_THE_RAY,
    *_OF_THE_HIT,
    *_OF_THE_PRIMITIVE,
    *(op.RayQueryGetIntersectionFrontFaceKHR, op.RayQueryGetIntersectionCandidateAABBOpaqueKHR),
    *(op.RayQueryGetIntersectionObjectToWorldKHR, op.RayQueryGetIntersectionWorldToObjectKHR),
    op.RayQueryGetIntersectionTriangleVertexPositionsKHR,
]
_TRIANGLE_HIT: Final = 1
_GENERATED_HIT: Final = 2


def initialize(call: Call) -> list[int]:
    ray = [row for operand in call.operands[2:] for row in operand.rows]
    call.operands[0].rows = ray + [ZERO] * (isa.QUERY_ROWS - len(ray))
    return []


def proceed(call: Call) -> list[int]:
    code, query = call.code, call.operands[0]
    first = code.rows(isa.QUERY_ROWS)
    for part in range(isa.QUERY_ROWS):
        code.assign(first + part, query.rows[part], isa.ANY)
    code.emit(isa.TRAVERSE, first)
    found = [code.copy(first + part) for part in range(isa.NEXT_PRIMITIVE, isa.QUERY_ROWS)]
    query.rows = query.rows[: isa.NEXT_PRIMITIVE] + found
    return [code.test(op.INotEqual, U32, query.rows[isa.HAS_CANDIDATE], ZERO)]


def settle(call: Call) -> list[int]:
    """Confirm or generate a hit, or end the search."""
    code, rows = call.code, list(call.operands[0].rows)
    if call.opcode == op.RayQueryTerminateKHR:
        rows[isa.NEXT_PRIMITIVE] = code.constant(isa.PRIMITIVES)
    else:
        is_generated = call.opcode == op.RayQueryGenerateIntersectionKHR
        rows[isa.COMMITTED :] = rows[isa.CANDIDATE : isa.COMMITTED]
        rows[isa.COMMITTED + isa.HIT_TYPE] = code.constant(_GENERATED_HIT if is_generated else _TRIANGLE_HIT)
        if is_generated:
            rows[isa.COMMITTED + isa.DISTANCE] = call.operands[1].row()
    call.operands[0].rows = rows
    return []


def get(call: Call) -> list[int]:
    code, opcode, rows, count = call.code, call.opcode, call.operands[0].rows, len(call.result.types)
    if opcode in _OF_THE_RAY:
        return rows[_OF_THE_RAY[opcode] :][:count]
    if opcode == op.RayQueryGetIntersectionCandidateAABBOpaqueKHR:
        return [code.alu(op.BitwiseAnd, U32, isa.BOOL, rows[isa.RAY_FLAGS], code.constant(1))]
    hit = rows[isa.COMMITTED if call.constant(1) else isa.CANDIDATE :]
    if opcode in _OF_THE_HIT:
        return hit[_OF_THE_HIT[opcode] :][:count]
    if opcode in _OF_THE_PRIMITIVE:
        return [_field(code, hit[isa.PRIMITIVE], *_OF_THE_PRIMITIVE[opcode])]
    if opcode == op.RayQueryGetIntersectionFrontFaceKHR:
        return [code.test(op.INotEqual, U32, hit[isa.IS_FRONT], ZERO)]
    if opcode == op.RayQueryGetIntersectionTriangleVertexPositionsKHR:
        inner, outer = [code.constant(from_float(radius, 32)) for radius in (isa.INNER_RADIUS, isa.OUTER_RADIUS)]
        radius = code.select(_field(code, hit[isa.PRIMITIVE], 3, 1), outer, inner)
        mirrored = code.same(op.FNegate, F32, radius)
        tips = [code.select(_field(code, hit[isa.PRIMITIVE], axis, 1), mirrored, radius) for axis in range(3)]
        return [tips[axis] if axis == vertex else ZERO for vertex in range(3) for axis in range(3)]
    return [code.constant(from_float(float(row == column), 32)) for column in range(4) for row in range(3)]


def _field(code: Code, row: int, offset: int, count: int) -> int:
    return code.same(op.BitFieldUExtract, U32, row, code.constant(offset), code.constant(count))
