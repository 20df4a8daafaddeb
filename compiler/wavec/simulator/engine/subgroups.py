"""Subgroup operations. Inactive lanes take no part in them, and a read of one is undefined."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.built_ins import bits_between
from wavec.simulator.engine.floats import larger, smaller
from wavec.simulator.engine.formats import INFINITY_BITS, decode, encode
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import as_signed, bit_length, count_ones, double_of, i64, isnan, u64
from wavec.simulator.engine.rows import cell, field, mask_of, own_poison, poison_of, put_alike
from wavec.spirv import op
from wavec.spirv.enums import GroupOperation


def subgroup(m: Machine) -> None:
    """A ballot is made a word at a time, with the word's number in B. One that is read is listed, before any index."""
    opcode = field(m, isa.X)
    head = m.heads[field(m, isa.A)] | m.heads[field(m, isa.B)] | isa.VARIES | isa.SITUATION
    if op.GroupNonUniformIAdd <= opcode <= op.GroupNonUniformLogicalXor:
        _reduce(m, opcode)
    elif op.GroupNonUniformInverseBallot <= opcode <= op.GroupNonUniformBallotFindMSB:
        for index in range(m.count):
            _read_ballot(m, opcode, m.active[index])
        head |= m.heads[m.lists[field(m, isa.Y)]]
    elif opcode in (op.GroupNonUniformQuadAllKHR, op.GroupNonUniformQuadAnyKHR):
        _vote_in_quads(m, opcode)
    elif opcode <= op.GroupNonUniformAllEqual or opcode in (op.GroupNonUniformBroadcastFirst, op.GroupNonUniformBallot):
        _poll(m, opcode)
    else:
        _shuffle(m, opcode)
    m.work += 6 * m.count
    put_alike(m, field(m, isa.DEST), field(m, isa.MODE), head)


def _any_poison(m: Machine, row: i64, low: i64, high: i64) -> i64:
    poison = 0
    for lane in range(low, min(high, m.width)):
        if m.is_active[lane]:
            poison = max(poison, poison_of(m, row, lane))
    return poison


def _poll(m: Machine, opcode: i64) -> None:
    source, number_type, first = field(m, isa.A), field(m, isa.Y), m.active[0]
    value, poison = cell(m, source, first), _any_poison(m, source, 0, m.width)
    if opcode == op.GroupNonUniformBroadcastFirst:
        poison = poison_of(m, source, first)
    elif opcode == op.GroupNonUniformBallot:
        low = 32 * i64(cell(m, field(m, isa.B), 0))
        value, poison = 0, _any_poison(m, source, low, low + 32)
        for lane in range(low, min(low + 32, m.width)):
            value |= (cell(m, source, lane) & u64(m.is_active[lane])) << lane - low
    else:
        agreeing = 0
        for index in range(m.count):
            own = cell(m, source, m.active[index])
            if opcode != op.GroupNonUniformAllEqual:
                agreeing += 1 if own else 0
            elif number_type & isa.IS_FLOAT:
                agreeing += 1 if decode(own, number_type) == decode(value, number_type) else 0
            else:
                agreeing += 1 if own == value else 0
        value = 1 if agreeing >= (1 if opcode == op.GroupNonUniformAny else m.count) else 0
    for index in range(m.count):
        lane = m.active[index]
        m.result[lane] = u64(1 if lane == first else 0) if opcode == op.GroupNonUniformElect else value
        m.spoil[lane] = poison


def _vote_in_quads(m: Machine, opcode: i64) -> None:
    source = field(m, isa.A)
    decisive = u64(1 if opcode == op.GroupNonUniformQuadAnyKHR else 0)
    for index in range(m.count):
        lane = m.active[index]
        m.result[lane] = 1 - decisive
        for other in range(lane & ~3, min((lane | 3) + 1, m.width)):
            if m.is_active[other] and cell(m, source, other) == decisive:
                m.result[lane] = decisive
        m.spoil[lane] = _any_poison(m, source, lane & ~3, (lane | 3) + 1)
    _spoil_as_a_ballot(m)


