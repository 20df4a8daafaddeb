"""Typed operands, read from and written to 32-bit registers.

A kind is `u`, `s` or `f`, for unsigned, signed and float. Whatever is 1 bit wide is a bool.
"""

from collections.abc import Callable, Sequence
from typing import Any, Final

import numpy as np

from wavec.backend.program import MASK, SALU, Instruction, Reg
from wavec.simulator.registers import Registers, Value, boolean_key, either, key_of
from wavec.simulator.state import Array

Reader = Callable[[Registers], Value]
Writer = Callable[[Registers, Array, Array | None], None]

DTYPES: Final[dict[tuple[str, int], np.dtype[Any]]] = {
    (kind, width): np.dtype(f"{letter}{width // 8}" if width > 1 else "?")
    for kind, letter in (("u", "u"), ("s", "i"), ("f", "f"))
    for width in (1, 8, 16, 32, 64)
    if (kind, width) != ("f", 8)
}
WORD: Final = DTYPES["u", 32]


def reader(regs: Sequence[Reg], kind: str, width: int, all_lanes: bool = False) -> Reader:
    """Reads the operand that starts at `regs[0]`."""
    if width == 1:
        mask = boolean_key(regs[0])
        if all_lanes:
            return lambda registers: registers.in_all_lanes(mask)
        return lambda registers: registers[mask]
    key, dtype, bits = key_of(regs[0]), DTYPES[kind, width], DTYPES["u", width]
    high_key = key_of(regs[1]) if width == 64 else 0

    def read(registers: Registers) -> Value:
        data, poison = registers[key]
        if width != 32:
            data = data.astype(bits)
            if width == 64:
                high, high_poison = registers[high_key]
                data, poison = data | high.astype(bits) << 32, either(poison, high_poison)
        return data.view(dtype), poison

    return read


def readers(instruction: Instruction, kinds: str, all_lanes: bool = False) -> list[Reader]:
    """One for each operand of an instruction that has `widths`."""
    found = []
    position = 0
    for kind, width in zip(kinds, instruction.widths[:-1], strict=False):
        found.append(reader(instruction.sources[position:], kind, width, all_lanes))
        position += 2 if width == 64 else 1
    return found


def writer(instruction: Instruction, width: int) -> Writer:
    """Writes data of that width, whatever its kind, to the destination."""
    key = key_of(instruction.dests[0])
    if width == 1:
        if writes_all_lanes(instruction):
            return lambda registers, data, poison: registers.write_mask(key, data, poison)
        return lambda registers, data, poison: registers.write(key, data, poison)
    bits = DTYPES["u", width]
    high_key = key_of(instruction.dests[1]) if width == 64 else 0

    def write(registers: Registers, data: Array, poison: Array | None) -> None:
        data = data.view(bits)
        registers.write(key, data if width == 32 else data.astype(WORD), poison)
        if width == 64:
            registers.write(high_key, (data >> 32).astype(WORD), poison)

    return write


def writes_all_lanes(instruction: Instruction) -> bool:
    return instruction.unit == SALU and instruction.dests[0].file == MASK
