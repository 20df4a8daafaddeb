"""The engine's source gives what its compiled form gives. Interpreted, every index is checked too.

WAVEMILL_FULL=1 takes a wider sample.
"""

import importlib.util
from pathlib import Path

import numpy as np
import pytest

import wavec
from support import corpus, lane_programs, tools
from support.execution import SHADER_FOLDER
from support.sampling import FULL
from support.simulation import SIDES, executable, made_up_inputs
from wavec.simulator import machine
from wavec.simulator.engine import entry, isa
from wavec.simulator.engine.records import Options
from wavec.simulator.number_types import CannotRunError
from wavec.verifier.styles import STYLES

OPTIONS = Options(work_budget=300_000, detect_races=True, poison_nans=True)


@pytest.fixture(scope="module")
def interpreted():
    if entry.__file__.endswith(".py"):
        pytest.skip("the engine is not compiled")
    spec = importlib.util.spec_from_file_location("interpreted_entry", Path(entry.__file__).with_name("entry.py"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Engine()


def readings(runnable, inputs):
    """Without the bits of undefined values, since C and Python may give a NaN either sign."""
    found = runnable.run(inputs, OPTIONS).readings
    found.pages.data = (
        np.frombuffer(found.pages.data, "u1") * (np.frombuffer(found.pages.status, "u1") & isa.DEFINED)
    ).tobytes()
    return found


def assert_same_readings(interpreted, spirv, number):
    runnable = executable(spirv, SIDES[number % 2], (4, 32, 2)[number % 3])
    inputs = made_up_inputs(runnable, number % len(STYLES))
    compiled = readings(runnable, inputs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(machine, "engine", lambda: interpreted)
        assert readings(runnable, inputs) == compiled


@pytest.mark.parametrize("seed", range(40 if FULL else 4))
def test_random_control_flow(interpreted, seed):
    assert_same_readings(interpreted, wavec.assemble(lane_programs.generate(seed)), seed)


def test_our_shaders(interpreted):
    for number, path in enumerate(sorted(SHADER_FOLDER.glob("*.comp"))[:: 1 if FULL else 6]):
        assert_same_readings(interpreted, tools.glslang(path), number)


def test_the_corpus(interpreted):
    modules = [*corpus.modules(valid=True), *corpus.suite("opt", valid=True)][:: 3 if FULL else 151]
    compared = 0
    for number, module in enumerate(modules):
        spirv = module.spirv()
        if len(wavec.compile(spirv, env=module.env, passes=[]).entry_points) == 1:
            try:
                assert_same_readings(interpreted, spirv, number)
                compared += 1
            except (CannotRunError, wavec.InvalidModuleError):
                continue
    assert compared > len(modules) / 2
