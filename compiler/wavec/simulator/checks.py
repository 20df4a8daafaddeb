"""Instructions that only programs selected for checking have."""

import numpy as np

from wavec.backend.program import Instruction, Program
from wavec.simulator.batch import Batch, Step
from wavec.simulator.operands import reader
from wavec.simulator.registers import either, key_of


def decode_cover(instruction: Instruction, program: Program) -> Step:
    def step(batch: Batch) -> None:
        if batch.registers.active_count:
            batch.outcome.covered_blocks.add(instruction.number)

    return step


def decode_bound(instruction: Instruction, program: Program) -> Step:
    dest, source = key_of(instruction.dests[0]), key_of(instruction.sources[0])

    def step(batch: Batch) -> None:
        index, poison = batch.registers[source]
        batch.registers.write(dest, index, either(poison, batch.registers.if_active(index >= instruction.number)))

    return step


def decode_assert_affine(instruction: Instruction, program: Program) -> Step:
    width = instruction.widths[0]
    read = reader(instruction.sources, "u", width)
    stride = instruction.number % (1 << width)

    def step(batch: Batch) -> None:
        registers = batch.registers
        data, poison = read(registers)
        if stride:
            data = data - np.arange(registers.shape[1], dtype=data.dtype) * stride
        if data.shape[1] == 1:
            return
        judged = registers.active if poison is None else registers.active > poison
        data = registers.spread(data)
        first = data[np.arange(len(data)), judged.argmax(axis=1)]
        if np.count_nonzero((data != first[:, None]) & judged) and instruction.note not in batch.outcome.failed_claims:
            batch.outcome.failed_claims.append(instruction.note)

    return step
