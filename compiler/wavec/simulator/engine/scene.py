"""Ray queries, in a scene that nearly every ray from near the origin hits.

Triangle `n` lies in the octant whose negative axes are the low bits of `n`. Those of the inner octahedron are not
opaque, so they are offered as candidates, and so is the box, which lies between -2 and 2 on each axis.
"""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import divided, f64, i64, single_bits, single_of, u64
from wavec.simulator.engine.rows import cell, field, open_lanes, poison_of

_OPAQUE: Final = 1
_NO_OPAQUE: Final = 2
_ENDS_AT_FIRST_HIT: Final = 4
_CULLS_BACK: Final = 16
_CULLS_FRONT: Final = 32
_CULLS_OPAQUE: Final = 64
_CULLS_NO_OPAQUE: Final = 128
_SKIPS_TRIANGLES: Final = 256
_SKIPS_BOXES: Final = 512


def traverse(m: Machine) -> None:
    query = field(m, isa.DEST)
    head = u64(isa.VARIES | isa.SITUATION)
    for row in range(query, query + isa.QUERY_ROWS):
        head |= m.heads[row]
    for row in range(query, query + isa.QUERY_ROWS):
        open_lanes(m, row, head)
    for index in range(m.count):
        lane = m.active[index]
        poison = 0
        for part in range(isa.QUERY_ROWS):
            m.gathered[part] = cell(m, query + part, lane)
            poison = max(poison, poison_of(m, query + part, lane))
        _find_candidate(m)
        for part in range(isa.NEXT_PRIMITIVE, isa.QUERY_ROWS):
            m.cells[(query + part) * m.width + lane] = m.gathered[part]
            m.poison[(query + part) * m.width + lane] = poison
    m.work += 300 * m.count


def _find_candidate(m: Machine) -> None:
    """`gathered` holds one lane's query."""
    flags = m.gathered[isa.RAY_FLAGS]
    m.gathered[isa.HAS_CANDIDATE] = 0
    while m.gathered[isa.NEXT_PRIMITIVE] < isa.PRIMITIVES:
        if flags & _ENDS_AT_FIRST_HIT and m.gathered[isa.COMMITTED + isa.HIT_TYPE]:
            return
        primitive = i64(m.gathered[isa.NEXT_PRIMITIVE])
        m.gathered[isa.NEXT_PRIMITIVE] += 1
        is_box = primitive >= isa.TRIANGLES
        is_opaque = flags & _OPAQUE != 0 or (primitive >> 3 == 1 and not flags & _NO_OPAQUE)
        unwanted = (_SKIPS_BOXES if is_box else _SKIPS_TRIANGLES) | (_CULLS_OPAQUE if is_opaque else _CULLS_NO_OPAQUE)
        if flags & u64(unwanted) or not m.gathered[isa.CULL_MASK] & u64(0x55 << (primitive >> 3 & 1) | 1):
            continue
        if not (_hits_box(m) if is_box else _hits_triangle(m, primitive)):
            continue
        m.gathered[isa.CANDIDATE + isa.HIT_TYPE] = 1 if is_box else 0
        m.gathered[isa.CANDIDATE + isa.PRIMITIVE] = u64(primitive)
        if is_box or not is_opaque:
            m.gathered[isa.HAS_CANDIDATE] = 1
            return
        for part in range(isa.HIT_ROWS):
            m.gathered[isa.COMMITTED + part] = m.gathered[isa.CANDIDATE + part]
        m.gathered[isa.COMMITTED + isa.HIT_TYPE] = 1


def _furthest(m: Machine) -> f64:
    has_hit = m.gathered[isa.COMMITTED + isa.HIT_TYPE] != 0
    return single_of(m.gathered[isa.COMMITTED + isa.DISTANCE if has_hit else isa.T_MAX])


def _mirrored(m: Machine, vector: i64, axis: i64, primitive: i64) -> f64:
    value = single_of(m.gathered[vector + axis])
    return -value if primitive >> axis & 1 else value


def _hits_triangle(m: Machine, primitive: i64) -> bool:
    radius = isa.OUTER_RADIUS if primitive >> 3 else isa.INNER_RADIUS
    start = speed = 0.0
    for axis in range(3):
        start += _mirrored(m, isa.ORIGIN, axis, primitive)
        speed += _mirrored(m, isa.DIRECTION, axis, primitive)
    distance = divided(radius - start, speed)
    if not single_of(m.gathered[isa.T_MIN]) < distance < _furthest(m):
        return False
    if m.gathered[isa.RAY_FLAGS] & (_CULLS_FRONT if speed < 0.0 else _CULLS_BACK):
        return False
    for axis in range(3):
        reach = _mirrored(m, isa.ORIGIN, axis, primitive) + distance * _mirrored(m, isa.DIRECTION, axis, primitive)
        if not reach >= 0.0:
            return False
        m.numbers[axis] = reach / radius
    m.gathered[isa.CANDIDATE + isa.DISTANCE] = single_bits(distance)
    m.gathered[isa.CANDIDATE + isa.BARYCENTRICS] = single_bits(m.numbers[1])
    m.gathered[isa.CANDIDATE + isa.BARYCENTRICS + 1] = single_bits(m.numbers[2])
    m.gathered[isa.CANDIDATE + isa.IS_FRONT] = 1 if speed < 0.0 else 0
    return True


def _hits_box(m: Machine) -> bool:
    near, far = single_of(m.gathered[isa.T_MIN]), _furthest(m)
    for axis in range(3):
        start, speed = single_of(m.gathered[isa.ORIGIN + axis]), single_of(m.gathered[isa.DIRECTION + axis])
        first, second = divided(-2.0 - start, speed), divided(2.0 - start, speed)
        near, far = max(near, min(first, second)), min(far, max(first, second))
    return near <= far
