"""Instructions that work lane by lane: arithmetic, moves and spills."""

from collections.abc import Callable
from typing import Final

import numpy as np

from wavec.backend.program import CONSTANT, MASK, SPILL, Instruction, Program, Reg
from wavec.simulator.batch import Batch, Step
from wavec.simulator.kernels import find_kernel
from wavec.simulator.operands import DTYPES, WORD, readers, writer, writes_all_lanes
from wavec.simulator.registers import Value, blend, boolean_key, either, key_of, slot_key
from wavec.simulator.state import Array
from wavec.spirv import op

PoisonRule = Callable[[list[Value], Array], Array | None]


def _select_poison(operands: list[Value], poison: Array) -> Array | None:
    (condition, in_condition), (_, in_true), (_, in_false) = operands
    picked = either(
        None if in_true is None else in_true & condition, None if in_false is None else in_false > condition
    )
    return either(in_condition, picked)


def _unless_absorbed(absorbs: Callable[[Array], Array]) -> PoisonRule:
    """One defined operand can settle the result, as 0 does for `and`."""

    def rule(operands: list[Value], poison: Array) -> Array:
        for data, own in operands:
            poison = poison > (absorbs(data) if own is None else absorbs(data) > own)
        return poison

    return rule


_AND_POISON: Final = _unless_absorbed(np.logical_not)
_OR_POISON: Final = _unless_absorbed(lambda data: np.logical_not(~data))
_POISON_RULES: Final[dict[int, PoisonRule]] = {
    op.Select: _select_poison,
    op.LogicalAnd: _AND_POISON,
    op.BitwiseAnd: _AND_POISON,
    op.LogicalOr: _OR_POISON,
    op.BitwiseOr: _OR_POISON,
}


def decode_alu(instruction: Instruction, program: Program) -> Step:
    width = instruction.widths[-1]
    kernel = find_kernel(instruction.number, width)
    function, undefined = kernel.function, kernel.undefined
    rule = _POISON_RULES.get(instruction.number)
    is_float = kernel.kinds[-1] == "f"
    if undefined is None and rule is None and kernel.kinds in ("uuu", "fff") and instruction.widths == [32, 32, 32]:
        return _decode_common(instruction, function, is_float)
    all_lanes = writes_all_lanes(instruction)
    reads = readers(instruction, kernel.kinds, all_lanes)
    write = writer(instruction, width)
    dtype = DTYPES[kernel.kinds[-1], width]

    def step(batch: Batch) -> None:
        registers = batch.registers
        operands = [read(registers) for read in reads]
        arrays = []
        poison = None
        for data, own in operands:
            arrays.append(data)
            if own is not None:
                poison = either(poison, own)
        result = function(*arrays).astype(dtype, copy=False)
        if poison is not None and rule is not None:
            poison = rule(operands, poison)
            if not all_lanes:
                poison = registers.if_active(poison)
        if undefined is not None and (outside := registers.if_active(undefined(*arrays))) is not None:
            if kernel.fault:
                divisor_poison = operands[1][1]
                batch.fault(kernel.fault, outside if divisor_poison is None else outside > divisor_poison, True)
            poison = either(poison, outside)
        if is_float and batch.poison_nans:
            poison = either(poison, registers.if_active(np.isnan(result)))
        write(registers, result, poison)

    return step


def _decode_common(instruction: Instruction, function: Callable[..., Array], is_float: bool) -> Step:
    """Two 32-bit operands and a result that is always defined: most of any shader."""
    left, right = map(key_of, instruction.sources)
    dest = key_of(instruction.dests[0])
    single = DTYPES["f", 32]

    def step(batch: Batch) -> None:
        registers = batch.registers
        a, poison = registers[left]
        b, other = registers[right]
        if other is not None:
            poison = either(poison, other)
        if not is_float:
            registers.write(dest, function(a, b).astype(WORD, copy=False), poison)
            return
        result = function(a.view(single), b.view(single))
        if batch.poison_nans and np.count_nonzero(nans := np.isnan(result)):
            poison = either(poison, registers.if_active(nans))
        registers.write(dest, result.view(WORD), poison)

    return step


def decode_move(instruction: Instruction, program: Program) -> Step:
    return _copy(key_of(instruction.dests[0]), key_of(instruction.sources[0]))


def decode_lane_offset(instruction: Instruction, program: Program) -> Step:
    """Also for `AFFINE`, which is run in its scalar form, so that a wrong stride gives wrong values."""
    dest = key_of(instruction.dests[0])
    base = key_of(instruction.sources[1] if instruction.sources else Reg(CONSTANT, 0))

    def step(batch: Batch) -> None:
        data, poison = batch.registers[base]
        lanes = np.arange(batch.registers.shape[1], dtype=np.uint32)
        batch.registers.write(dest, data + lanes * instruction.number, poison)

    return step


def decode_spill_or_reload(instruction: Instruction, program: Program) -> Step:
    reg = instruction.sources[0] if instruction.op == SPILL else instruction.dests[0]
    slot = slot_key(reg.file, instruction.number)
    dest, source = (slot, key_of(reg)) if instruction.op == SPILL else (key_of(reg), slot)
    if reg.file == MASK:
        return lambda batch: batch.registers.write_mask(dest, *batch.registers.in_all_lanes(source))
    return _copy(dest, source)


def _copy(dest: int, source: int) -> Step:
    return lambda batch: batch.registers.write(dest, *batch.registers[source])


def decode_keep_lanes(instruction: Instruction, program: Program) -> Step:
    dest = key_of(instruction.dests[0])
    old, new = map(boolean_key, instruction.sources)

    def step(batch: Batch) -> None:
        registers = batch.registers
        if old == dest or registers.lanes is None:
            registers.write_where(dest, *registers[new], registers.lanes)
        else:
            registers.write_mask(dest, *blend(registers.active, registers[new], registers.in_all_lanes(old)))

    return step
