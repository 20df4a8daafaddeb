"""Subgroup operations. Inactive lanes take no part in them, and a read of one is undefined."""

from collections.abc import Callable
from typing import Any, Final

import numpy as np

from wavec.backend.program import Group, Instruction, Program
from wavec.errors import InternalError
from wavec.simulator.batch import Batch, Step
from wavec.simulator.kernels import highest_bit, lowest_bit
from wavec.simulator.operands import DTYPES, WORD, reader, readers, writer
from wavec.simulator.registers import Registers, Value, any_lane, either, key_of
from wavec.simulator.state import Array
from wavec.spirv import op
from wavec.spirv.enums import GroupOperation

Evaluate = Callable[[Registers], Value]

_ARITHMETIC: Final[dict[int, tuple[str, np.ufunc]]] = {
    op.GroupNonUniformIAdd: ("u", np.add),
    op.GroupNonUniformFAdd: ("f", np.add),
    op.GroupNonUniformIMul: ("u", np.multiply),
    op.GroupNonUniformFMul: ("f", np.multiply),
    op.GroupNonUniformSMin: ("s", np.minimum),
    op.GroupNonUniformUMin: ("u", np.minimum),
    op.GroupNonUniformFMin: ("f", np.fmin),
    op.GroupNonUniformSMax: ("s", np.maximum),
    op.GroupNonUniformUMax: ("u", np.maximum),
    op.GroupNonUniformFMax: ("f", np.fmax),
    op.GroupNonUniformBitwiseAnd: ("u", np.bitwise_and),
    op.GroupNonUniformBitwiseOr: ("u", np.bitwise_or),
    op.GroupNonUniformBitwiseXor: ("u", np.bitwise_xor),
    op.GroupNonUniformLogicalAnd: ("u", np.bitwise_and),
    op.GroupNonUniformLogicalOr: ("u", np.bitwise_or),
    op.GroupNonUniformLogicalXor: ("u", np.bitwise_xor),
    op.GroupNonUniformAll: ("u", np.bitwise_and),
    op.GroupNonUniformAny: ("u", np.bitwise_or),
}
# The lane to read, from a lane's own index, its operand and the size of its cluster.
_SOURCE_LANES: Final[dict[int, Callable[[Array, Array, int], Any]]] = {
    op.GroupNonUniformBroadcast: lambda lane, operand, size: operand,
    op.GroupNonUniformShuffle: lambda lane, operand, size: operand,
    op.GroupNonUniformShuffleXor: lambda lane, operand, size: lane ^ operand,
    op.GroupNonUniformShuffleUp: lambda lane, operand, size: lane - operand,
    op.GroupNonUniformShuffleDown: lambda lane, operand, size: lane + operand,
    op.GroupNonUniformRotateKHR: lambda lane, operand, size: lane - lane % size + (lane + operand) % size,
    op.GroupNonUniformQuadBroadcast: lambda lane, operand, size: operand,
    op.GroupNonUniformQuadSwap: lambda lane, operand, size: lane ^ operand + 1,
}
_BALLOT_READERS: Final = (
    op.GroupNonUniformInverseBallot,
    op.GroupNonUniformBallotBitExtract,
    op.GroupNonUniformBallotBitCount,
    op.GroupNonUniformBallotFindLSB,
    op.GroupNonUniformBallotFindMSB,
)
# One undefined lane spoils a whole word of a ballot, so verification's reference may expect no more of these.
_MAY_BECOME_BALLOTS: Final = (
    op.GroupNonUniformLogicalAnd,
    op.GroupNonUniformLogicalOr,
    op.GroupNonUniformLogicalXor,
    op.GroupNonUniformQuadAllKHR,
    op.GroupNonUniformQuadAnyKHR,
)


def decode_subgroup(instruction: Instruction, program: Program) -> Step:
    opcode, wave_size = instruction.number, program.target.wave_size
    group = instruction.group or Group(GroupOperation.Reduce, 0, False)
    if opcode == op.GroupNonUniformBallot:
        return _ballot(instruction)
    if opcode in _ARITHMETIC:
        evaluate = _arithmetic(instruction, group, wave_size)
    elif opcode in _SOURCE_LANES:
        evaluate = _shuffle(instruction, group.cluster_size or wave_size)
    elif opcode in _BALLOT_READERS:
        evaluate = _read_ballot(instruction, group, wave_size)
    elif opcode == op.GroupNonUniformElect:
        evaluate = _elect
    else:
        evaluate = _compare_or_copy(instruction, group)
    write = writer(instruction, instruction.widths[-1])
    read_flag = reader(instruction.sources, "u", 1) if opcode in _MAY_BECOME_BALLOTS else None

    def step(batch: Batch) -> None:
        data, poison = evaluate(batch.registers)
        if read_flag is not None and batch.poison_nans:
            poison = either(poison, _in_any_lane(batch.registers, read_flag(batch.registers)[1]))
        if data.dtype.kind == "f" and batch.poison_nans:
            poison = either(poison, np.isnan(data))
        write(batch.registers, data, batch.registers.if_active(poison))

    return step


