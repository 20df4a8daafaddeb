"""Arithmetic on one lane's integers and booleans. It is written apart from `ir.arithmetic`, which it judges."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import as_signed, as_unsigned, bit_length, count_ones, i64, u64
from wavec.simulator.engine.rows import mask_of
from wavec.spirv import op
from wavec.spirv.enums import Glsl


def integer_result(m: Machine, operation: i64, width: i64, a: u64, b: u64, c: u64, d: u64) -> u64:
    """The caller masks it. `width` is that of `a`."""
    if operation == op.IAdd:
        return a + b
    if operation == op.IMul:
        return a * b
    if operation == op.ISub:
        return a - b
    if operation in (op.BitwiseAnd, op.LogicalAnd):
        return a & b
    if operation in (op.BitwiseOr, op.LogicalOr):
        return a | b
    if operation in (op.BitwiseXor, op.LogicalNotEqual):
        return a ^ b
    if operation in (op.Not, op.LogicalNot):
        return ~a
    if op.IEqual <= operation <= op.SLessThanEqual or operation == op.LogicalEqual:
        return 1 if _integers_compare(operation, width, a, b) else 0
    if operation == op.UConvert:
        return a
    if operation == op.SConvert:
        return as_unsigned(as_signed(a, width))
    if operation in (op.ShiftLeftLogical, op.ShiftRightLogical, op.ShiftRightArithmetic):
        return _shifted(m, operation, width, a, b)
    if operation in (op.UDiv, op.UMod):
        m.is_undefined = b == 0
        return 0 if b == 0 else a // b if operation == op.UDiv else a % b
    if operation in (op.SDiv, op.SRem, op.SMod):
        return _signed_division(m, operation, width, a, b)
    if operation in (op.BitFieldInsert, op.BitFieldUExtract, op.BitFieldSExtract):
        return _bit_field(m, operation, width, a, b, c, d)
    return _rare_integer_result(m, operation, width, a, b, c)


def _integers_compare(operation: i64, width: i64, a: u64, b: u64) -> bool:
    if operation in (op.SLessThan, op.SLessThanEqual, op.SGreaterThan, op.SGreaterThanEqual):
        a ^= u64(1) << width - 1
        b ^= u64(1) << width - 1
    if operation in (op.ULessThan, op.SLessThan):
        return a < b
    if operation in (op.ULessThanEqual, op.SLessThanEqual):
        return a <= b
    if operation in (op.UGreaterThan, op.SGreaterThan):
        return a > b
    if operation in (op.UGreaterThanEqual, op.SGreaterThanEqual):
        return a >= b
    return a != b if operation == op.INotEqual else a == b


def _shifted(m: Machine, operation: i64, width: i64, a: u64, count: u64) -> u64:
    if count >= u64(width):
        m.is_undefined = True
        return 0
    if operation == op.ShiftRightArithmetic:
        return as_unsigned(as_signed(a, width) >> i64(count))
    return a << count if operation == op.ShiftLeftLogical else a >> count


def _magnitude(a: u64, width: i64) -> u64:
    return (0 - a) & mask_of(width) if a >> width - 1 else a


def _signed_division(m: Machine, operation: i64, width: i64, a: u64, b: u64) -> u64:
    if b == 0 or (b == mask_of(width) and a == u64(1) << width - 1):
        m.is_undefined = True
        return 0
    signs_differ = (a ^ b) >> width - 1 != 0
    if operation == op.SDiv:
        quotient = _magnitude(a, width) // _magnitude(b, width)
        return 0 - quotient if signs_differ else quotient
    rest = _magnitude(a, width) % _magnitude(b, width)
    if a >> width - 1:
        rest = 0 - rest
    return rest + b if operation == op.SMod and signs_differ and rest != 0 else rest


def _bit_field(m: Machine, operation: i64, width: i64, a: u64, b: u64, c: u64, d: u64) -> u64:
    offset = c if operation == op.BitFieldInsert else b
    count = d if operation == op.BitFieldInsert else c
    if max(offset, count) > u64(width) or offset + count > u64(width):
        m.is_undefined = True
        return 0
    if count == 0:
        return a if operation == op.BitFieldInsert else 0
    ones = mask_of(i64(count))
    if operation == op.BitFieldInsert:
        return a & ~(ones << offset) | (b & ones) << offset
    bits = a >> offset & ones
    return bits if operation == op.BitFieldUExtract else as_unsigned(as_signed(bits, i64(count)))


def _high_product(a: u64, b: u64, width: i64) -> u64:
    if width < 64:
        return a * b >> width
    middle = (a >> 32) * (b & isa.OFFSET) + ((a & isa.OFFSET) * (b & isa.OFFSET) >> 32)
    return (a >> 32) * (b >> 32) + (middle >> 32) + ((a & isa.OFFSET) * (b >> 32) + (middle & isa.OFFSET) >> 32)


def _rare_integer_result(m: Machine, operation: i64, width: i64, a: u64, b: u64, c: u64) -> u64:
    glsl = operation - isa.GLSL
    is_negative = a >> width - 1 != 0
    # With its top bit flipped, a signed number sorts as an unsigned one.
    flip = u64(1 if glsl in (Glsl.SMin, Glsl.SMax, Glsl.SClamp) else 0) << width - 1
    if glsl in (Glsl.UMin, Glsl.SMin):
        return min(a ^ flip, b ^ flip) ^ flip
    if glsl in (Glsl.UMax, Glsl.SMax):
        return max(a ^ flip, b ^ flip) ^ flip
    if glsl in (Glsl.UClamp, Glsl.SClamp):
        m.is_undefined = b ^ flip > c ^ flip
        return min(max(a ^ flip, b ^ flip), c ^ flip) ^ flip
    if operation == op.SNegate:
        return 0 - a
    if glsl == Glsl.SAbs:
        return _magnitude(a, width)
    if glsl == Glsl.SSign:
        return mask_of(width) if is_negative else min(a, u64(1))
    if glsl == Glsl.FindILsb:
        return as_unsigned(bit_length(a & (0 - a)) - 1)
    if glsl in (Glsl.FindUMsb, Glsl.FindSMsb):
        return as_unsigned(bit_length(a ^ mask_of(width) if glsl == Glsl.FindSMsb and is_negative else a) - 1)
    if operation == op.BitCount:
        return u64(count_ones(a))
    if operation == op.BitReverse:
        reverse = u64(0)
        for bit in range(width):
            reverse = reverse << 1 | a >> bit & 1
        return reverse
    high = _high_product(a, b, width)
    if operation == isa.UNSIGNED_MULTIPLY_HIGH:
        return high
    return high - (b if is_negative else 0) - (a if b >> width - 1 else 0)
