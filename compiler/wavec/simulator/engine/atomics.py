"""Atomics. Lanes take their turns in order."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.floats import larger, smaller
from wavec.simulator.engine.formats import decode, encode
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import as_signed, i64, u64
from wavec.simulator.engine.pages import locate, peek, poke
from wavec.simulator.engine.races import NO_FAMILY, atomic_races
from wavec.simulator.engine.rows import cell, field, mask_of, own_poison, poison_of, put
from wavec.simulator.engine.transfers import (
    address_head,
    address_in,
    has_address,
    is_readable,
    is_watched,
    note_shared_write,
    out_of_range,
    size_of,
    stored_state,
)
from wavec.simulator.engine.waves import POLLS
from wavec.spirv import op


def atomic(m: Machine) -> None:
    head = address_head(m) | isa.VARIES
    opcode = field(m, isa.Z) >> isa.FLAG_BITS
    m.state[POLLS] += 1
    for index in range(m.count):
        lane = m.active[index]
        m.result[lane], m.spoiled = 0, own_poison(m)
        if (m.is_live[lane] or opcode == op.AtomicLoad) and has_address(m, lane, isa.STORE_AT_UNDEFINED, head):
            _take_turn(m, lane, opcode, head)
        m.spoil[lane] = m.spoiled
    if m.region == isa.SHARED_REGION * isa.REGION_WORDS:
        note_shared_write(m, m.heads[field(m, isa.C)] | head | isa.SITUATION)
    m.work += 30 * m.count
    source = u64(1) << isa.SOURCE_SHIFT + opcode % isa.SOURCES
    put(m, field(m, isa.DEST), field(m, isa.MODE), isa.VARIES | source)


def _take_turn(m: Machine, lane: i64, opcode: i64, head: u64) -> None:
    number_type = field(m, isa.Y)
    size = size_of(number_type)
    piece = min(size, 4)
    is_last_inside = locate(m, address_in(m, lane) + u64(size - piece) & 0xFFFFFFFFFFFFFFFF, piece, lane) >= 0
    index = locate(m, address_in(m, lane), size, lane)
    if index < 0 or not is_last_inside:
        out_of_range(m, lane, isa.STORE_OUT_OF_RANGE, head)
        return
    old = u64(0)
    for start in range(0, size, 4):
        if not is_readable(m, index + start, piece, start):
            m.spoiled = own_poison(m)
        old |= peek(m, index + start, piece) << 8 * start
    if is_watched(m, lane) and atomic_races(m, index, lane, _family(m, opcode), opcode == op.AtomicLoad, head):
        m.spoiled = own_poison(m)
    m.result[lane] = old
    if opcode == op.AtomicLoad:
        return
    value, comparator = field(m, isa.C), field(m, isa.D)
    new = _combined(opcode, number_type, old, cell(m, value, lane), cell(m, comparator, lane))
    poison = max(poison_of(m, value, lane), poison_of(m, comparator, lane))
    if opcode not in (op.AtomicStore, op.AtomicExchange):
        poison = max(poison, m.spoiled)
    for start in range(0, size, 4):
        poke(m, index + start, piece, new >> 8 * start & mask_of(8 * piece), stored_state(number_type, poison))


def _family(m: Machine, opcode: i64) -> i64:
    if not field(m, isa.Z) & isa.IS_UNUSED:
        return NO_FAMILY
    if op.AtomicIIncrement <= opcode <= op.AtomicISub:
        return 2
    if op.AtomicSMin <= opcode <= op.AtomicXor:
        return 3 + opcode - op.AtomicSMin
    return 10 if opcode == op.AtomicFMinEXT else 11 if opcode == op.AtomicFMaxEXT else NO_FAMILY


def _combined(opcode: i64, number_type: i64, old: u64, value: u64, comparator: u64) -> u64:
    width = number_type & isa.WIDTH
    if opcode in (op.AtomicStore, op.AtomicExchange):
        return value
    if opcode in (op.AtomicCompareExchange, op.AtomicCompareExchangeWeak):
        return value if old == comparator else old
    if opcode in (op.AtomicIAdd, op.AtomicIIncrement):
        return old + (value if opcode == op.AtomicIAdd else 1) & mask_of(width)
    if opcode in (op.AtomicISub, op.AtomicIDecrement):
        return old - (value if opcode == op.AtomicISub else 1) & mask_of(width)
    if opcode in (op.AtomicSMin, op.AtomicSMax):
        return value if (as_signed(value, width) < as_signed(old, width)) == (opcode == op.AtomicSMin) else old
    if opcode in (op.AtomicUMin, op.AtomicUMax):
        return value if (value < old) == (opcode == op.AtomicUMin) else old
    if opcode in (op.AtomicAnd, op.AtomicOr, op.AtomicXor):
        return old & value if opcode == op.AtomicAnd else old | value if opcode == op.AtomicOr else old ^ value
    a, b = decode(old, number_type), decode(value, number_type)
    if opcode == op.AtomicFAddEXT:
        return encode(a + b, number_type)
    return encode(smaller(a, b) if opcode == op.AtomicFMinEXT else larger(a, b), number_type)
