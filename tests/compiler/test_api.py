"""The public names of `wavec`, what a compile measures, and what it leaves behind."""

import contextlib
import dataclasses
import gc
import inspect
import itertools
import subprocess
import sys
import tracemalloc

import pytest

import wavec
from support import random_programs, tools
from support.counting import count_instructions
from support.execution import SHADER_FOLDER


@pytest.fixture(scope="module")
def spirv():
    return tools.glslang(random_programs.generate(1), f"-I{SHADER_FOLDER}", "-gVS")


def test_public_names():
    functions = {"assemble", "compile", "disassemble", "lint", "optimize", "simulate", "validate", "verify"}
    errors = {"AssemblyError", "Error", "InternalError", "InvalidModuleError", "SimulationError", "UsageError"}
    records = {"Compilation", "Diagnostic", "EntryPoint", "Phase", "Remark", "Stats", "Verification"}
    records |= {"Cause", "Finding", "Lint"}
    assert set(wavec.__all__) == functions | errors | records | {"__version__"}
    assert all(issubclass(getattr(wavec, name), wavec.Error) for name in errors)


@pytest.mark.parametrize(
    ("name", "members"),
    [
        ("Finding", "code level message offset instruction source_file source_line causes"),
        ("Lint", "findings unchecked error seconds"),
        ("Cause", "reason offset instruction source_file source_line"),
        ("Remark", "pass_name applied message subject source_file source_line offset"),
        ("Verification", "verdict reason coverage guilty_pass runs counterexample"),
        ("Compilation", "spirv target phases entry_points seconds verify_seconds remarks lint not_optimised"),
        ("Phase", "name seconds instructions_in instructions_out live_blocks peak_bytes"),
        ("EntryPoint", "name stage stats stats_error verification required_subgroup_size unknown_instructions"),
        ("Diagnostic", "code message vuid offset instruction source_file source_line"),
    ],
)
def test_public_fields(name, members):
    assert [field.name for field in dataclasses.fields(getattr(wavec, name))] == members.split()


SIGNATURES = {
    "assemble": "(text, *, env=None)",
    "disassemble": "(spirv)",
    "validate": "(spirv, *, env=None)",
    "lint": "(spirv, *, env=None, target=None)",
    "optimize": "(spirv, *, env=None, passes=None, target=None)",
    "compile": "(spirv, *, target=None, env=None, passes=None, pipeline_constants=None, verify=False, buffers=None, "
    "push_constants=b'', cache=None, lint=False, remarks=False, profile_memory=False, on_phase=None)",
    "verify": "(before, after, *, env=None, target=None, pipeline_constants=None, buffers=None, push_constants=b'')",
    "simulate": "(spirv, *, target, groups, buffers, passes=None, env=None, push_constants=b'', spec_constants=None, "
    "addresses=None, entry_point=None, max_steps=None)",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_public_signatures(name):
    parameters = inspect.signature(getattr(wavec, name)).parameters.values()
    assert str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters])) == SIGNATURES[name]


def test_names_load_on_need_and_no_package_hides_a_function():
    script = """
import sys, wavec
assert "wavec.driver.job" not in sys.modules and "optimize" in dir(wavec)
import wavec.linter.rules, wavec.validator.whole_module
from wavec import *
assert callable(lint) and callable(validate)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"passes": ["unroll-everything"]}, "unroll-everything"),
        ({"passes": "fold"}, "list"),
        ({"passes": ["fold=3"]}, "no option"),
        ({"env": "vulkan9"}, "vulkan9"),
        ({"target": "z80"}, "z80"),
    ],
)
def test_a_wrong_request_names_its_cause(spirv, options, cause):
    with pytest.raises(wavec.UsageError, match=cause):
        wavec.optimize(spirv, **options)


def test_phases_cover_the_compile(spirv):
    announced = []
    result = wavec.compile(spirv, on_phase=announced.append)
    assert result.spirv == wavec.optimize(spirv)
    assert announced == [phase.name for phase in result.phases]
    assert announced[:2] == ["read", "validate"]
    assert announced[announced.index("write") + 1] == "free"
    assert sum(phase.seconds for phase in result.phases) >= 0.98 * result.seconds
    assert [(entry.name, entry.stage) for entry in result.entry_points] == [("main", "compute")]


def test_phases_count_instructions_and_blocks(spirv):
    result = wavec.compile(spirv)
    names = [phase.name for phase in result.phases]
    read, *_, write, free = result.phases[: names.index("free") + 1]
    assert read.instructions_out == count_instructions(spirv)
    assert write.instructions_out == count_instructions(result.spirv)
    assert all(first.instructions_out == then.instructions_in for first, then in itertools.pairwise(result.phases))
    assert read.live_blocks > read.instructions_out > free.live_blocks
    assert all(phase.peak_bytes is None for phase in result.phases)


def test_memory_profile_gives_peaks_and_stops_tracing(spirv):
    result = wavec.compile(spirv, profile_memory=True)
    assert result.spirv == wavec.optimize(spirv)
    assert all(phase.peak_bytes > len(spirv) for phase in result.phases)
    assert not tracemalloc.is_tracing()


class StopError(Exception):
    pass


def stop_at_adce(phase):
    if phase == "adce":
        raise StopError


@pytest.mark.parametrize(
    "job",
    [
        pytest.param(wavec.optimize, id="optimised"),
        pytest.param(wavec.compile, id="compiled"),
        pytest.param(wavec.validate, id="validated"),
        pytest.param(wavec.disassemble, id="disassembled"),
        pytest.param(lambda spirv: wavec.optimize(spirv[:-4]), id="malformed"),
        pytest.param(lambda spirv: wavec.optimize(spirv, env="vulkan1.0"), id="invalid"),
        pytest.param(lambda spirv: wavec.compile(spirv, on_phase=stop_at_adce), id="interrupted"),
    ],
)
def test_nothing_leaks(spirv, job):
    def blocks_after(runs):
        for _ in range(runs):
            with contextlib.suppress(wavec.InvalidModuleError, StopError):
                job(spirv)
        gc.collect()
        return sys.getallocatedblocks()

    warm = blocks_after(2)
    assert blocks_after(10) - warm < 30  # Each run makes thousands.
    assert gc.isenabled()
