"""Debug information survives `-O`, and changes no generated code."""

import re

import pytest

import wavec
from support import debugger, random_programs, tools
from support.execution import SHADER_FOLDER
from support.sampling import FULL

SOURCES = {path.stem: path for path in sorted(SHADER_FOLDER.glob("*.comp"))[::3]}
SOURCES |= {f"random-{seed}": random_programs.generate(seed) for seed in range(4)}
CASES = [
    (name, flag)
    for number, name in enumerate(SOURCES)
    for place, flag in enumerate(["-g", "-gVS"])
    if FULL or place == number % 2
]


def code_of(spirv):
    """The functions' text, with ids numbered in order and constants spelled out."""
    text = tools.disassemble(spirv)
    numbers = {}
    functions = text[re.search(r"%\w+ = OpFunction ", text).start() :]
    renamed = re.sub(r"%(\d+|_\w+)\b", lambda match: f"%{numbers.setdefault(match[0], len(numbers))}", functions)
    return [line.strip() for line in renamed.splitlines()]


@pytest.mark.parametrize(("name", "flag"), CASES)
def test_same_code_with_and_without_debug_information(name, flag):
    described = tools.glslang(SOURCES[name], f"-I{SHADER_FOLDER}", flag)
    optimized = wavec.optimize(described)
    tools.assert_valid(optimized)
    assert ("OpLine " if flag == "-g" else " DebugLine ") in tools.disassemble(optimized)
    stripped_first = wavec.optimize(described, passes=["strip-debug", "O"])
    assert code_of(wavec.optimize(optimized, passes=["strip-debug"])) == code_of(stripped_first)


def test_a_value_that_only_the_debugger_sees_is_not_reused():
    source = """#version 450
        layout(binding = 0) buffer Data { uint a, b; };
        void main() { uint x = a; uint unused = x * x; if (x > 3u) b = x * x; }"""
    described = tools.glslang(source, "-gVS")
    stripped_first = wavec.optimize(described, passes=["strip-debug", "O"])
    assert code_of(wavec.optimize(described, passes=["O", "strip-debug"])) == code_of(stripped_first)


def test_an_inlined_variable_keeps_its_value_and_its_call_site():
    source = """#version 450
        layout(binding = 0) buffer Data { uint word; };
        uint square(uint x) { uint product = x * x; return product; }
        void main() { word = square(word); }"""
    text = tools.disassemble(wavec.optimize(tools.glslang(source, "-gVS")))
    product = re.search(r"(%\w+) = OpIMul", text)[1]
    assert re.search(rf"DebugValue %\w+ {product} ", text)
    assert "DebugInlinedAt" in text
    assert "OpFunctionCall" not in text


def views_at_stores(declarations, body, passes=None):
    """What a debugger shows, by name, at each store to `words`."""
    head = "#version 450\nlayout(binding = 0) buffer Data { uint words[]; };"
    source = f"{head}\n{declarations}\nvoid main() {{\n{body}\n}}"
    optimized = wavec.optimize(tools.glslang(source, "-gVS"), passes=passes)
    tools.assert_valid(optimized)
    stops = debugger.run(optimized, 0).stops
    return [(stop[-1], {variable[0][0]: value for variable, value in view.items()}) for stop, view in stops.items()]


def test_a_variable_whose_new_value_is_gone_is_unknown():
    views = views_at_stores("", "uint level = 5u;\nwords[0] = level;\nlevel = words[1] * 3u;\nwords[4] = 1u;")
    assert views == [(5, {"level": 5}), (1, {"level": None})]


def test_an_overwritten_store_is_still_shown():
    body = "uint level = 5u;\nwords[0] = level;\nlevel = 6u;\nwords[1] = level;"
    assert views_at_stores("", body) == [(5, {"level": 5}), (6, {"level": 6})]
    body = "uint x = 5u;\nuint y = x;\nx = 6u;\nwords[1] = y;\nif (words[1] > 0u) x++;\nwords[2] = x;"
    assert [view["x"] for _, view in views_at_stores("", body, ["local-single-block"])] == [6, 7]


def test_a_global_that_becomes_a_local_and_an_inlined_parameter_stay_visible():
    declarations = "uint total;\nvoid add(uint base) {\ntotal += base;\nwords[1] = total;\n}"
    views = views_at_stores(declarations, "total = 7u;\nadd(2u);\nwords[2] = total;")
    assert views == [(9, {"total": 9, "base": 2}), (9, {"total": 9})]


def test_a_global_stays_visible_in_the_opencl_set():
    described = wavec.assemble("""
        OpCapability Shader
        %debug = OpExtInstImport "OpenCL.DebugInfo.100"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %total
        OpExecutionMode %main LocalSize 1 1 1
        %word = OpString "total"
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %bits = OpConstant %uint 32
        %pointer = OpTypePointer Private %uint
        %total = OpVariable %pointer Private
        %source = OpExtInst %void %debug DebugSource %word
        %unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %source HLSL
        %basic = OpExtInst %void %debug DebugTypeBasic %word %bits Unsigned
        %kind = OpExtInst %void %debug DebugTypeFunction FlagIsPublic %basic
        %about = OpExtInst %void %debug DebugFunction %word %kind %source 5 1 %unit %word FlagIsPublic 5 %main
        %global = OpExtInst %void %debug DebugGlobalVariable %word %basic %source 3 7 %unit %word %total FlagIsPublic
        %main = OpFunction %void None %signature
        %entry = OpLabel
        OpStore %total %bits
        OpReturn
        OpFunctionEnd""")
    optimized = wavec.optimize(described)
    tools.assert_valid(optimized)
    text = tools.disassemble(optimized)
    local = re.search(r"(%\w+) = .* DebugLocalVariable .* 3 7 %\w+ FlagIsLocal", text)[1]
    assert f"DebugValue {local} %uint_32 " in text
    assert "DebugGlobalVariable" not in text
