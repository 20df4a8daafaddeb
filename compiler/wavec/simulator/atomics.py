"""Atomics. Lanes that share an address take their turns in lane order."""

from collections.abc import Callable
from typing import Final

import numpy as np

from wavec.backend import layout
from wavec.backend.program import TEXEL, Instruction
from wavec.simulator import races
from wavec.simulator.addresses import Place, decode_address
from wavec.simulator.batch import Batch
from wavec.simulator.images import decode_texel_address
from wavec.simulator.memory import IN_EACH_BYTE
from wavec.simulator.operands import DTYPES, reader, writer
from wavec.simulator.registers import FALSE, key_of
from wavec.simulator.state import DEFINED, Array
from wavec.simulator.transfers import count_transactions, is_seeking_races, look_for_race, stored_state
from wavec.spirv import op

Combine = Callable[[Array, Array], Array]


def _replace(old: Array, new: Array) -> Array:
    return new


# The kind of the operands, how they combine, and a family within which order cannot change the final value.
_OPERATIONS: Final[dict[int, tuple[str, Combine, int]]] = {
    op.AtomicLoad: ("u", np.bitwise_or, op.AtomicLoad),
    op.AtomicStore: ("u", _replace, 0),
    op.AtomicExchange: ("u", _replace, 0),
    op.AtomicCompareExchange: ("u", _replace, 0),
    op.AtomicCompareExchangeWeak: ("u", _replace, 0),
    op.AtomicIAdd: ("u", np.add, op.AtomicIAdd),
    op.AtomicISub: ("u", np.add, op.AtomicIAdd),
    op.AtomicIIncrement: ("u", np.add, op.AtomicIAdd),
    op.AtomicIDecrement: ("u", np.add, op.AtomicIAdd),
    op.AtomicSMin: ("s", np.minimum, op.AtomicSMin),
    op.AtomicSMax: ("s", np.maximum, op.AtomicSMax),
    op.AtomicUMin: ("u", np.minimum, op.AtomicUMin),
    op.AtomicUMax: ("u", np.maximum, op.AtomicUMax),
    op.AtomicAnd: ("u", np.bitwise_and, op.AtomicAnd),
    op.AtomicOr: ("u", np.bitwise_or, op.AtomicOr),
    op.AtomicXor: ("u", np.bitwise_xor, op.AtomicXor),
    op.AtomicFAddEXT: ("f", np.add, 0),
    op.AtomicFMinEXT: ("f", np.fmin, op.AtomicFMinEXT),
    op.AtomicFMaxEXT: ("f", np.fmax, op.AtomicFMaxEXT),
}


