"""Runs a program. Each wave has its own program counter, and each step runs all the waves that are furthest behind."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np

from wavec.backend import program as isa
from wavec.backend.program import Instruction, Program
from wavec.errors import SimulationError
from wavec.simulator import alu, checks, control, images, quads, subgroups, transfers
from wavec.simulator.atomics import Atomic
from wavec.simulator.batch import Batch, Step
from wavec.simulator.clock import Clock, Timetable
from wavec.simulator.grid import Grid, Lanes
from wavec.simulator.memory import Device
from wavec.simulator.registers import Registers, any_lane, key_of
from wavec.simulator.state import Array, Contents, Inputs, Options, Outcome, varying_key
from wavec.spirv.enums import ExecutionModel

_DECODERS: Final[dict[int, Callable[[Instruction, Program], Step]]] = {
    isa.SPLIT: control.decode_mask_change,
    isa.SWAP: control.decode_mask_change,
    isa.JOIN: control.decode_mask_change,
    isa.PARK: control.decode_mask_change,
    isa.CLEAR: control.decode_clear,
    isa.KILL: lambda instruction, program: control.kill,
    isa.TRAP: lambda instruction, program: control.trap,
    isa.DEMOTE: lambda instruction, program: control.demote,
    isa.IS_HELPER: control.decode_is_helper,
    isa.BARRIER: control.decode_barrier,
    isa.OPAQUE: control.decode_opaque,
    isa.MOVE: alu.decode_move,
    isa.KEEP_LANES: alu.decode_keep_lanes,
    isa.ALU: alu.decode_alu,
    isa.LANE_OFFSET: alu.decode_lane_offset,
    isa.AFFINE: alu.decode_lane_offset,
    isa.SPILL: alu.decode_spill_or_reload,
    isa.RELOAD: alu.decode_spill_or_reload,
    isa.DERIVATIVE: quads.decode_derivative,
    isa.SUBGROUP: subgroups.decode_subgroup,
    isa.LOAD: transfers.decode_load,
    isa.STORE: transfers.decode_store,
    isa.BUFFER_SIZE: transfers.decode_buffer_size,
    isa.IMAGE: images.decode_image,
    isa.COVER: checks.decode_cover,
    isa.BOUND: checks.decode_bound,
    isa.ASSERT_AFFINE: checks.decode_assert_affine,
}
_JUMPS: Final = frozenset({isa.JUMP, isa.JUMP_IF, isa.JUMP_UNLESS, isa.JUMP_IF_NO_LANES})
_CHANGES_EXEC: Final = frozenset({isa.SPLIT, isa.SWAP, isa.JOIN, isa.PARK, isa.KILL, isa.TRAP})
_STAGES: Final = (ExecutionModel.GLCompute, ExecutionModel.Vertex, ExecutionModel.Fragment)

# A batch is wide enough to hide the cost of a NumPy call, and narrow enough for its registers to stay in the cache.
_BATCH_LANES: Final = 1 << 15
_BATCH_BYTES: Final = 1 << 27
_GROUP_BYTES_LIMIT: Final = 1 << 30
_DEFAULT_OPTIONS: Final = Options()


def run(program: Program, inputs: Inputs, options: Options = _DEFAULT_OPTIONS) -> Outcome:
    return Executable(program).run(inputs, options)


@dataclass(slots=True)
class _Block:
    """Instructions that run with the same lanes active."""

    steps: list[Step]
    units: Counter[int]
    length: int
    vector_count: int
    next: int
    jump: control.JumpTest | None
    target: int


class Executable:
    """A program with what has been decoded of it so far. The program must not change.

    `weigh` says how many steps an instruction counts as, if not one.
    """

    def __init__(self, program: Program, weigh: Callable[[Instruction], int] | None = None) -> None:
        if program.unsupported or program.model not in _STAGES:
            reason = program.unsupported or "it is not a compute, vertex or fragment shader"
            raise SimulationError(f"cannot simulate {program.name!r}: {reason}")
        self._program = program
        self._weigh = weigh
        self._labels = {each.number: at for at, each in enumerate(program.code) if each.op == isa.LABEL}
        self._blocks: dict[int, _Block] = {}

    def run(self, inputs: Inputs, options: Options = _DEFAULT_OPTIONS) -> Outcome:
        program = self._program
        grid = Grid(program, inputs)
        groups_per_batch = self._groups_per_batch(grid)
        device = Device(program, inputs)
        outcome = Outcome(discarded=np.ones(grid.invocation_count, np.bool_))
        for varying in program.outputs:
            data, state = np.zeros((2, grid.invocation_count, varying.layout.size), np.uint8)
            outcome.outputs[varying_key(varying)] = Contents(data, state)
        with np.errstate(all="ignore"):
            for first in range(0, grid.group_count, groups_per_batch):
                batch = Batch(
                    Lanes(grid, first, min(groups_per_batch, grid.group_count - first)), device, options, outcome
                )
                if options.detect_races:
                    batch.race_place_size = self._smallest_store
                if batch.registers.active_count:
                    self._run_batch(batch)
                batch.export()
                if outcome.out_of_steps:
                    break
        outcome.buffers = device.contents(device.buffers)
        outcome.images = device.contents(device.images)
        return outcome

    def _groups_per_batch(self, grid: Grid) -> int:
        program = self._program
        registers = program.register_counts[isa.VECTOR] + program.spill_slots[isa.VECTOR]
        private = program.scratch_bytes + program.input_bytes + program.output_bytes
        # Each byte of memory has a byte of state.
        group_bytes = 2 * program.shared_bytes + grid.group_lanes * (2 * private + 4 * registers + 1)
        if group_bytes > _GROUP_BYTES_LIMIT:
            raise SimulationError(f"cannot simulate {program.name!r}: one workgroup would take more than 1 GiB")
        return max(1, min(_BATCH_LANES // grid.group_lanes, _BATCH_BYTES // group_bytes))

    def _run_batch(self, batch: Batch) -> None:
        registers, outcome = batch.registers, batch.outcome
        waiting = _WaitingWaves(registers)
        limit = outcome.steps + batch.options.step_budget
        wave_runs: dict[int, int] = {}
        clock = Clock(self._timetable, registers.shape[0]) if batch.options.count_cycles else None
        at, end = 0, len(self._program.code)
        while at < end:
            block = self._blocks.get(at) or self._decode(at)
            if outcome.steps + block.length > limit:
                outcome.out_of_steps = True
                break
            outcome.steps += block.length
            wave_runs[at] = wave_runs.get(at, 0) + registers.wave_count
            outcome.lane_operations += block.vector_count * registers.active_count
            if clock is not None:
                clock.advance(at, block.next, registers.running())
            for step in block.steps:
                step(batch)
            at = block.next if block.jump is None else _follow(block, block.jump(batch), batch, waiting)
            if waiting:
                at = waiting.furthest_behind(at)
        if clock is not None:
            outcome.cycles += clock.total()
        for start, waves in wave_runs.items():
            block = self._blocks[start]
            outcome.lane_slots += block.vector_count * waves * self._program.target.wave_size
            for unit, count in block.units.items():
                outcome.instructions[unit] += count * waves

    def _decode(self, start: int) -> _Block:
        program, code = self._program, self._program.code
        steps: list[Step] = []
        jump, target = None, 0
        at = start
        while at < len(code) and (at == start or code[at].op != isa.LABEL):
            instruction = code[at]
            at += 1
            if instruction.op in _JUMPS:
                jump, target = control.decode_jump(instruction), self._labels[instruction.number]
                break
            if instruction.op == isa.ATOMIC:
                steps.append(Atomic(instruction, self._keys_read))
            elif instruction.op != isa.LABEL:
                steps.append(_DECODERS[instruction.op](instruction, program))
            if instruction.op in _CHANGES_EXEC:
                break
        units = Counter([instruction.unit for instruction in code[start:at]])
        vector_count = units.get(isa.VALU, 0) + units.get(isa.VMEM, 0) + units.get(isa.LDS, 0)
        length = at - start if self._weigh is None else sum(map(self._weigh, code[start:at]))
        block = self._blocks[start] = _Block(steps, units, length, vector_count, at, jump, target)
        return block

    @cached_property
    def _timetable(self) -> Timetable:
        return Timetable(self._program)

    @cached_property
    def _keys_read(self) -> set[int]:
        return {key_of(reg) for each in self._program.code if each.op != isa.ASSERT_AFFINE for reg in each.sources}

    @cached_property
    def _smallest_store(self) -> int:
        writes = (each.access for each in self._program.code if each.op in (isa.STORE, isa.ATOMIC))
        return min([4, *(access.size for access in writes if access and access.space not in (isa.SCRATCH, isa.OUTPUT))])


class _WaitingWaves(dict[int, tuple[Array, Array]]):
    """The waves that are ahead and their active lanes, by program counter."""

    def __init__(self, registers: Registers) -> None:
        self._registers = registers

    def add(self, at: int, waves: Array) -> None:
        """Make running waves wait."""
        lanes = self._registers.active & waves
        if at in self:
            waves, lanes = waves | self[at][0], lanes | self[at][1]
        self[at] = waves, lanes

    def furthest_behind(self, at: int) -> int:
        """Given where the running waves are, choose those that run next and return where they are."""
        earliest = min(self)
        if at < earliest:
            return at
        self.add(at, self._registers.running())
        self._registers.run_waves(*self.pop(earliest))
        return earliest


def _follow(block: _Block, taken: Array, batch: Batch, waiting: _WaitingWaves) -> int:
    """Where the running waves go after a jump. If they part, those that go further wait."""
    registers = batch.registers
    if batch.has_lost_lanes and block.target < block.next:
        taken = taken & any_lane(registers.active)  # No lane is left to end the loop.
    if taken.size == 1:
        return block.target if taken.item() else block.next
    running = registers.running()
    taken = taken & running
    count = np.count_nonzero(taken)
    if count in (0, registers.wave_count):
        return block.target if count else block.next
    behind, ahead = (taken, running > taken) if block.target < block.next else (running > taken, taken)
    waiting.add(max(block.target, block.next), ahead)
    registers.run_waves(behind, registers.active & behind)
    return min(block.target, block.next)
