"""The instructions that work lane by lane."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.bulk import compute_in_bulk
from wavec.simulator.engine.faults import fault
from wavec.simulator.engine.floats import converted, float_result
from wavec.simulator.engine.formats import decode, encode
from wavec.simulator.engine.hashing import mixed
from wavec.simulator.engine.integers import integer_result
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import (
    as_signed,
    as_unsigned,
    i64,
    isfinite,
    isnan,
    u64,
)
from wavec.simulator.engine.rows import (
    cell,
    field,
    lanes_to_run,
    mask_of,
    move,
    open_lanes,
    own_poison,
    poison_of,
    put,
    put_as,
)
from wavec.spirv import op
from wavec.spirv.enums import Glsl


def compute(m: Machine, kind: i64) -> None:
    a, b, c, d = field(m, isa.A), field(m, isa.B), field(m, isa.C), field(m, isa.D)
    head = m.heads[a] | m.heads[b] | m.heads[c] | m.heads[d]
    if not head & (isa.VARIES | isa.POISONED):
        width = m.width
        value = _lane_result(m, kind, m.cells[a * width], m.cells[b * width], m.cells[c * width], m.cells[d * width])
        if not m.is_undefined:
            m.result[m.active[0]] = value
            put_as(m, field(m, isa.DEST), field(m, isa.MODE), head)
            return
    elif not head & isa.POISONED and 4 * m.count > m.width and compute_in_bulk(m, kind, a, b, c):
        m.work += m.width
        put_as(m, field(m, isa.DEST), field(m, isa.MODE), head)
        return
    for index in range(lanes_to_run(m, head)):
        lane = m.active[index]
        m.result[lane] = _lane_result(m, kind, cell(m, a, lane), cell(m, b, lane), cell(m, c, lane), cell(m, d, lane))
        m.spoil[lane] = _inherited_poison(m, kind, lane) if head & isa.POISONED else 0
        if m.is_undefined:
            _note_undefined(m, lane, head)
    m.work += (2 if kind == isa.INTEGER else 5) * lanes_to_run(m, head)
    put(m, field(m, isa.DEST), field(m, isa.MODE), head)


def _lane_result(m: Machine, kind: i64, a: u64, b: u64, c: u64, d: u64) -> u64:
    operation, source, dest = field(m, isa.X), field(m, isa.Y), field(m, isa.Z)
    m.is_undefined = False
    if kind == isa.INTEGER:
        return integer_result(m, operation, source & isa.WIDTH, a, b, c, d) & mask_of(dest & isa.WIDTH)
    if kind == isa.SELECT:
        return b if a else c
    if kind == isa.CONVERT:
        bits = converted(m, operation, source, dest, a, b) & mask_of(dest & isa.WIDTH)
        if dest & isa.IS_FLOAT and m.poisons_nans and isnan(decode(bits, dest)):
            m.is_undefined = True
        return bits
    value = float_result(m, operation, dest, decode(a, source), decode(b, source), decode(c, source))
    if m.poisons_nans and isnan(value):
        m.is_undefined = True
    if m.noise and not dest & isa.IS_PRECISE and _may_round(operation):
        return _rounded_otherwise(m, encode(value, dest), dest)
    return encode(value, dest)


def _may_round(operation: i64) -> bool:
    if operation in (op.FAdd, op.FSub, op.FMul, op.FDiv, op.FRem, op.FMod, isa.MULTIPLY_ADD):
        return True
    glsl = operation - isa.GLSL
    return Glsl.Radians <= glsl <= Glsl.InverseSqrt or glsl in (Glsl.FMix, Glsl.SmoothStep, Glsl.Fma)


def _rounded_otherwise(m: Machine, bits: u64, number_type: i64) -> u64:
    """What another device might give. Noise 1 and 2 push all results one way, and the others each its own way."""
    sign = u64(1) << (number_type & isa.WIDTH) - 1
    way = u64(m.noise) if m.noise <= 2 else mixed(mixed(u64(m.noise), u64(m.at)), bits) % 3
    if not isfinite(decode(bits, number_type)):
        m.is_undefined = True
    if bits & sign - 1 == 0:
        return bits ^ sign if way == 1 else bits
    return (bits + 1 if way == 1 else bits - 1 if way == 2 else bits) & (sign | sign - 1)


def _inherited_poison(m: Machine, kind: i64, lane: i64) -> i64:
    a, b, c = field(m, isa.A), field(m, isa.B), field(m, isa.C)
    left, right = poison_of(m, a, lane), poison_of(m, b, lane)
    if kind == isa.SELECT:
        return left if left else right if cell(m, a, lane) else poison_of(m, c, lane)
    operation = field(m, isa.X)
    if operation in (op.BitwiseAnd, op.LogicalAnd, op.BitwiseOr, op.LogicalOr):
        # One defined operand can settle the result.
        settles = u64(0) if operation in (op.BitwiseAnd, op.LogicalAnd) else mask_of(field(m, isa.Z) & isa.WIDTH)
        if (not left and cell(m, a, lane) == settles) or (not right and cell(m, b, lane) == settles):
            return 0
    return max(left, right, poison_of(m, c, lane), poison_of(m, field(m, isa.D), lane))


def _note_undefined(m: Machine, lane: i64, head: u64) -> None:
    divisor = field(m, isa.B)
    if field(m, isa.X) in (op.UDiv, op.UMod, op.SDiv, op.SRem, op.SMod) and not poison_of(m, divisor, lane):
        blamed = m.heads[divisor] | head & isa.VARIES if cell(m, divisor, lane) == 0 else head
        fault(m, isa.DIVISION, lane, blamed, 0)
    if not m.spoil[lane]:
        m.spoil[lane] = own_poison(m)


def advanced(address: u64, distance: u64) -> u64:
    """An offset in a region wraps at 32 bits."""
    if address & isa.BOUND:
        return address >> 32 << 32 | address + distance & isa.OFFSET
    return address + distance & 0xFFFFFFFFFFFFFFFF


def compute_index(m: Machine) -> None:
    base, subscript, limit = field(m, isa.A), field(m, isa.B), field(m, isa.C)
    head = m.heads[base] | m.heads[subscript] | m.heads[limit]
    stride, width = as_unsigned(field(m, isa.X)), field(m, isa.Y) & isa.WIDTH
    for index in range(lanes_to_run(m, head)):
        lane = m.active[index]
        number = as_unsigned(as_signed(cell(m, subscript, lane), width))
        m.result[lane] = advanced(cell(m, base, lane), number * stride)
        m.spoil[lane] = max(poison_of(m, base, lane), poison_of(m, subscript, lane)) if head & isa.POISONED else 0
        if field(m, isa.Z) and number >= cell(m, limit, lane) and not m.spoil[lane]:
            m.spoil[lane] = own_poison(m)
    put(m, field(m, isa.DEST), field(m, isa.MODE), head)


def _row_at(m: Machine, lane: i64, cause: i64, head: u64) -> i64:
    """0 if the pointer is bad."""
    pointer = field(m, isa.A)
    row = cell(m, pointer, lane) + u64(field(m, isa.X)) & isa.OFFSET
    m.spoiled = poison_of(m, pointer, lane)
    if m.spoiled or cell(m, pointer, lane) == 0 or row >= u64(m.row_count):
        m.region = isa.SCRATCH_REGION * isa.REGION_WORDS
        fault(m, cause, lane, head, m.spoiled)
        return 0
    return i64(row)


def read_row(m: Machine) -> None:
    head = m.heads[field(m, isa.A)]
    if not head & (isa.VARIES | isa.POISONED):
        row = _row_at(m, m.active[0], isa.LOAD_AT_UNDEFINED, head)
        if row:
            move(m, field(m, isa.DEST), field(m, isa.MODE), row, head)
            return
    taint = head | isa.VARIES
    for index in range(m.count):
        lane = m.active[index]
        row = _row_at(m, lane, isa.LOAD_AT_UNDEFINED, head | isa.VARIES)
        m.result[lane] = cell(m, row, lane)
        m.spoil[lane] = poison_of(m, row, lane) if row else max(m.spoiled, 1)
        taint |= m.heads[row]
    put(m, field(m, isa.DEST), field(m, isa.MODE), taint)


def write_row(m: Machine) -> None:
    head, source = m.heads[field(m, isa.A)], field(m, isa.B)
    for index in range(lanes_to_run(m, head)):
        lane = m.active[index]
        row = _row_at(m, lane, isa.STORE_AT_UNDEFINED, head)
        if row and not head & isa.VARIES:
            move(m, row, isa.KEEP, source, head)
        elif row:
            open_lanes(m, row, m.heads[source] | head & isa.TAINT)
            m.cells[row * m.width + lane] = cell(m, source, lane)
            m.poison[row * m.width + lane] = poison_of(m, source, lane)
            m.work += 8


def number_lanes(m: Machine) -> None:
    for index in range(m.count):
        lane = m.active[index]
        m.result[lane] = u64(lane + (m.wave * m.wave_size if field(m, isa.X) else 0))
    put_as(m, field(m, isa.DEST), field(m, isa.MODE), isa.VARIES)