def _lane_indices(registers: Registers) -> Array:
    return np.arange(registers.shape[1])[None]


def _in_any_lane(registers: Registers, flags: Array | None) -> Any:
    return None if flags is None else any_lane(flags & registers.active)


def _in_quad(registers: Registers, flags: Array) -> Any:
    """A quad operation stays within its subgroup, even if that has fewer than four lanes."""
    size = min(4, registers.shape[1])
    return (flags & registers.active).reshape(-1, size).any(axis=1).repeat(size).reshape(registers.shape)


def _elect(registers: Registers) -> Value:
    lanes = _lane_indices(registers)
    return lanes == registers.first(lanes), None


def _ballot(instruction: Instruction) -> Step:
    read = reader(instruction.sources, "u", 1)

    def step(batch: Batch) -> None:
        registers = batch.registers
        votes, poison = read(registers)
        lanes = _lane_indices(registers)
        for word, dest in enumerate(instruction.dests):
            in_word = lanes >> 5 == word
            bits = ((votes & registers.active & in_word) << (lanes & 31)).sum(axis=1, keepdims=True).astype(WORD)
            undefined = None if poison is None else registers.if_active(_in_any_lane(registers, poison & in_word))
            registers.write(key_of(dest), bits, undefined)

    return step


def _identity(function: np.ufunc, dtype: np.dtype[Any]) -> Array:
    if function.identity is not None:
        return np.array(function.identity).astype(dtype)
    low, high = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.array(high if function in (np.minimum, np.fmin) else low, dtype)


def _accumulate(function: np.ufunc, rows: Array) -> Array:
    scan: Array = function.accumulate(rows, axis=1, dtype=rows.dtype)
    if function in (np.fmin, np.fmax):  # NumPy may pick either of two zeros. NMin and NMax keep the first.
        first_zero = np.take_along_axis(rows, (rows == 0).argmax(axis=1, keepdims=True), axis=1)
        return np.where(scan == 0, first_zero, scan)
    return scan


def _arithmetic(instruction: Instruction, group: Group, wave_size: int) -> Evaluate:
    kind, function = _ARITHMETIC[instruction.number]
    read = reader(instruction.sources, kind, instruction.widths[0])
    identity = _identity(function, DTYPES[kind, instruction.widths[0]])
    # What an inactive lane adds must not change the sign of a zero, nor hide that all lanes hold NaN.
    filler = (
        identity if kind != "f" or function is np.multiply else -identity if function is np.add else identity * np.nan
    )
    if group.operation > GroupOperation.ClusteredReduce:
        raise InternalError("partitioned subgroup operations cannot be simulated, but their program does not say so")

    def combine(values: Array, function: np.ufunc, identity: Any) -> Any:
        size = min(group.cluster_size or values.shape[1], values.shape[1])
        scan = _accumulate(function, values.reshape(-1, size))
        if group.operation == GroupOperation.InclusiveScan:
            return scan
        if group.operation == GroupOperation.ExclusiveScan:
            return np.concatenate([np.full((len(scan), 1), identity, scan.dtype), scan[:, :-1]], axis=1)
        return scan[:, -1:] if size == values.shape[1] else scan[:, -1].repeat(size).reshape(values.shape)

    def evaluate(registers: Registers) -> Value:
        data, poison = read(registers)
        result = combine(np.where(registers.active, data, filler), function, identity)
        if kind == "f" and group.operation == GroupOperation.ExclusiveScan:
            result = np.where(_elect(registers)[0], identity, result)
        if poison is not None:
            poison = combine(poison & registers.active, np.logical_or, False)
        if function in (np.fmin, np.fmax):
            poison = either(poison, np.isnan(result))
        return result, registers.active if group.cluster_size > wave_size else poison

    return evaluate


