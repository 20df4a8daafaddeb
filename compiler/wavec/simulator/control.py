"""Instructions that change the exec mask, and the tests of conditional jumps."""

from collections.abc import Callable
from typing import Final

import numpy as np

from wavec.backend import program as isa
from wavec.backend.program import Instruction, Program
from wavec.errors import InternalError
from wavec.simulator.batch import Batch, Step
from wavec.simulator.operands import writer
from wavec.simulator.registers import FALSE, TRUE, Registers, any_lane, boolean_key, key_of
from wavec.simulator.state import Array
from wavec.spirv.enums import Scope

JumpTest = Callable[[Batch], Array]
_UNDEFINED_BRANCH: Final = "a branch on an undefined value"


def _resize(registers: Registers, active: Array) -> None:
    """Make a subset or a superset of the active lanes active."""
    count = int(np.count_nonzero(active))
    if count != registers.active_count:
        registers.activate(active, count)


def _lose(batch: Batch, cause: str, lanes: Array) -> None:
    batch.fault(cause, lanes)
    batch.has_lost_lanes = True
    _resize(batch.registers, batch.registers.active > lanes)


def _saved_lanes(batch: Batch, key: int) -> Array:
    registers = batch.registers
    lanes, poison = registers.in_all_lanes(key)
    possible = registers.present if registers.waves is None else registers.present & registers.waves
    if poison is not None and np.count_nonzero(poison & possible):
        batch.report("a use of an undefined lane mask", poison & possible)
        batch.has_lost_lanes = True
        lanes = lanes > poison
    result: Array = lanes & possible
    return result


def decode_mask_change(instruction: Instruction, program: Program) -> Step:
    dest = key_of(instruction.dests[0]) if instruction.dests else 0
    source = boolean_key(instruction.sources[0]) if instruction.sources else 0

    def split(batch: Batch) -> None:
        registers = batch.registers
        condition, poison = registers[source]
        if poison is not None:
            _lose(batch, _UNDEFINED_BRANCH, poison)
        registers.write_mask(dest, registers.active > condition, None)
        _resize(registers, registers.active & condition)

    def swap(batch: Batch) -> None:
        lanes = _saved_lanes(batch, source)
        batch.registers.write_mask(dest, batch.registers.active, None)
        batch.registers.activate(lanes, int(np.count_nonzero(lanes)))

    def join(batch: Batch) -> None:
        _resize(batch.registers, batch.registers.active | _saved_lanes(batch, source))

    def park(batch: Batch) -> None:
        batch.registers.write_mask(dest, batch.registers.active | _saved_lanes(batch, source), None)
        _resize(batch.registers, batch.registers.active & FALSE)

    steps = {isa.SPLIT: split, isa.SWAP: swap, isa.JOIN: join, isa.PARK: park}
    return steps[instruction.op]


def decode_clear(instruction: Instruction, program: Program) -> Step:
    dest = key_of(instruction.dests[0])
    return lambda batch: batch.registers.write_mask(dest, FALSE, None)


def demote(batch: Batch) -> None:
    batch.live = batch.live > batch.registers.active
    batch.has_helpers = True


def kill(batch: Batch) -> None:
    batch.live = batch.live > batch.registers.active
    _resize(batch.registers, batch.registers.active & FALSE)


def trap(batch: Batch) -> None:
    _lose(batch, "reaching OpUnreachable", TRUE)


def decode_is_helper(instruction: Instruction, program: Program) -> Step:
    write = writer(instruction, 1)
    return lambda batch: write(batch.registers, ~batch.live, None)


def decode_barrier(instruction: Instruction, program: Program) -> Step:
    """The order in which waves run already makes them meet, so a barrier only tells the race detector."""
    if instruction.number in (-1, Scope.Invocation):
        return lambda batch: None
    return lambda batch: batch.pass_barrier(instruction.number != Scope.Subgroup)


def decode_opaque(instruction: Instruction, program: Program) -> Step:
    raise InternalError(f"opcode {instruction.number} cannot be simulated, but its program does not say so")


def decode_jump(instruction: Instruction) -> JumpTest:
    """The test gives a bool for each wave, or one for all."""
    if instruction.op == isa.JUMP:
        return lambda batch: TRUE
    if instruction.op == isa.JUMP_IF_NO_LANES:
        return _has_no_lanes
    source = boolean_key(instruction.sources[0])

    def test(batch: Batch) -> Array:
        condition, poison = batch.registers[source]
        condition = batch.registers.first(condition)
        if poison is not None:
            _lose(batch, _UNDEFINED_BRANCH, batch.registers.first(poison))
        return condition if instruction.op == isa.JUMP_IF else ~condition

    return test


def _has_no_lanes(batch: Batch) -> Array:
    registers = batch.registers
    if registers.lanes is None:
        return FALSE
    return ~any_lane(registers.active) if registers.active_count else TRUE
