"""The commonest operations, as plain loops over all lanes. They give what `integers` and `floats` give."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.formats import half_bits, half_of
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import U64s, bit_length, f64, i64, single_bits, single_of, u64, u64s_from
from wavec.simulator.engine.rows import field, mask_of, spread
from wavec.spirv import op
from wavec.spirv.enums import Glsl


def compute_in_bulk(m: Machine, kind: i64, a: i64, b: i64, c: i64) -> bool:
    """It gives False for any other operation, and where a result would be undefined."""
    spread(m, a)
    spread(m, b)
    left, right = u64s_from(m.cells, a * m.width), u64s_from(m.cells, b * m.width)
    operation, source, dest = field(m, isa.X), field(m, isa.Y) & isa.FORMAT, field(m, isa.Z) & isa.FORMAT
    if kind == isa.INTEGER:
        if not m.heads[b] & isa.VARIES and _by_one_number(m.result, left, right[0], m.width, operation, source, dest):
            return True
        return _integers_in_bulk(m.result, left, right, m.width, operation, mask_of(dest & isa.WIDTH))
    spread(m, c)
    third = u64s_from(m.cells, c * m.width)
    if kind == isa.SELECT:
        for lane in range(m.width):
            m.result[lane] = right[lane] if left[lane] else third[lane]
        return True
    if m.noise:
        return False
    if kind == isa.FLOAT and dest == 32:
        return _singles_in_bulk(m.result, left, right, third, m.width, operation) and not _has_nan(m, 32)
    if kind == isa.FLOAT and dest == 16:
        m.work += 3 * m.width
        return _halves_in_bulk(m.result, left, right, third, m.width, operation) and not _has_nan(m, 16)
    return (
        kind == isa.CONVERT
        and _convert_in_bulk(m.result, left, m.width, operation, source, dest)
        and not _has_nan(m, dest)
    )


def _integers_in_bulk(result: U64s, a: U64s, b: U64s, count: i64, operation: i64, mask: u64) -> bool:
    if operation == op.IAdd:
        for lane in range(count):
            result[lane] = a[lane] + b[lane] & mask
    elif operation == op.ISub:
        for lane in range(count):
            result[lane] = a[lane] - b[lane] & mask
    elif operation == op.IMul:
        for lane in range(count):
            result[lane] = a[lane] * b[lane] & mask
    elif operation in (op.BitwiseAnd, op.LogicalAnd):
        for lane in range(count):
            result[lane] = a[lane] & b[lane] & mask
    elif operation in (op.BitwiseOr, op.LogicalOr):
        for lane in range(count):
            result[lane] = (a[lane] | b[lane]) & mask
    elif operation == op.UConvert:
        for lane in range(count):
            result[lane] = a[lane] & mask
    elif operation == op.ULessThan:
        for lane in range(count):
            result[lane] = 1 if a[lane] < b[lane] else 0
    elif operation == op.UGreaterThanEqual:
        for lane in range(count):
            result[lane] = 1 if a[lane] >= b[lane] else 0
    elif operation in (op.IEqual, op.INotEqual):
        for lane in range(count):
            result[lane] = 1 if (a[lane] == b[lane]) == (operation == op.IEqual) else 0
    else:
        return False
    return True


def _by_one_number(result: U64s, a: U64s, b: u64, count: i64, operation: i64, width: i64, result_width: i64) -> bool:
    mask, is_power = mask_of(result_width & isa.WIDTH), b != 0 and b & b - 1 == 0
    if operation == op.ShiftLeftLogical and b < u64(width & isa.WIDTH):
        for lane in range(count):
            result[lane] = a[lane] << b & mask
    elif (operation == op.ShiftRightLogical and b < u64(width & isa.WIDTH)) or (operation == op.UDiv and is_power):
        shift = u64(bit_length(b) - 1) if operation == op.UDiv else b
        for lane in range(count):
            result[lane] = a[lane] >> shift & mask
    elif operation == op.UDiv and b != 0:
        for lane in range(count):
            result[lane] = a[lane] // b & mask
    elif operation == op.UMod and is_power:
        for lane in range(count):
            result[lane] = a[lane] & b - 1 & mask
    else:
        return False
    return True


def _convert_in_bulk(result: U64s, a: U64s, count: i64, operation: i64, source: i64, dest: i64) -> bool:
    if operation == op.FConvert and source == 16 and dest == 32:
        for lane in range(count):
            result[lane] = single_bits(half_of(a[lane]))
    elif operation == op.FConvert and source == 32 and dest == 16:
        for lane in range(count):
            result[lane] = half_bits(single_of(a[lane]))
    elif operation == op.ConvertUToF and source <= 32 and dest == 32:
        for lane in range(count):
            result[lane] = single_bits(f64(i64(a[lane] & isa.OFFSET)))
    else:
        return False
    return True


def _halves_in_bulk(result: U64s, a: U64s, b: U64s, c: U64s, count: i64, operation: i64) -> bool:
    if operation == op.FMul:
        for lane in range(count):
            result[lane] = half_bits(half_of(a[lane]) * half_of(b[lane]))
    elif operation == op.FAdd:
        for lane in range(count):
            result[lane] = half_bits(half_of(a[lane]) + half_of(b[lane]))
    elif operation in (isa.MULTIPLY_ADD, isa.GLSL + Glsl.Fma):
        for lane in range(count):
            result[lane] = half_bits(half_of(half_bits(half_of(a[lane]) * half_of(b[lane]))) + half_of(c[lane]))
    else:
        return False
    return True


def _singles_in_bulk(result: U64s, a: U64s, b: U64s, c: U64s, count: i64, operation: i64) -> bool:
    if operation == op.FMul:
        for lane in range(count):
            result[lane] = single_bits(single_of(a[lane]) * single_of(b[lane]))
    elif operation == op.FAdd:
        for lane in range(count):
            result[lane] = single_bits(single_of(a[lane]) + single_of(b[lane]))
    elif operation == op.FSub:
        for lane in range(count):
            result[lane] = single_bits(single_of(a[lane]) - single_of(b[lane]))
    elif operation in (isa.MULTIPLY_ADD, isa.GLSL + Glsl.Fma):
        for lane in range(count):
            product = single_of(single_bits(single_of(a[lane]) * single_of(b[lane])))
            result[lane] = single_bits(product + single_of(c[lane]))
    else:
        return False
    return True


def _has_nan(m: Machine, width: i64) -> bool:
    """Where that matters."""
    largest, magnitude, result, active = u64(0), mask_of(width - 1), m.result, m.active
    for index in range(m.count if m.poisons_nans else 0):
        largest = max(largest, result[active[index]] & magnitude)
    return largest > (0x7F800000 if width == 32 else 0x7C00)
