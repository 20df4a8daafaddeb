"""Output that is right at one subgroup size alone says so, and is never taken for a module of another."""

import json
import struct

import pytest

import wavec
from support import tools
from support.simulation import shader
from wavec.cli import main
from wavec.driver.checks import Checks
from wavec.driver.compile import assess_output
from wavec.driver.job import Job
from wavec.targets.built_in import TARGETS
from wavec.targets.environment import parse_environment
from wavec.targets.target import ONE_LANE_LOWERINGS, SUBGROUP_LOWERINGS

MEAN = "data[id] = subgroupAdd(data[id]) / gl_SubgroupSize;"
TENS = {(0, 0): struct.pack("<I", 10) * 64}
STATEMENTS = [
    "data[id] = subgroupAdd(x) + subgroupExclusiveAdd(3u);",
    "data[id] = subgroupClusteredAdd(x, 4u);",
    "data[id] = subgroupBallot(x > 4u).y;",
    "data[id] = subgroupBallotBitCount(uvec4(x)) + subgroupBallotFindMSB(uvec4(x + 1u));",
    "data[id] = gl_SubgroupGeMask.y;",
    "data[id] = uint(subgroupElect()) + 2u * uint(subgroupAny(x == 40u));",
    "data[id] = uint(subgroupAllEqual(x / 32u));",
    "data[id] = subgroupRotate(x, 3u);",
    "data[id] = subgroupClusteredRotate(x, 3u, 4u) + subgroupShuffleXor(x, 1u);",
    "data[id] = subgroupShuffle(x, gl_SubgroupInvocationID ^ 1u) + subgroupBroadcastFirst(x);",
    "data[id] = subgroupQuadBroadcast(x, data[0] & 0u) + subgroupQuadSwapVertical(x);",
]
TWO_ENTRY_POINTS = """
    OpCapability Shader
    OpCapability SubgroupBallotKHR
    OpExtension "SPV_KHR_shader_ballot"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %sized "main" %size
    OpEntryPoint GLCompute %other "main for all"
    OpEntryPoint Vertex %vertex "main"
    OpExecutionMode %sized LocalSize 1 1 1
    OpExecutionMode %other LocalSize 1 1 1
    OpDecorate %size BuiltIn SubgroupSize
    %void = OpTypeVoid
    %Main = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %Input = OpTypePointer Input %uint
    %Shared = OpTypePointer Workgroup %uint
    %size = OpVariable %Input Input
    %shared = OpVariable %Shared Workgroup
    %helper = OpFunction %void DontInline %Main
    %1 = OpLabel
    %n = OpLoad %uint %size
    OpStore %shared %n
    OpReturn
    OpFunctionEnd
    %sized = OpFunction %void None %Main
    %2 = OpLabel
    %3 = OpFunctionCall %void %helper
    OpReturn
    OpFunctionEnd
    %other = OpFunction %void None %Main
    %4 = OpLabel
    OpReturn
    OpFunctionEnd
    %vertex = OpFunction %void None %Main
    %5 = OpLabel
    OpReturn
    OpFunctionEnd
"""


def sizes(spirv, **options):
    return [entry_point.required_subgroup_size for entry_point in wavec.compile(spirv, **options).entry_points]


def mean_for(target):
    return wavec.optimize(shader(MEAN, size=64), target=target)


@pytest.mark.parametrize("name", TARGETS)
def test_a_folded_size_is_required_and_survives_further_trips(name):
    size = TARGETS[name].wave_size
    assert sizes(shader(MEAN, size=64), target=name) == [size]
    again = wavec.optimize(mean_for(name), passes=["strip-debug", "strip-unused", "O", "lower-subgroups"])
    tools.assert_valid(again)
    assert sizes(again, passes=[]) == sizes(again, target=name) == [size]
    assert tools.disassemble(wavec.optimize(again, target=name)).count("requiredSubgroupSize") == 1


