"""Records undefined behaviour, and what else casts doubt on a run."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import i64, u64

# The words of a wave's state that say which inputs have steered it: ever, and last.
CONTROL: Final = 0
LAST_CONTROL: Final = 1


def invocation_of(m: Machine, lane: i64) -> i64:
    return m.group * m.group_size + m.position[lane]


def note_control(m: Machine, head: u64) -> None:
    if head & isa.TAINT:
        m.state[CONTROL] |= i64(head & isa.TAINT)
        m.state[LAST_CONTROL] = i64(head & isa.TAINT)


def remark(m: Machine, cause: i64, head: u64, poison: i64) -> None:
    """The first of each cause is kept. `region` must be that of the access, if it is about one."""
    if cause >= isa.REMARKS:
        m.records[cause * isa.FAULT_WORDS + isa.COUNT] += 1
    _record(m, cause, head, poison)
    if not head & isa.TAINT and not m.state[CONTROL]:
        _record(m, isa.CAUSES + cause, head, poison)


def _record(m: Machine, number: i64, head: u64, poison: i64) -> None:
    start = number * isa.FAULT_WORDS
    if not m.records[start + isa.PLACE]:
        m.records[start + isa.PLACE] = m.at // isa.WORDS + 1
        m.records[start + isa.POISON] = poison
        m.records[start + isa.REGION] = m.region // isa.REGION_WORDS
        m.records[start + isa.OPERAND_TAINT] = i64(head & isa.TAINT)
        m.records[start + isa.CONTROL_TAINT] = m.state[LAST_CONTROL]


def fault(m: Machine, cause: i64, lane: i64, head: u64, poison: i64) -> None:
    """In a lane, or in all the active ones if `head` says that it stands for them."""
    if head & isa.VARIES:
        _fault_in(m, cause, lane, head, poison)
    else:
        for index in range(m.count):
            _fault_in(m, cause, m.active[index], head, poison)


def _fault_in(m: Machine, cause: i64, lane: i64, head: u64, poison: i64) -> None:
    if m.is_live[lane]:
        m.faults[lane] |= 1 << cause
        remark(m, cause, head, poison)
        if cause >= isa.HARMFUL and m.stops_at_harm:
            m.ending = isa.HARMED
    elif cause >= isa.HARMFUL:
        remark(m, isa.HELPER_FAULT, head, poison)


def tally_faults(m: Machine, lane: i64) -> None:
    for cause in range(isa.REMARKS):
        if m.faults[lane] >> cause & 1:
            start = cause * isa.FAULT_WORDS
            if not m.records[start + isa.COUNT] or invocation_of(m, lane) < m.records[start + isa.FIRST_INVOCATION]:
                m.records[start + isa.FIRST_INVOCATION] = invocation_of(m, lane)
            m.records[start + isa.COUNT] += 1
