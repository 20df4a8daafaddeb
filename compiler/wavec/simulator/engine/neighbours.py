"""Instructions that may read the rows of other waves: derivatives in narrow waves, and cooperative matrices."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.formats import decode, encode
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import as_signed, as_unsigned, double_bits, double_of, i64, isnan, u64
from wavec.simulator.engine.rows import cell, field, mask_of, own_poison, poison_of, put
from wavec.simulator.engine.waves import is_active_in, is_beside, view_rows
from wavec.spirv import op


def _fetch(m: Machine, row: i64, holder: i64) -> u64:
    """`holder` counts the lanes of the group. Any poison is added to `spoiled`."""
    wave, lane = holder // m.wave_size, holder % m.wave_size
    if lane >= m.width or not is_beside(m, wave) or not is_active_in(m, wave, lane):
        m.spoiled = own_poison(m)
        return 0
    if wave != m.wave:
        view_rows(m, wave)
    bits = cell(m, row, lane)
    m.spoiled = max(m.spoiled, poison_of(m, row, lane))
    if wave != m.wave:
        view_rows(m, m.wave)
    return bits


def derivative(m: Machine) -> None:
    """It needs the whole quad to be active and defined."""
    source, opcode, number_type = field(m, isa.A), field(m, isa.X), field(m, isa.Y)
    along = 1 if opcode in (op.DPdx, op.DPdxFine, op.DPdxCoarse) else 2
    for index in range(m.count):
        lane = m.active[index]
        holder = m.wave * m.wave_size + lane
        m.spoiled = 0
        for corner in range(4):
            m.numbers[corner] = decode(_fetch(m, source, holder & ~3 | corner), number_type)
        near = 0 if opcode in (op.DPdxCoarse, op.DPdyCoarse) else holder & 3 & ~along
        slope = m.numbers[near + along] - m.numbers[near]
        m.result[lane] = encode(slope, number_type)
        m.spoil[lane] = own_poison(m) if m.poisons_nans and isnan(slope) else m.spoiled
    m.work += 30 * m.count
    put(m, field(m, isa.DEST), field(m, isa.MODE), m.heads[source] | isa.VARIES | isa.SITUATION)


def _first_holder(m: Machine, matrix: i64) -> i64:
    return 0 if m.lists[matrix + isa.SPANS_GROUP] else m.wave * m.wave_size


def _element_count(m: Machine, matrix: i64) -> i64:
    return m.lists[matrix + isa.MATRIX_ROWS] * m.lists[matrix + isa.MATRIX_COLUMNS]


def _element(m: Machine, matrix: i64, index: i64) -> u64:
    holders = m.lists[matrix + isa.HOLDERS]
    return _fetch(m, m.lists[matrix + isa.MATRIX_WORDS + index // holders], _first_holder(m, matrix) + index % holders)


def read_element(m: Machine) -> None:
    matrix, subscript = field(m, isa.X), field(m, isa.A)
    for index in range(m.count):
        lane = m.active[index]
        m.spoiled = poison_of(m, subscript, lane)
        m.result[lane] = _element(m, matrix, i64(cell(m, subscript, lane) % u64(_element_count(m, matrix))))
        m.spoil[lane] = m.spoiled
    m.work += 12 * m.count
    head = m.heads[m.lists[matrix + isa.MATRIX_WORDS]] | isa.VARIES | isa.SITUATION
    put(m, field(m, isa.DEST), field(m, isa.MODE), head)


def _widened(bits: u64, number_type: i64) -> u64:
    if number_type & isa.IS_FLOAT:
        return double_bits(decode(bits, number_type))
    return as_unsigned(as_signed(bits, number_type & isa.WIDTH)) if number_type & isa.IS_SIGNED else bits


def _gather(m: Machine, matrix: i64, start: i64, by_column: bool) -> None:
    """Its rows or columns go to `gathered` from `start` on, each after its poison."""
    columns, number_type = m.lists[matrix + isa.MATRIX_COLUMNS], m.lists[matrix + isa.MATRIX_TYPE]
    length = m.lists[matrix + isa.MATRIX_ROWS] if by_column else columns
    for line in range(_element_count(m, matrix) // length):
        m.spoiled = 0
        for step in range(length):
            bits = _element(m, matrix, step * columns + line if by_column else line * columns + step)
            m.gathered[start + line * (length + 1) + 1 + step] = _widened(bits, number_type)
        m.gathered[start + line * (length + 1)] = u64(m.spoiled)
    m.work += 12 * _element_count(m, matrix)


def multiply(m: Machine) -> None:
    """Each sum is exact, or in double precision, and is then rounded once."""
    left, right, addend = field(m, isa.X), field(m, isa.Y), field(m, isa.Z)
    depth, columns = m.lists[left + isa.MATRIX_COLUMNS], m.lists[addend + isa.MATRIX_COLUMNS]
    holders, number_type = m.lists[addend + isa.HOLDERS], m.lists[addend + isa.MATRIX_TYPE]
    _gather(m, left, 0, False)
    _gather(m, right, 2 * isa.MAX_MATRIX, True)
    taint = m.heads[m.lists[left + isa.MATRIX_WORDS]] | m.heads[m.lists[right + isa.MATRIX_WORDS]] | isa.SITUATION
    for share in range((_element_count(m, addend) + holders - 1) // holders):
        own = m.lists[addend + isa.MATRIX_WORDS + share]
        for index in range(m.count):
            lane = m.active[index]
            element = share * holders + m.wave * m.wave_size + lane - _first_holder(m, addend)
            element %= _element_count(m, addend)
            row, column = element // columns * (depth + 1), 2 * isa.MAX_MATRIX + element % columns * (depth + 1)
            m.spoiled = max(i64(m.gathered[row]), i64(m.gathered[column]), poison_of(m, own, lane))
            m.result[lane] = _sum_of_products(m, row + 1, column + 1, depth, cell(m, own, lane), number_type)
            m.spoil[lane] = m.spoiled
        m.work += m.count * (depth + 10)
        put(m, field(m, isa.DEST) + share, isa.ANY, taint | m.heads[own] | isa.VARIES)


def _sum_of_products(m: Machine, row: i64, column: i64, depth: i64, addend: u64, number_type: i64) -> u64:
    if number_type & isa.IS_FLOAT:
        total = decode(addend, number_type)
        for step in range(depth):
            total += double_of(m.gathered[row + step]) * double_of(m.gathered[column + step])
        if m.poisons_nans and isnan(total):
            m.spoiled = own_poison(m)
        return encode(total, number_type)
    bits = _widened(addend, number_type)
    for step in range(depth):
        bits = bits + m.gathered[row + step] * m.gathered[column + step] & 0xFFFFFFFFFFFFFFFF
    width = number_type & isa.WIDTH
    if cell(m, field(m, isa.A), 0) and width < 64:
        low = -(1 << width - 1) if number_type & isa.IS_SIGNED else 0
        bits = as_unsigned(min(max(as_signed(bits, 64), low), low + (1 << width) - 1))
    return bits & mask_of(width)
