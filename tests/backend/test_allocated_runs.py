"""Allocated programs, spilled as far as they can be, write what the same programs write on virtual registers."""

import os
import struct

import pytest

import wavec
from support import corpus, execution, lane_programs, tools
from support.sampling import seeds
from support.simulation import executable_of, made_up_inputs
from wavec.backend.allocate import allocate
from wavec.backend.lower import lower
from wavec.backend.program import MASK, PUSH_CONSTANTS, SCALAR, VECTOR
from wavec.simulator.engine.records import Options
from wavec.simulator.inputs import Inputs
from wavec.simulator.machine import Executable
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.wave.translate import wave_code
from wavec.targets.built_in import TARGETS
from wavec.verifier.comparison import first_difference
from wavec.verifier.runs import Observation
from wavec.verifier.trials import trial_of

SEEDS = seeds(20, 40)
CORPUS_STEP = 1 if os.environ.get("WAVEMILL_FULL") else 25
SHADERS = sorted(execution.SHADER_FOLDER.glob("*.comp"))
SOME_TARGETS = [TARGETS[name] for name in ("wave4", "gfx9", "gfx10-wave32", "simd8", "wave4")]
LANE_INPUTS = Inputs(groups=lane_programs.GROUPS, buffers={(0, 0): [bytes(lane_programs.OUTPUT_BYTES)]})


def tightest(program):
    """The program's target, with only the registers that its widest instructions need."""
    operands = [regs for instruction in program.code for regs in (instruction.sources, instruction.dests)]
    scalars, vectors, masks = (
        max((len({reg for reg in regs if reg.file == file}) for regs in operands), default=0)
        for file in (SCALAR, VECTOR, MASK)
    )
    return program.target._replace(max_vgprs=vectors, max_sgprs=scalars + masks * program.target.sgprs_per_mask)


def check(spirv, target, inputs=None):
    """Gives the spill slots by file, or None if the program does not run cleanly on the inputs."""
    virtual = lower(spirv, target)[0]
    try:
        runnable = executable_of(virtual)
    except CannotRunError:
        return None
    inputs = inputs or made_up_inputs(runnable)
    expected = Observation(runnable.run(inputs, Options(step_budget=20_000)))
    if not expected.is_usable:
        return None
    for limits in target, tightest(virtual):
        program = lower(spirv, limits)[0]
        allocate(program)
        scalars, vectors, masks = program.register_counts
        assert vectors <= limits.max_vgprs and scalars + masks * limits.sgprs_per_mask <= limits.max_sgprs
        spilled = Executable(wave_code(program, runnable.code.interface.copy()))
        found = spilled.run(inputs, Options(step_budget=200_000))
        assert not first_difference(trial_of(expected, {}, {}), found, 0)
        assert found.readings.defined_bytes >= expected.outcome.readings.defined_bytes
    return program.spill_slots


def check_random_program(seed):
    passes = (["ssa"], None, ["ssa"], [])[seed % 4]
    spirv = wavec.optimize(wavec.assemble(lane_programs.generate(seed)), passes=passes)
    return check(spirv, SOME_TARGETS[seed % len(SOME_TARGETS)], LANE_INPUTS)


def test_random_programs():
    slots = [check_random_program(seed) for seed in range(SEEDS)]
    for file in SCALAR, VECTOR, MASK:
        assert sum(each is not None and each[file] > 0 for each in slots) > SEEDS / 2


@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.stem)
def test_shader(path):
    addresses = {execution.INPUTS: 1 << 20, execution.SCRATCH: 1 << 21}
    buffers = {binding: [data] for binding, data in execution.initial_buffers().items()}
    buffers[PUSH_CONSTANTS] = [execution.PUSH_CONSTANTS + struct.pack("<2Q", *addresses.values())]
    inputs = Inputs(groups=execution.GROUPS, buffers=buffers, addresses=addresses)
    spirv, first = wavec.optimize(tools.glslang(path)), SHADERS.index(path) % len(SOME_TARGETS)
    # On some targets a shader is undefined, or has nothing to spill.
    slots = (check(spirv, target, inputs) for target in SOME_TARGETS[first:] + SOME_TARGETS[:first])
    assert any(each and each[VECTOR] for each in slots)


def test_corpus():
    modules = corpus.modules(valid=True)[::CORPUS_STEP]
    compared = 0
    for index, module in enumerate(modules):
        print(module.path)
        if any(module.stages):
            spirv = wavec.optimize(module.spirv(), env=module.env)
            compared += check(spirv, SOME_TARGETS[index % len(SOME_TARGETS)]) is not None
    assert compared > 0.6 * len(modules)