def _shuffle(instruction: Instruction, cluster_size: int) -> Evaluate:
    opcode = instruction.number
    read_value, read_operand = readers(instruction, "uu")
    in_quad = opcode in (op.GroupNonUniformQuadBroadcast, op.GroupNonUniformQuadSwap)
    must_agree = opcode in (op.GroupNonUniformBroadcast, op.GroupNonUniformRotateKHR)

    def evaluate(registers: Registers) -> Value:
        data, poison = read_value(registers)
        operand, unknown = read_operand(registers)
        if must_agree:
            unknown = _in_any_lane(registers, either(unknown, operand != registers.first(operand)))
        size = min(4, registers.shape[1]) if in_quad else registers.shape[1]
        own = np.arange(registers.active.size).reshape(registers.shape)
        lane = own % size
        source = _SOURCE_LANES[opcode](lane, operand.astype(np.int64), cluster_size)
        outside = (source < 0) | (source >= size)
        index = np.where(outside, own, own - lane + source)
        unreadable = ~registers.active if poison is None else ~registers.active | poison
        return registers.spread(data).take(index), either(unknown, outside | unreadable.take(index))

    return evaluate


def _read_ballot(instruction: Instruction, group: Group, wave_size: int) -> Evaluate:
    opcode, sources = instruction.number, instruction.sources
    # The words past the wave's size are ignored, even if undefined.
    reads = {first: reader(sources[first // 32 :], "u", 32) for first in range(0, wave_size, 32)}
    has_index = opcode == op.GroupNonUniformBallotBitExtract
    read_index = reader(sources[4:], "u", instruction.widths[1]) if has_index else None
    dtype = DTYPES["u", instruction.widths[-1]]

    def evaluate(registers: Registers) -> Value:
        lane, poison = _lane_indices(registers), None
        if read_index is not None:
            index, unknown = read_index(registers)
            lane, poison = index.astype(np.int64), either(unknown, index >= wave_size)
        start: Any = 0
        stop: Any = wave_size
        if has_index or opcode == op.GroupNonUniformInverseBallot:
            start, stop = lane, lane + 1
        elif group.operation != GroupOperation.Reduce:
            stop = lane + 1 if group.operation == GroupOperation.InclusiveScan else lane
        words = {}
        for first, read in reads.items():
            word, undefined = read(registers)
            words[first] = word & _bits_below(stop - first) & ~_bits_below(start - first)
            poison = either(poison, undefined)
        count: Any = sum(np.bitwise_count(word) for word in words.values())
        if opcode not in (op.GroupNonUniformBallotFindLSB, op.GroupNonUniformBallotFindMSB):
            return count.astype(dtype), poison
        finds_lowest = opcode == op.GroupNonUniformBallotFindLSB
        find = lowest_bit if finds_lowest else highest_bit
        found: Any = 0
        for first in sorted(words, reverse=finds_lowest):
            found = np.where(words[first] != 0, first + find(words[first]), found)
        return found.astype(dtype), either(poison, count == 0)

    return evaluate


def _bits_below(limit: Any) -> Any:
    return ((np.int64(1) << np.minimum(np.maximum(limit, 0), 32)) - 1).astype(WORD)


def _compare_or_copy(instruction: Instruction, group: Group) -> Evaluate:
    opcode = instruction.number
    compares_floats = opcode == op.GroupNonUniformAllEqual and group.is_float
    read = reader(instruction.sources, "f" if compares_floats else "u", instruction.widths[0])

    def broadcast_first(registers: Registers) -> Value:
        data, poison = read(registers)
        return registers.first(data), None if poison is None else registers.first(poison)

    def all_equal(registers: Registers) -> Value:
        data, poison = read(registers)
        return ~_in_any_lane(registers, data != registers.first(data)), _in_any_lane(registers, poison)

    def quad_vote(registers: Registers) -> Value:
        votes, poison = read(registers)
        wants_all = opcode == op.GroupNonUniformQuadAllKHR
        result = _in_quad(registers, votes ^ wants_all) ^ wants_all
        return result, None if poison is None else _in_quad(registers, poison)

    evaluators: dict[int, Evaluate] = {
        op.GroupNonUniformBroadcastFirst: broadcast_first,
        op.GroupNonUniformAllEqual: all_equal,
        op.GroupNonUniformQuadAllKHR: quad_vote,
        op.GroupNonUniformQuadAnyKHR: quad_vote,
    }
    return evaluators[opcode]