@pytest.mark.parametrize(
    ("body", "target"),
    [
        (MEAN, None),
        ("data[id] *= 2u;", "simd8"),
        ("data[id] = subgroupAdd(data[id]) + subgroupAdd(3u);", "gfx10-wave32"),
        ("uint unused = gl_SubgroupSize; data[id] = 1u;", "gfx10-wave32"),
        ("data[id] = subgroupShuffleXor(data[id], 1u);", "simd8"),
    ],
)
def test_output_that_is_right_at_any_size_requires_none(body, target):
    assert sizes(shader(body), target=target) == [None]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_any_lowering_that_records_no_size_is_right_at_another(statement):
    spirv = shader(f"uint x = id; {statement}", size=64)

    def run(module):
        return wavec.simulate(module, target="gfx9", groups=1, buffers=TENS, passes=[])

    expected, recorded = run(spirv), 0
    for lowering in SUBGROUP_LOWERINGS:
        size = 1 if lowering in ONE_LANE_LOWERINGS else 8
        target = TARGETS["wave4"]._replace(wave_size=size, subgroup_lowering=frozenset([lowering]))
        output = wavec.optimize(spirv, target=target)
        if b"requiredSubgroupSize" in output:
            recorded += 1
        else:
            assert run(output) == expected, lowering
    assert recorded


def test_only_the_entry_points_that_reach_the_code_require_it():
    output = wavec.optimize(tools.assemble(TWO_ENTRY_POINTS, "vulkan1.0"), env="vulkan1.0", target="gfx9")
    tools.assert_valid(output, "vulkan1.0")
    assert sizes(output, env="vulkan1.0", passes=[]) == [64, None, None]


def test_an_exported_function_makes_all_entry_points_require_it():
    exported = TWO_ENTRY_POINTS.replace("OpDecorate", 'OpDecorate %helper LinkageAttributes "f" Export\nOpDecorate')
    spirv = tools.assemble("OpCapability Linkage" + exported, "spv1.0")
    assert sizes(spirv, env="spv1.0", target="gfx9") == [64, 64, 64]


def test_a_target_of_another_size_is_refused():
    output = mean_for("gfx10-wave32")
    for attempt in (
        lambda: wavec.optimize(output, target="gfx9"),
        lambda: wavec.compile(output, target="gfx9", passes=[], verify=True),
        lambda: wavec.simulate(output, target="gfx9", groups=1, buffers=TENS, passes=[]),
    ):
        with pytest.raises(wavec.InvalidModuleError, match=r"size of 32 \(requiredSubgroupSize\), and gfx9 has 64"):
            attempt()


@pytest.mark.parametrize(("name", "model"), [("gfx9", "gfx10-wave64"), ("simd8", "wave8"), ("vec4", "wave1")])
def test_with_no_target_it_runs_at_the_size_that_it_requires(name, model):
    assert wavec.simulate(mean_for(name), target=None, groups=1, buffers=TENS) == TENS
    compilation = wavec.compile(mean_for(name), verify=True)
    assert (compilation.target, compilation.entry_points[0].verdict) == (model, "verified")


@pytest.mark.parametrize(("other", "message"), [("64", "both 64 and 32"), ("33", "no power of two")])
def test_a_record_that_cannot_hold_is_refused(other, message):
    text = tools.disassemble(mean_for("gfx10-wave32"))
    text = text.replace("OpSource ", f'OpSourceExtension "wavec requiredSubgroupSize={other}"\nOpSource ')
    with pytest.raises(wavec.InvalidModuleError, match=message):
        wavec.optimize(tools.assemble(text))


def test_it_is_still_reported_when_another_optimiser_strips_the_record():
    source = mean_for("gfx9")
    stripped = tools.optimize(source, flags=["--strip-debug"])
    result = assess_output(
        source, stripped, Job(parse_environment(None), []), Checks(), "spirv-opt", None, lambda _: None
    )
    assert (result.target, result.entry_points[0].required_subgroup_size) == ("gfx10-wave64", 64)


def test_the_commands_name_it(tmp_path, capfd):
    source, output = tmp_path / "mean.spv", tmp_path / "out.spv"
    source.write_bytes(shader(MEAN, size=64))

    def command(*arguments):
        return main([str(argument) for argument in arguments]), *capfd.readouterr()

    assert command("opt", source, "-o", output) == (0, "", "")
    note = f"{source}: note: the pipeline of compute 'main' must set requiredSubgroupSize to 64\n"
    assert command("opt", source, "-o", output, "--target", "gfx9") == (0, "", note)
    assert "must set requiredSubgroupSize to 64" in command("compile", output, "--list")[1]
    assert json.loads(command("compile", output, "--json")[1])["entry_points"][0]["required_subgroup_size"] == 64
    for name in ("sim", "analyze"):
        assert json.loads(command(name, output, "--json")[1])["target"] == "gfx10-wave64"
    status, _, error = command("sim", output, "--target", "simd8")
    assert status == 1
    assert error.startswith(f"{output}: error:")
