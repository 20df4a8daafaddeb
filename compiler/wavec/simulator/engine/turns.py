"""One turn of one wave: it runs until it ends or has to wait, so the waves of a group are never in step."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.atomics import atomic
from wavec.simulator.engine.checks import assert_affine, watch
from wavec.simulator.engine.faults import remark
from wavec.simulator.engine.images import image, texel_address
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.masks import change_mask, takes_jump
from wavec.simulator.engine.native import i64, u64
from wavec.simulator.engine.neighbours import derivative, multiply, read_element
from wavec.simulator.engine.paths import branch, call, go, resume, return_from_call
from wavec.simulator.engine.rows import cell, field, forget, move, put_as
from wavec.simulator.engine.scene import traverse
from wavec.simulator.engine.subgroups import subgroup
from wavec.simulator.engine.transfers import load, measure_buffer, store, touch, translate_descriptor
from wavec.simulator.engine.values import compute, compute_index, number_lanes, read_row, write_row
from wavec.simulator.engine.waves import (
    AT_BARRIER,
    DEVICE_FENCE,
    DONE,
    MEETING,
    PHASE,
    POLLS,
    READY,
    RESUMES_AT,
    SHARED_FENCE,
    STEPS,
    WAVE_BARRIER,
    stop,
)
from wavec.spirv.enums import MemorySemantics, Scope

_POLLS_IN_A_TURN: Final = 512  # After these it may be waiting for another wave.
_WORK_OF_A_STEP: Final = 7


def take_turn(m: Machine) -> None:
    m.at, m.state[PHASE], m.state[POLLS] = m.state[RESUMES_AT], READY, 0
    while True:
        kind = field(m, isa.OP)
        m.work += _WORK_OF_A_STEP
        if field(m, isa.MODE) == isa.ALL:
            _run_in_all_lanes(m, kind)
        elif kind <= isa.SELECT:
            compute(m, kind)
        elif kind == isa.MOVE:
            move(m, field(m, isa.DEST), field(m, isa.MODE), field(m, isa.A), 0)
        elif kind < isa.JUMP:
            _run_on_values(m, kind)
        elif kind == isa.WATCH:
            watch(m)
        elif kind <= isa.RESUME:
            place = _next_place(m, kind)
            if place < 0:
                m.state[PHASE] = DONE
                break
            m.at = (place - 1) * isa.WORDS
        elif not _goes_on(m, kind):
            break
        m.at += isa.WORDS
    m.state[RESUMES_AT] = m.at + isa.WORDS
    m.polls = m.state[POLLS]


def _run_in_all_lanes(m: Machine, kind: i64) -> None:
    active, count = m.active, m.count
    m.active, m.count = m.every_lane, m.width
    if kind == isa.MOVE:
        move(m, field(m, isa.DEST), isa.ALL, field(m, isa.A), 0)
    else:
        compute(m, kind)
    m.active, m.count = active, count


def _run_on_values(m: Machine, kind: i64) -> None:
    if kind == isa.INDEX:
        compute_index(m)
    elif kind == isa.READ_ROW:
        read_row(m)
    elif kind == isa.WRITE_ROW:
        write_row(m)
    elif kind == isa.LOAD:
        load(m)
    elif kind == isa.STORE:
        store(m)
    elif kind == isa.FORGET:
        for row in range(field(m, isa.DEST), field(m, isa.DEST) + field(m, isa.X)):
            forget(m, row)
        m.work += 2 * field(m, isa.X)
    elif kind == isa.LANE:
        number_lanes(m)
    elif kind == isa.ATOMIC:
        atomic(m)
    elif kind == isa.DESCRIPTOR:
        translate_descriptor(m)
    elif kind == isa.SIZE:
        measure_buffer(m)
    elif kind == isa.TOUCH:
        touch(m)
    elif kind == isa.IMAGE:
        image(m)
    elif kind == isa.TEXEL:
        texel_address(m)
    elif kind == isa.SUBGROUP:
        subgroup(m)
    elif kind == isa.DERIVATIVE:
        derivative(m)
    elif kind == isa.ELEMENT:
        read_element(m)
    elif kind == isa.MULTIPLY:
        multiply(m)
    else:
        traverse(m)


def _next_place(m: Machine, kind: i64) -> i64:
    if kind == isa.GO:
        return go(m, field(m, isa.X))
    if kind == isa.BRANCH:
        return branch(m)
    if kind == isa.CALL:
        return call(m)
    if kind == isa.RETURN:
        return return_from_call(m)
    if kind == isa.RESUME:
        return resume(m)
    if kind > isa.JUMP_IF_NO_LANES:
        change_mask(m, kind)
    elif takes_jump(m, kind):
        return field(m, isa.X)
    return m.at // isa.WORDS + 1


def _goes_on(m: Machine, kind: i64) -> bool:
    if kind == isa.BLOCK:
        return _enters_block(m)
    if kind == isa.BARRIER:
        _pass_barrier(m)
    elif kind == isa.MEET:
        m.state[PHASE] = MEETING
    elif kind == isa.STOP:
        stop(m)
    elif kind == isa.END:
        m.cycles += i64(cell(m, field(m, isa.A), 0))
        m.state[PHASE] = DONE
    elif kind == isa.ASSERT_AFFINE:
        assert_affine(m)
    else:
        for index in range(m.count):
            lane = m.active[index]
            m.result[lane] = u64(1 - m.is_live[lane])
            m.emitted[lane] += 1 if kind == isa.EMIT else 0
            m.is_live[lane] &= 0 if kind == isa.DEMOTE else 1
        if kind == isa.IS_HELPER:
            put_as(m, field(m, isa.DEST), field(m, isa.MODE), isa.VARIES | isa.SITUATION)
    return m.state[PHASE] == READY


def _enters_block(m: Machine) -> bool:
    m.state[STEPS] += field(m, isa.Y)
    if m.state[STEPS] > m.step_limit or m.work > m.work_limit:
        m.ending = isa.OUT_OF_STEPS
    else:
        m.steps = max(m.steps, m.state[STEPS])
        m.visits[2 * field(m, isa.X)] += 1
        m.visits[2 * field(m, isa.X) + 1] += m.count
    return m.ending == isa.RAN and m.state[POLLS] < _POLLS_IN_A_TURN


def _pass_barrier(m: Machine) -> None:
    scope, semantics = field(m, isa.X), field(m, isa.Y)
    m.clock += 1
    if semantics & MemorySemantics.WorkgroupMemory:
        m.state[SHARED_FENCE] = m.clock
    if semantics & (MemorySemantics.UniformMemory | MemorySemantics.ImageMemory):
        m.state[DEVICE_FENCE] = m.clock
    if scope in (-1, Scope.Invocation):
        return
    if not m.is_whole:
        remark(m, isa.PARTIAL_BARRIER, 0, 0)
    m.state[WAVE_BARRIER] = m.clock
    if scope != Scope.Subgroup:
        m.state[PHASE] = AT_BARRIER
