"""Each verdict, with its reason, on small shaders."""

from dataclasses import replace

import pytest

import wavec
from support import tools
from support.simulation import executable, made_up_inputs, run, shader
from wavec.simulator.machine import Executable
from wavec.verifier import originals
from wavec.verifier.comparison import TOLERANCE_ULPS, first_difference
from wavec.verifier.runs import Observation
from wavec.verifier.trials import trial_of


def compute(body, declarations="", size="local_size_x = 64"):
    return tools.glslang(f"""#version 460
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout({size}) in;
        layout(binding = 0) readonly buffer In {{ uint x[]; }};
        layout(binding = 1) buffer Out {{ uint y[]; }};
        {declarations}
        void main() {{ uint id = gl_GlobalInvocationID.x; {body} }}""")


def verification(spirv, **options):
    return wavec.compile(spirv, verify=True, **options).entry_points[0].verification


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(originals, "MODULE_BUDGET", 8_000_000)


VERIFIED = {
    "a rare constant": ("if (x[id] == 0xBEEFu) { if (id > 3u) y[id] = 1u; else y[id] = 2u; }", ""),
    "a divisor that may be zero": ("y[id] = 100u / x[id];", ""),
    "a scatter that may collide": ("y[x[id]] = id;", ""),
    "the order of atomics": ("y[1u + atomicAdd(y[0], 1u)] = id;", ""),
    "a long loop": ("uint s = x[id]; for (int i = 0; i < 2000; ++i) s = s * 3u + 1u; y[id] = s;", ""),
    "a huge array": ("big[id] = x[id];", "layout(binding = 2) buffer Big { uint big[1 << 28]; };"),
    "many descriptors": ("y[id] = many[70000].v;", "layout(binding = 2) buffer Many { uint v; } many[100000];"),
    "pointers to pointers": (
        "head.next.v[id] = head.v[id];",
        "layout(buffer_reference) buffer N; layout(buffer_reference) buffer N { N next; uint v[]; };"
        "layout(push_constant) uniform P { N head; };",
    ),
    "an address in an integer": (
        "y[id] = W(address).v[id];",
        "layout(buffer_reference) buffer W { uint v[]; }; layout(push_constant) uniform P { uint64_t address; };",
    ),
    "the sign of a NaN": (
        "float z = float(x[id] & 1u); y[id] = floatBitsToUint(2.0 + -(z / z));",
        "",
    ),
}


@pytest.mark.parametrize("case", VERIFIED)
def test_inputs_are_found_that_verify(case):
    result = verification(compute(*VERIFIED[case]))
    assert (result.verdict, result.reason) == ("verified", "")
    assert result.coverage >= 0.5


INCONCLUSIVE = {
    "no defined output": "uint unset; y[id] = unset;",
    "data race": "y[0] = id;",
    "step budget": "while (x[id] != x[id] + 1u) y[id] += 1u;",
    "undefined behaviour": "uint few[2] = uint[](1u, 2u); y[id] = few[id];",
    "blocks ran": "y[id] = 1u; if (id * id == 2u) { if (x[0] > 1u) y[0] = 2u; else if (x[1] > 1u) y[0] = 3u; }",
}


@pytest.mark.parametrize("reason", INCONCLUSIVE)
def test_an_inconclusive_verdict_says_why(reason, small_budget):
    result = verification(compute(INCONCLUSIVE[reason]))
    assert result.verdict == "inconclusive"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("body", "declarations", "size", "reason"),
    [
        ("y[id] = 1u;", "", "local_size_x = 1024, local_size_y = 1024", "workgroup"),
        ("vast[id] = 1u; y[id] = vast[x[id]];", "uint vast[1 << 26];", "local_size_x = 64", "would hold over"),
        ("vast[id] = 1u; y[id] = vast[id];", "shared uint vast[1 << 28];", "local_size_x = 64", "MiB"),
    ],
)
def test_what_is_too_large_to_run_is_unsupported(body, declarations, size, reason):
    result = verification(compute(body, declarations, size))
    assert result.verdict == "unsupported"
    assert reason in result.reason


