"""Finds accesses to one place by two invocations with no barrier between them.

Each place has a record of its last write and one of its reads: a lane, how far the others who did the same are spread
from it, and the clock. A barrier orders a later access after them if it spans them all.
"""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.faults import CONTROL, remark
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import i64, u64
from wavec.simulator.engine.waves import DEVICE_FENCE, SHARED_FENCE, WAVE_BARRIER, WAVE_WORDS

# The bits of a record. The lane is above them.
_SPREAD: Final = 3  # None, its wave, its group, or further.
_COHERENT: Final = 4
_AGREED: Final = 8  # The writes changed nothing, or all wrote the same.
_STEERED: Final = 16  # Some input had a part in the access.
_FAMILY_SHIFT: Final = 5  # Atomics of one family give the same in any order. 1 is no family, and 0 no atomic.
_TIME_SHIFT: Final = 9
_TIME: Final = (1 << 24) - 1
_LANE_SHIFT: Final = 33
NO_FAMILY: Final = 1


def _accessor(m: Machine, lane: i64) -> i64:
    return m.group_start + m.wave * m.width + lane


def _time_of(record: u64) -> i64:
    return i64(record >> _TIME_SHIFT & _TIME)


def _distance(m: Machine, record: u64, lane: i64) -> i64:
    """The spread of those accesses together with one by this lane."""
    other = i64(record >> _LANE_SHIFT)
    first = _accessor(m, 0)
    own = 0 if other == first + lane else 1 if first <= other < first + m.width else 2 if other >= m.group_start else 3
    return max(own, i64(record & _SPREAD))


def _is_ordered(m: Machine, record: u64, lane: i64) -> bool:
    if not record:
        return True
    distance = _distance(m, record, lane)
    if distance == 0 or distance == 3:
        return distance == 0
    return _time_of(record) < (m.state[WAVE_BARRIER] if distance == 1 else m.group_barrier)


def _new_record(m: Machine, old: u64, lane: i64, marks: i64, head: u64) -> u64:
    if head & isa.TAINT or m.state[CONTROL]:
        marks |= _STEERED
    if not _is_ordered(m, old, lane):
        marks = marks & (i64(old & _COHERENT) | ~_COHERENT) | i64(old & _STEERED) | _distance(m, old, lane)
    return u64(_accessor(m, lane)) << _LANE_SHIFT | u64(min(m.clock, _TIME) << _TIME_SHIFT | marks)


def _remark_on(m: Machine, cause: i64, record: u64, lane: i64, head: u64) -> None:
    is_steered = record & _STEERED != 0 or _distance(m, record, lane) == 3
    remark(m, cause, head | (isa.SITUATION if is_steered else 0), 0)


def _conflicts(m: Machine, cause: i64, record: u64, lane: i64, is_coherent: bool, head: u64) -> bool:
    """About two accesses in no order. Coherent ones are allowed, unless the run is strict."""
    is_allowed = is_coherent and record & _COHERENT != 0 and not m.is_strict
    _remark_on(m, isa.UNORDERED if is_allowed else cause, record, lane, head)
    return not is_allowed


def _is_visible(m: Machine, write: u64, lane: i64, is_coherent: bool) -> bool:
    """About a write that a barrier orders before this read."""
    distance = _distance(m, write, lane)
    if distance == 0 or m.regions[m.region + isa.SHARING] == isa.GROUP:
        return True
    state = (i64(write >> _LANE_SHIFT) - m.group_start) // m.width * WAVE_WORDS
    if m.region == isa.SHARED_REGION * isa.REGION_WORDS:
        return m.waves[state + SHARED_FENCE] > _time_of(write)
    return is_coherent and write & _COHERENT != 0 and m.waves[state + DEVICE_FENCE] > _time_of(write)


def reads_safely(m: Machine, index: i64, size: i64) -> bool:
    """About shared memory: whether a read there can neither race nor add to the record."""
    place = index >> m.granule_shift
    reads = m.reads[place]
    is_recorded = reads & (_SPREAD | _COHERENT) == 2 and _time_of(reads) >= m.group_barrier
    return is_recorded and _time_of(m.writes[place]) < m.settled and size >> m.granule_shift <= 1 and not m.suspect


def read_races(m: Machine, index: i64, size: i64, lane: i64, is_coherent: bool, head: u64) -> bool:
    """Record a read, and say whether its value is undefined."""
    races: bool = m.address == m.suspect and m.clock == m.suspect_time
    for place in range(index >> m.granule_shift, (index + size - 1 >> m.granule_shift) + 1):
        write = m.writes[place]
        is_settled = m.region == isa.SHARED_REGION * isa.REGION_WORDS and _time_of(write) < m.settled
        if write and not write & _AGREED and not is_settled:
            if not _is_ordered(m, write, lane):
                races |= _conflicts(m, isa.READ_RACE, write, lane, is_coherent, head)
            elif not _is_visible(m, write, lane, is_coherent):
                _remark_on(m, isa.READ_RACE if m.is_strict else isa.UNFENCED, write, lane, head)
                races |= m.is_strict
        m.reads[place] = _new_record(m, m.reads[place], lane, _COHERENT if is_coherent else 0, head)
    return races


def write_races(m: Machine, index: i64, size: i64, lane: i64, is_coherent: bool, changes: bool, head: u64) -> bool:
    """Record a write, and say whether it leaves the place undefined."""
    races: bool = False
    for place in range(index >> m.granule_shift, (index + size - 1 >> m.granule_shift) + 1):
        write = m.writes[place]
        marks = _COHERENT if is_coherent else 0
        if changes:
            _check_reads(m, m.reads[place], lane, is_coherent, head)
            if not _is_ordered(m, write, lane):
                races |= _conflicts(m, isa.WRITE_RACE, write, lane, is_coherent, head)
        elif not write or write & _AGREED or _distance(m, write, lane):
            marks |= _AGREED
        m.writes[place] = _new_record(m, write, lane, marks, head)
    return races


def _check_reads(m: Machine, reads: u64, lane: i64, is_coherent: bool, head: u64) -> None:
    if not _is_ordered(m, reads, lane) and _conflicts(m, isa.LATE_WRITE, reads, lane, is_coherent, head):
        if not m.late_address:
            m.late_address, m.late_time = m.address, _time_of(reads)


def atomic_races(m: Machine, index: i64, lane: i64, family: i64, only_reads: bool, head: u64) -> bool:
    """Record an atomic, and say whether it races with a plain write."""
    place = index >> m.granule_shift
    write = m.writes[place]
    earlier = i64(write >> _FAMILY_SHIFT & 15)
    races: bool = False
    if not _is_ordered(m, write, lane):
        if not earlier and not write & _AGREED:
            races = _conflicts(m, isa.READ_RACE, write, lane, True, head)
        elif earlier and (family == NO_FAMILY or family != earlier):
            _remark_on(m, isa.UNORDERED, write, lane, head)
    if only_reads:
        m.reads[place] = _new_record(m, m.reads[place], lane, _COHERENT, head)
    else:
        _check_reads(m, m.reads[place], lane, True, head)
        # This lane's own plain write, with no barrier since, is still there for the next lane to race with.
        is_plain = write != 0 and not write & (_COHERENT | _AGREED)
        if not (is_plain and _distance(m, write, lane) == 0 and _time_of(write) >= m.state[WAVE_BARRIER]):
            m.writes[place] = _new_record(m, write, lane, _COHERENT | family << _FAMILY_SHIFT, head)
    return races
