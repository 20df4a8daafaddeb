"""Instructions that only look on."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.formats import decode
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import as_signed, as_unsigned, double_bits, double_of, f64, fabs, i64, u64
from wavec.simulator.engine.rows import cell, field, lanes_to_run, mask_of, poison_of


def _as_number(bits: u64, number_type: i64) -> f64:
    if number_type & isa.IS_FLOAT:
        return decode(bits, number_type)
    return f64(as_signed(bits, number_type & isa.WIDTH)) if number_type & isa.IS_SIGNED else f64(bits)


def watch(m: Machine) -> None:
    """Its record has the operands as the bits of doubles."""
    left, right, record = field(m, isa.A), field(m, isa.B), field(m, isa.X) * isa.WATCH_WORDS
    head = m.heads[left] | m.heads[right]
    if not head & isa.TAINT:
        return
    m.watches[record + isa.TIMES] += 1
    if m.watches[record + isa.OUTCOMES] == isa.ALL_OUTCOMES or m.watches[record + isa.TIMES] > 256:
        return
    m.watches[record + isa.LEFT_TAINT] |= m.heads[left] & isa.TAINT
    m.watches[record + isa.RIGHT_TAINT] |= m.heads[right] & isa.TAINT
    outcomes, a, b = u64(0), 0.0, 0.0
    for index in range(lanes_to_run(m, head)):
        lane = m.active[index]
        if head & isa.POISONED and (poison_of(m, left, lane) or poison_of(m, right, lane)):
            continue
        a, b = _as_number(cell(m, left, lane), field(m, isa.Y)), _as_number(cell(m, right, lane), field(m, isa.Y))
        gap, known = fabs(a - b), double_of(m.watches[record + isa.GAP])
        if gap >= 0.0:
            if not m.watches[record + isa.OUTCOMES] or (gap > 0.0 and (gap < known or known == 0.0)):
                m.watches[record + isa.LEFT], m.watches[record + isa.RIGHT] = double_bits(a), double_bits(b)
                m.watches[record + isa.GAP] = double_bits(gap)
            outcomes |= isa.LESS if a < b else isa.EQUAL if a == b else isa.GREATER
            m.watches[record + isa.OUTCOMES] |= outcomes
    if m.wave == 0 and outcomes and not outcomes & outcomes - 1 and _ends_a_first_trip(m, record, outcomes):
        m.watches[record + isa.LEFT], m.watches[record + isa.RIGHT] = double_bits(a), double_bits(b)
        m.watches[record + isa.GAP] = double_bits(-1.0)
    m.watches[record + isa.OUTCOMES] &= ~m.watches[record + isa.SINGLE] | m.watches[record + isa.REPEATED]
    m.work += 4 * lanes_to_run(m, head)


def _ends_a_first_trip(m: Machine, record: i64, outcome: u64) -> bool:
    """Much of a loop, such as its last barrier, matters only if there is a second trip."""
    group, previous = u64(m.group_start + 1), m.watches[record + isa.PREVIOUS]
    m.watches[record + isa.PREVIOUS] = group << 3 | outcome
    before = previous & isa.ALL_OUTCOMES if previous >> 3 == group else 0
    if before == outcome:
        m.watches[record + isa.REPEATED] |= outcome
    elif before & ~u64(isa.EQUAL) & ~m.watches[record + isa.REPEATED] and not m.watches[record + isa.SINGLE]:
        m.watches[record + isa.SINGLE] = before
        return True
    return False


def assert_affine(m: Machine) -> None:
    source, mask = field(m, isa.A), mask_of(field(m, isa.Y) & isa.WIDTH)
    base, has_base = u64(0), False
    for index in range(m.count):
        lane = m.active[index]
        if not poison_of(m, source, lane):
            own = cell(m, source, lane) - as_unsigned(field(m, isa.Z) * lane) & mask
            if has_base and own != base:
                m.failed_claims[field(m, isa.X)] = 1
            base, has_base = own, True