def test_vertices_with_undefined_behaviour_are_left_out_of_the_draw():
    text = "#version 460\nvoid main() { float p[3] = float[](1, 2, 3); gl_Position = vec4(p[gl_VertexIndex]); }"
    assert verification(tools.glslang(text, stage="vert")).verdict == "verified"


def test_a_discard_is_a_result_and_so_is_the_silence_of_all_blocks():
    text = "#version 460\nlayout(location = 0) in float a;\nvoid main() { %s }"
    assert verification(tools.glslang(text % "if (a < 0.5) discard;", stage="frag")).verdict == "verified"
    assert verification(tools.glslang(text % "", stage="frag")).verdict == "verified"


def test_outputs_that_cannot_be_told_apart_are_unsupported():
    text = "#version 460\nlayout(location = 0) out vec4 a; layout(location = 1) out float b;"
    assembly = wavec.disassemble(tools.glslang(text + "void main() { a = vec4(1); b = 2; }", stage="frag"))
    result = verification(wavec.assemble(assembly.replace("Location 1", "Location 0")), env="spv1.6")
    assert (result.verdict, result.reason) == ("unsupported", "two of its outputs have the same location, or none")


@pytest.mark.parametrize(
    ("text", "stage", "doubt"),
    [
        (
            "layout(local_size_x = 8) in; void main() { if (gl_LocalInvocationIndex > 2u) barrier(); }",
            "comp",
            "barrier",
        ),
        ("layout(location = 0) out float o; void main() { bool b; demote; if (b) o = dFdx(o); }", "frag", "helper"),
    ],
)
def test_behaviour_that_excuses_a_difference_is_noticed(text, stage, doubt):
    spirv = tools.glslang("#version 460\n#extension GL_EXT_demote_to_helper_invocation : require\n" + text, stage=stage)
    reference = executable(spirv, "reference")
    inputs = replace(made_up_inputs(reference), covered=bytes([1, 0, 0, 0]))
    assert doubt in trial_of(Observation(reference.run(inputs)), {}, {}).doubt


def test_a_failure_of_ours_is_unsupported(monkeypatch):
    monkeypatch.setattr(Executable, "run", lambda *arguments: [][0])
    result = verification(compute("y[id] = x[id] + 77u;"))
    assert result.verdict == "unsupported"
    assert "internal error" in result.reason


def test_inputs_do_not_depend_on_the_order_of_use():
    def results(body):
        reference = executable(compute(body), "reference")
        outcome = reference.run(made_up_inputs(reference, 4))
        return outcome.contents(reference.code.interface.by_name["buffer 0.1"], 0, bytes(1 << 14)).data

    forwards = results("uint a = x[id]; y[id] = a - x[id + 99u];")
    assert any(forwards) and forwards == results("uint b = x[id + 99u]; y[id] = x[id] - b;")


def difference(before, after, ulps):
    """Between the runs of two statements."""
    block = "layout(binding = 0) buffer Floats { float number; };"
    first, second = (run(shader(f"uint unset; {each}", block, size=1), side="reference") for each in (before, after))
    return first_difference(trial_of(Observation(first), {}, {}), second, ulps)


def test_only_floats_have_a_tolerance_and_only_defined_bytes_count():
    def stored(ulps):
        return f"number = uintBitsToFloat({0x3F800000 + ulps}u);"

    assert not difference(stored(0), stored(TOLERANCE_ULPS), TOLERANCE_ULPS)
    assert difference(stored(0), stored(TOLERANCE_ULPS + 1), TOLERANCE_ULPS)
    assert difference(stored(0), stored(1), 0)
    assert difference(f"data[0] = {0x3F800000}u;", f"data[0] = {0x3F800001}u;", TOLERANCE_ULPS)
    assert not difference("data[0] = unset;", "data[0] = 7u;", 0)
    assert "is undefined and should be 1" in difference(stored(0), "number = float(unset);", TOLERANCE_ULPS)


def test_a_shader_for_one_invocation_is_run_alone():
    assert verification(compute("y[0] += x[0];", size="local_size_x = 1")).verdict == "verified"
