"""What a run costs. Work is counted, not timed, so that a verdict is the same on every machine.

The unit of work is one arithmetic instruction on a few waves.
"""

import math

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program
from wavec.simulator.state import Inputs, Outcome
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel

_LANE_BY_LANE = (op.AtomicCompareExchange, op.AtomicCompareExchangeWeak, op.AtomicFAddEXT)
_OWN_SPACES = (wave.SCRATCH, wave.INPUT, wave.OUTPUT)
_RACE_RECORD_BYTES = 24  # For each byte of shared memory.


def work_of(program: Program, instruction: Instruction) -> int:
    if instruction.op == wave.ATOMIC:
        return 128 + 2 * max(math.prod(program.workgroup_size), 64) if instruction.number in _LANE_BY_LANE else 128
    if instruction.op == wave.IMAGE:
        return 128 if instruction.sources[0].file == wave.CONSTANT else 384
    if instruction.access is not None:
        return 8 if instruction.access.space in _OWN_SPACES else 40
    return 8 if instruction.op in (wave.SUBGROUP, wave.DERIVATIVE, wave.BARRIER) else 1


def width_factor(program: Program, inputs: Inputs) -> float:
    """How much more each instruction costs in a run of this size."""
    return 1 + _lanes(program, inputs) / 1024


def set_up_work(program: Program, inputs: Inputs, outcome: Outcome) -> int:
    memories = [*outcome.buffers.values(), *outcome.images.values()]
    sizes = [contents.data.size for elements in memories for contents in elements]
    return 200 + 40 * len(sizes) + sum(sizes) // 256 + state_bytes(program, inputs) // 2048


def state_bytes(program: Program, inputs: Inputs) -> int:
    registers = sum(program.register_counts) + sum(program.spill_slots)
    memory = program.scratch_bytes + program.input_bytes + program.output_bytes
    shared = program.shared_bytes * _RACE_RECORD_BYTES * math.prod(inputs.groups)
    return (5 * registers + 2 * memory) * _lanes(program, inputs) + shared


def _lanes(program: Program, inputs: Inputs) -> int:
    """Of all waves, with the lanes that hold no invocation."""
    size = program.target.wave_size
    if program.model != ExecutionModel.GLCompute:
        return inputs.invocations + size
    return math.prod(inputs.groups) * -(-math.prod(program.workgroup_size) // size) * size