def _spoil_as_a_ballot(m: Machine) -> None:
    """One undefined lane spoils a whole word of a ballot, and an operation on booleans may be lowered to one."""
    poison = _any_poison(m, field(m, isa.A), 0, m.width) if m.poisons_nans else 0
    if poison:
        for lane in range(m.width):
            m.spoil[lane] = poison


def _source_lane(opcode: i64, lane: i64, operand: i64, cluster: i64) -> i64:
    if opcode == op.GroupNonUniformShuffleXor:
        return lane ^ operand
    if opcode == op.GroupNonUniformShuffleUp:
        return lane - operand
    if opcode == op.GroupNonUniformShuffleDown:
        return lane + operand
    if opcode == op.GroupNonUniformRotateKHR:
        return lane - lane % cluster + (lane + operand) % cluster
    if opcode == op.GroupNonUniformQuadBroadcast:
        return (lane & ~3) + operand if operand < 4 else -1
    if opcode == op.GroupNonUniformQuadSwap:
        return lane ^ operand + 1 if operand < 3 else -1
    return operand


def _shuffle(m: Machine, opcode: i64) -> None:
    source, operand = field(m, isa.A), field(m, isa.B)
    cluster = field(m, isa.Z) >> 3 if field(m, isa.Z) >> 3 else m.wave_size
    common = 0
    if opcode in (op.GroupNonUniformBroadcast, op.GroupNonUniformRotateKHR):
        common = _any_poison(m, operand, 0, m.width)
        for index in range(m.count):
            if cell(m, operand, m.active[index]) != cell(m, operand, m.active[0]):
                common = own_poison(m)
    for index in range(m.count):
        lane = m.active[index]
        other = _source_lane(opcode, lane, i64(cell(m, operand, lane) & isa.OFFSET), cluster)
        if 0 <= other < m.width and m.is_active[other]:
            m.result[lane] = cell(m, source, other)
            m.spoil[lane] = max(common, poison_of(m, operand, lane), poison_of(m, source, other))
        else:
            m.result[lane], m.spoil[lane] = 0, own_poison(m)


def _identity(opcode: i64, number_type: i64) -> u64:
    ones = mask_of(number_type & isa.WIDTH)
    if opcode in (op.GroupNonUniformUMin, op.GroupNonUniformBitwiseAnd, op.GroupNonUniformLogicalAnd):
        return ones
    if opcode in (op.GroupNonUniformSMin, op.GroupNonUniformSMax):
        return ones >> 1 if opcode == op.GroupNonUniformSMin else (ones >> 1) + 1
    if opcode in (op.GroupNonUniformFMin, op.GroupNonUniformFMax):
        return encode(double_of(INFINITY_BITS) * (1.0 if opcode == op.GroupNonUniformFMin else -1.0), number_type)
    if opcode == op.GroupNonUniformFMul:
        return encode(1.0, number_type)
    return 1 if opcode == op.GroupNonUniformIMul else 0


def _is_on_floats(opcode: i64) -> bool:
    return opcode in (op.GroupNonUniformFAdd, op.GroupNonUniformFMul, op.GroupNonUniformFMin, op.GroupNonUniformFMax)


