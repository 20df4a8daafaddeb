"""The statistics of a program on virtual registers."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.allocate import most_vgprs
from wavec.backend.estimate.flow import Flow
from wavec.backend.estimate.fuse import fuse_instructions
from wavec.backend.estimate.idle import idle_instructions
from wavec.backend.estimate.latency import Latency
from wavec.backend.estimate.memories import Memories, memory_of
from wavec.backend.estimate.pressure import Pressure
from wavec.backend.estimate.reuse import reuse_values
from wavec.backend.estimate.sink import sink_to_uses
from wavec.backend.estimate.widen import widen_accesses
from wavec.backend.occupancy import occupancy
from wavec.backend.program import Program
from wavec.backend.select.cleanup import clean_up, without_dead_code
from wavec.backend.simplify import settle_jumps
from wavec.backend.timing import Timing
from wavec.records.stats import Stats
from wavec.spirv.enums import ExecutionModel

_LDS_BYTES_PER_FRAGMENT_INPUT: Final = 48
_LOCATION_BYTES: Final = 16
_CYCLES_PER_SPILL: Final = 32  # Reloads overlap.
_INVOCATION_ID_VGPRS: Final = 3  # A compute shader starts with them, whether or not it reads them.


def estimate(program: Program) -> Stats:
    """For a program of `lower_to_measure`, which is of no use afterwards."""
    settle_jumps(program)
    flow, memories = Flow(program), Memories(program)
    reuse_values(program, flow, memories)
    widen_accesses(flow, memories)
    _drop_dead_code(program, flow)
    fuse_instructions(flow)
    _drop_dead_code(program, flow)
    sink_to_uses(program, flow, memories)
    program.code = flow.code()
    clean_up(program, trims=False)
    return measure(program)


def _drop_dead_code(program: Program, flow: Flow) -> None:
    program.code = flow.code()
    kept = set(without_dead_code(program, trims=False))
    flow.blocks = [[instruction for instruction in code if instruction in kept] for code in flow.blocks]


def measure(program: Program) -> Stats:
    """Of the code as it stands."""
    target, flow, memories = program.target, Flow(program), Memories(program)
    pressure = Pressure(program, flow)
    timing = Timing(program, idle_instructions(program, pressure.idle_moves))
    latency = Latency(program, flow, timing, memories)
    units = timing.units
    wanted = max(pressure.vgprs, _INVOCATION_ID_VGPRS if program.model == ExecutionModel.GLCompute else 0)
    vgprs, sgprs = min(wanted, most_vgprs(program)), min(pressure.sgprs, target.max_sgprs)
    spilled_vgprs, spilled_sgprs = wanted - vgprs, pressure.sgprs - sgprs
    units[wave.VMEM] += 2 * spilled_vgprs
    units[wave.VALU] += 2 * spilled_sgprs
    units[wave.SALU] += latency.waits
    units[wave.SMEM if target.has_scalar_unit else wave.NO_UNIT] += _descriptor_loads(program, flow)
    width, height, depth = program.workgroup_size
    lds_bytes = program.shared_bytes + _LDS_BYTES_PER_FRAGMENT_INPUT * _fragment_inputs(program)
    kinds = [instruction.op for instruction in program.code]
    return Stats(
        sgprs=sgprs,
        vgprs=vgprs,
        spilled_sgprs=spilled_sgprs,
        spilled_vgprs=spilled_vgprs,
        scratch_bytes=(program.scratch_bytes + 4 * spilled_vgprs) * target.wave_size,
        lds_bytes=program.shared_bytes,
        occupancy=occupancy(target, vgprs, sgprs, lds_bytes, width * height * depth),
        instructions=sum(units) - units[wave.NO_UNIT],
        valu=units[wave.VALU],
        salu=units[wave.SALU],
        smem=units[wave.SMEM],
        vmem=units[wave.VMEM],
        lds=units[wave.LDS],
        branch=units[wave.BRANCH],
        loops=len(flow.latches),
        uniform_branches=kinds.count(wave.JUMP_IF) + kinds.count(wave.JUMP_UNLESS),
        divergent_branches=kinds.count(wave.SPLIT),
        cycles=latency.cycles + _CYCLES_PER_SPILL * spilled_vgprs,
    )


def _descriptor_loads(program: Program, flow: Flow) -> int:
    loaded_in: dict[int, int] = {}
    count = 0
    for block, code in enumerate(flow.blocks):
        for instruction in code:
            access = instruction.access
            if instruction.image is not None or (access is not None and access.space == wave.BUFFER):
                memory = memory_of(instruction)
                if memory not in loaded_in or not flow.dominators.dominates(loaded_in[memory], block):
                    loaded_in[memory] = block
                    count += 1
    return count


def _fragment_inputs(program: Program) -> int:
    if program.model != ExecutionModel.Fragment:
        return 0
    return sum(-(-varying.layout.size // _LOCATION_BYTES) for varying in program.inputs if varying.built_in < 0)