class Atomic:
    """A decoded atomic instruction, called as a step."""

    def __init__(self, instruction: Instruction, keys_read: set[int]) -> None:
        access = instruction.access
        assert access is not None
        self.opcode = instruction.number
        self.size = access.size
        self.piece = min(access.size, 4)
        self.float_size = access.size if access.kind == layout.FLOAT else 0
        kind, self.combine, self.family = _OPERATIONS[self.opcode]
        if self.opcode != op.AtomicLoad and any(key_of(reg) in keys_read for reg in instruction.dests):
            self.family = 0
        self.dtype = DTYPES[kind, 8 * self.size]
        data = instruction.sources[access.address_sources() :]
        self.reads = [reader(data[at:], kind, 8 * self.size) for at in range(0, len(data), self.size // self.piece)]
        self.write = writer(instruction, 8 * self.size) if instruction.dests else None
        self.locate = (
            decode_texel_address(instruction) if access.space == TEXEL else decode_address(instruction, self.size)
        )

    def __call__(self, batch: Batch) -> None:
        registers = batch.registers
        place = self.locate(batch)
        lanes = registers.active if self.opcode == op.AtomicLoad else batch.effective_lanes()
        if place.bad is not None:
            lanes = lanes > place.bad
        result, poison = np.zeros(registers.shape, self.dtype), ~lanes
        if np.count_nonzero(lanes):
            result[lanes], poison[lanes] = self._apply(batch, place, lanes)
            self._observe(batch, place, lanes)
        if self.write is not None:
            self.write(registers, result, registers.if_active(poison))

    def _apply(self, batch: Batch, place: Place, lanes: Array) -> tuple[Array, Array]:
        """Update memory, and return what each lane found there and whether that is undefined."""
        registers, memory = batch.registers, place.memory
        start = registers.spread(place.start)[lanes]
        order = start.argsort(kind="stable")
        start = start[order]
        operands, poison = [], np.zeros(len(start), np.bool_)
        for read in self.reads:
            data, own = read(registers)
            operands.append(registers.spread(data)[lanes][order])
            poison |= registers.spread(FALSE if own is None else own)[lanes][order]
        if not operands:
            operands = [np.full(len(start), self.opcode != op.AtomicLoad, self.dtype)]
        if self.opcode in (op.AtomicISub, op.AtomicIDecrement):
            operands = [-operands[0]]

        index = (start // self.piece)[:, None] + np.arange(self.size // self.piece)
        defined = DEFINED * IN_EACH_BYTE[self.piece]
        held = memory.data[self.piece][index].view(self.dtype)[:, 0]
        held_poison = (memory.state[self.piece][index] & defined != defined).any(axis=1)
        turn = np.arange(len(start)) - start.searchsorted(start)
        if len(operands) == 2 or self.opcode == op.AtomicFAddEXT:
            after = _in_turn(self.combine, held, operands, turn)
        else:
            after = self.combine(held, _scan(self.combine, operands[0], turn))
        if self.combine is not _replace or len(operands) == 2:
            poison = held_poison | _scan(np.logical_or, poison, turn)

        if self.opcode != op.AtomicLoad:
            last = np.append(turn[1:] == 0, True)
            memory.data[self.piece][index[last]] = after[last, None].view(memory.data[self.piece].dtype)
            state = stored_state(self.piece, self.float_size)
            memory.state[self.piece][index[last]] = np.where(poison[last, None], state, state | defined)
            memory.may_be_undefined |= bool(poison.any())
        found, found_poison = np.empty_like(held), np.empty_like(poison)
        found[order] = np.where(turn == 0, held, np.roll(after, 1))
        found_poison[order] = np.where(turn == 0, held_poison, np.roll(poison, 1))
        return found, found_poison

    def _observe(self, batch: Batch, place: Place, lanes: Array) -> None:
        history = place.memory.history
        if history is None:
            return
        count_transactions(batch, place, lanes, self.size)
        if not batch.outcome.depends_on_atomic_order:
            words = batch.registers.spread(place.start)[lanes] >> 2
            batch.outcome.depends_on_atomic_order = history.order_matters(words, batch.accessors(lanes), self.family)
        if is_seeking_races(batch):
            look_for_race(batch, races.ATOMIC, place, lanes & batch.live, self.size, [None])


def _scan(combine: Combine, values: Array, turn: Array) -> Array:
    """Combine each value with those of the earlier turns at its address, in a logarithmic number of steps."""
    values = values.copy()
    for power in range(int(turn.max()).bit_length()):
        distance = 1 << power
        combined = combine(values[:-distance], values[distance:])
        values[distance:] = np.where(turn[distance:] >= distance, combined, values[distance:])
    return values


def _in_turn(combine: Combine, held: Array, operands: list[Array], turn: Array) -> Array:
    """What each lane leaves in memory, for operations that do not associate. A second operand is a comparator."""
    after = np.empty_like(held)
    lanes = np.flatnonzero(turn == 0)
    current = held[lanes]
    continues = np.append(turn[1:] != 0, False)
    while lanes.size:
        updated = combine(current, operands[0][lanes])
        if len(operands) == 2:
            updated = np.where(current == operands[1][lanes], updated, current)
        after[lanes] = updated
        remaining = continues[lanes]
        lanes, current = lanes[remaining] + 1, updated[remaining]
    return after