def _reduced(opcode: i64, number_type: i64, a: u64, b: u64) -> u64:
    width = number_type & isa.WIDTH
    if _is_on_floats(opcode):
        x, y = decode(a, number_type), decode(b, number_type)
        if opcode in (op.GroupNonUniformFAdd, op.GroupNonUniformFMul):
            return encode(x + y if opcode == op.GroupNonUniformFAdd else x * y, number_type)
        return encode(smaller(x, y) if opcode == op.GroupNonUniformFMin else larger(x, y), number_type)
    if opcode in (op.GroupNonUniformIAdd, op.GroupNonUniformIMul):
        return (a + b if opcode == op.GroupNonUniformIAdd else a * b) & mask_of(width)
    if opcode in (op.GroupNonUniformSMin, op.GroupNonUniformSMax):
        return b if (as_signed(b, width) < as_signed(a, width)) == (opcode == op.GroupNonUniformSMin) else a
    if opcode in (op.GroupNonUniformUMin, op.GroupNonUniformUMax):
        return min(a, b) if opcode == op.GroupNonUniformUMin else max(a, b)
    if opcode in (op.GroupNonUniformBitwiseAnd, op.GroupNonUniformLogicalAnd):
        return a & b
    return a | b if opcode in (op.GroupNonUniformBitwiseOr, op.GroupNonUniformLogicalOr) else a ^ b


def _reduce(m: Machine, opcode: i64) -> None:
    """In the order of the lanes."""
    source, number_type = field(m, isa.A), field(m, isa.Y)
    operation = field(m, isa.Z) & 7
    cluster = field(m, isa.Z) >> 3 if field(m, isa.Z) >> 3 else m.wave_size
    start = 0
    while start < m.count:
        end = start
        total, poison = _identity(opcode, number_type), own_poison(m) if cluster > m.wave_size else 0
        while end < m.count and m.active[end] // cluster == m.active[start] // cluster:
            lane = m.active[end]
            m.result[lane], m.spoil[lane] = total, poison
            value = cell(m, source, lane)
            total = value if end == start else _reduced(opcode, number_type, total, value)
            poison = max(poison, poison_of(m, source, lane))
            if operation == GroupOperation.InclusiveScan:
                m.result[lane], m.spoil[lane] = total, poison
            end += 1
        for index in range(start, end):
            lane = m.active[index]
            if operation not in (GroupOperation.InclusiveScan, GroupOperation.ExclusiveScan):
                m.result[lane], m.spoil[lane] = total, poison
            if _is_on_floats(opcode) and isnan(decode(m.result[lane], number_type)):
                if m.poisons_nans or opcode in (op.GroupNonUniformFMin, op.GroupNonUniformFMax):
                    m.spoil[lane] = own_poison(m)
        start = end
    if opcode >= op.GroupNonUniformLogicalAnd:
        _spoil_as_a_ballot(m)


def _read_ballot(m: Machine, opcode: i64, lane: i64) -> None:
    """The words past the wave's size are ignored, even if undefined."""
    low, high, poison = 0, m.wave_size, 0
    if opcode == op.GroupNonUniformBallotBitExtract:
        low = i64(cell(m, field(m, isa.B), lane) & isa.OFFSET)
        high, poison = low + 1, poison_of(m, field(m, isa.B), lane) if low < m.wave_size else own_poison(m)
    elif opcode == op.GroupNonUniformInverseBallot:
        low, high = lane, lane + 1
    elif field(m, isa.Z) & 7 != GroupOperation.Reduce:
        high = lane + 1 if field(m, isa.Z) & 7 == GroupOperation.InclusiveScan else lane
    count, lowest, highest = 0, -1, 0
    for word in range(m.wave_size + 31 >> 5):
        row = m.lists[field(m, isa.Y) + word]
        bits = cell(m, row, lane) & bits_between(low, high, word)
        poison = max(poison, poison_of(m, row, lane))
        if bits:
            count += count_ones(bits)
            highest = 32 * word + bit_length(bits) - 1
            lowest = lowest if lowest >= 0 else 32 * word + bit_length(bits & 0 - bits) - 1
    if opcode in (op.GroupNonUniformBallotFindLSB, op.GroupNonUniformBallotFindMSB):
        poison = poison if count else own_poison(m)
        count = max(lowest, 0) if opcode == op.GroupNonUniformBallotFindLSB else highest
    m.result[lane], m.spoil[lane] = u64(count), poison
