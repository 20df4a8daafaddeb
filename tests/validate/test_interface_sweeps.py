"""Generated modules for the interface rules: every built-in, random block layouts, and very large inputs."""

import random
import re

import pytest

import wavec
from support import tools
from wavec.spirv.grammar import KINDS
from wavec.validator.interface.builtin_table import BUILTINS

STAGES = {
    "Vertex": ("Shader", []),
    "TessellationControl": ("Tessellation", []),
    "TessellationEvaluation": ("Tessellation", []),
    "Geometry": ("Geometry", ["InputPoints", "OutputPoints"]),
    "Fragment": ("Shader", ["OriginUpperLeft", "DepthReplacing"]),
    "GLCompute": ("Shader", ["LocalSize 1 1 1"]),
    "TaskEXT": ("MeshShadingEXT", ["LocalSize 1 1 1"]),
    "MeshEXT": ("MeshShadingEXT", ["LocalSize 1 1 1", "OutputVertices 3", "OutputPrimitivesEXT 3", "OutputPoints"]),
    **{f"{name}KHR": ("RayTracingKHR", []) for name in ("RayGeneration", "Intersection", "AnyHit", "Miss")},
}
TYPES = "\n".join(
    [
        "%void = OpTypeVoid\n%action = OpTypeFunction %void",
        "%bool = OpTypeBool\n%int = OpTypeInt 32 1\n%uint = OpTypeInt 32 0\n%float = OpTypeFloat 32",
        *(f"%n{n} = OpConstant %int {n}" for n in (2, 3, 4)),
        *(f"%{scalar}{n} = OpTypeVector %{scalar} {n}" for scalar in ("int", "uint", "float") for n in (2, 3, 4)),
        "%float4x3 = OpTypeMatrix %float3 4",
    ]
)


def module(stage, decorations, declarations, *, listed="", body="", capabilities=(), extensions=()):
    capabilities = [STAGES[stage][0], *capabilities]
    extensions = {*extensions, *(e for c in capabilities for e in KINDS["Capability"].by_name[c].extensions[:1])}
    lines = [
        *(f"OpCapability {name}" for name in capabilities),
        *(f'OpExtension "{name}"' for name in sorted(extensions)),
        "OpMemoryModel Logical GLSL450",
        f'OpEntryPoint {stage} %main "main" {listed}',
        *(f"OpExecutionMode %main {mode}" for mode in STAGES[stage][1]),
        *decorations,
        TYPES,
        *declarations,
        f"%main = OpFunction %void None %action\n%entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd",
    ]
    return "\n".join(lines)


def agreed_verdict(text, env):
    tools.require("spirv-val", tools.REFERENCE_VERSION)
    spirv = tools.assemble(text, env)
    ours, theirs = wavec.validate(spirv, env=env), tools.validate(spirv, env)
    assert bool(ours) == bool(theirs), f"{env}: {theirs or ours[0]}\n{text}"
    return ours, theirs


def builtin_module(name, stage, storage, type_text):
    entry = KINDS["BuiltIn"].by_name[name]
    data = "%" + type_text.partition("[")[0]
    declarations = []
    for level, length in enumerate(re.findall(r"\[(\d?)\]", type_text)):
        declarations.append(f"%array{level} = OpTypeArray {data} %n{length or 3}")
        data = f"%array{level}"
    declarations += [f"%pointer = OpTypePointer {storage} {data}", f"%v = OpVariable %pointer {storage}"]
    marks = {
        f"BuiltIn {name}": True,
        "Flat": (stage, storage) == ("Fragment", "Input"),
        "PerPrimitiveEXT": (stage, storage) == ("MeshEXT", "Output"),
        "Patch": name.startswith("TessLevel"),
    }
    return module(
        stage,
        [f"OpDecorate %v {mark}" for mark, wanted in marks.items() if wanted],
        declarations,
        listed="%v",
        body="%use = OpCopyObject %pointer %v",
        capabilities=[capability for capability in entry.capabilities if capability != "Kernel"][:1],
        extensions=entry.extensions,
    )


@pytest.mark.parametrize("rule", BUILTINS.values(), ids=lambda rule: rule.name)
def test_builtin_in_every_stage(rule):
    for stage in STAGES:
        for storage in ("Input", "Output"):
            for type_text in (rule.type_text, rule.type_text + "[3]", "float2[2]"):
                ours, theirs = agreed_verdict(builtin_module(rule.name, stage, storage, type_text), "vulkan1.3")
                wanted = re.search(rf"VUID-{rule.name}-[\w-]+", theirs or "")
                if wanted and type_text == rule.type_text:
                    assert wanted[0] in [diagnostic.vuid for diagnostic in ours]


def test_a_position_of_the_wrong_type_counts_only_if_it_is_used():
    text = builtin_module("Position", "Vertex", "Output", "float3")
    assert [fault.vuid for fault in agreed_verdict(text, "vulkan1.2")[0]] == ["VUID-Position-Position-04321"]
    unused = text.replace("%use = OpCopyObject %pointer %v", "").replace('"main" %v', '"main"')
    assert agreed_verdict(unused, "vulkan1.2") == ([], None)


def random_type(chance, depth, decorations, declarations):
    """Declare a type whose layout is nearly right. Returns its name and rough size."""
    kind = "struct" if depth == 3 else chance.choice(["struct", "array", "leaf", "leaf"]) if depth else "leaf"
    if kind == "leaf":
        return chance.choice([("%float", 4), ("%float2", 8), ("%float3", 12), ("%float4", 16), ("%float4x3", 60)])
    parts = [random_type(chance, depth - 1, decorations, declarations) for _ in range(chance.randint(1, 3))]
    name, size = f"%t{len(declarations)}", 0
    if kind == "array":
        element, size = parts[0]
        size += -size % chance.choice([4, 8, 16, 16])
        decorations.append(f"OpDecorate {name} ArrayStride {size}")
        declarations.append(f"{name} = OpTypeArray {element} %n2")
        return name, 2 * size
    if depth < 3 and parts[-1][1] >= 60:  # Only wavec lets what follows a struct overlap its final matrix.
        parts.append(("%float", 4))
    for index, (_, member_size) in enumerate(parts):
        size += -size % chance.choice([4, 8, 16, 16])
        for mark in (f"Offset {size}", "MatrixStride 16", chance.choice(["RowMajor", "ColMajor"])):
            decorations.append(f"OpMemberDecorate {name} {index} {mark}")
        size += member_size
    declarations.append(f"{name} = OpTypeStruct {' '.join(member for member, _ in parts)}")
    return name, size


@pytest.mark.parametrize(
    "env", ["vulkan1.0", "vulkan1.1", "vulkan1.1 --uniform-buffer-standard-layout", "vulkan1.1 --scalar-block-layout"]
)
def test_random_layouts(env):
    chance = random.Random(env)
    verdicts = set()
    for _ in range(200):
        decorations, declarations = ["OpDecorate %v DescriptorSet 0", "OpDecorate %v Binding 0"], []
        block, _ = random_type(chance, 3, decorations, declarations)
        decorations.append(f"OpDecorate {block} {chance.choice(['Block', 'BufferBlock'])}")
        declarations += [f"%pointer = OpTypePointer Uniform {block}", "%v = OpVariable %pointer Uniform"]
        verdicts.add(bool(agreed_verdict(module("Vertex", decorations, declarations), env)[0]))
    assert verdicts == {False, True}


def test_local_size_id_can_be_allowed():
    text = module("GLCompute", [], []).replace(" %main LocalSize 1 1 1", "Id %main LocalSizeId %n2 %n2 %n2")
    assert wavec.validate(tools.assemble(text, "vulkan1.2"), env="vulkan1.2 --allow-localsizeid") == []


def test_deep_nest_of_huge_arrays_fills_all_locations():
    declarations = ["%huge = OpConstant %int 2000000000", "%a0 = OpTypeArray %float4x3 %huge"]
    declarations += [f"%a{level + 1} = OpTypeArray %a{level} %huge" for level in range(3000)]
    declarations += ["%big = OpTypePointer Output %a3000", "%v = OpVariable %big Output"]
    declarations += ["%small = OpTypePointer Output %float", "%w = OpVariable %small Output"]
    text = module("Vertex", ["OpDecorate %v Location 0", "OpDecorate %w Location 4000"], declarations, listed="%v %w")
    assert [fault.code for fault in wavec.validate(tools.assemble(text))] == ["location.overlap"]


def test_one_of_many_entry_points_omits_a_variable_deep_in_a_recursive_call_tree():
    count = 1500
    lines = ["OpCapability Shader", "OpMemoryModel Logical GLSL450"]
    lines += [f'OpEntryPoint Vertex %e{i} "e{i}" {"" if i == 700 else "%v"}' for i in range(count)]
    lines += [TYPES, "%pointer = OpTypePointer Input %float", "%v = OpVariable %pointer Input"]
    for i in range(count):
        load = "%x = OpLoad %float %v" if i == 0 else ""
        for name, callee, body in ((f"e{i}", f"f{i}", ""), (f"f{i}", f"f{(i + 1) % count}", load)):
            lines += [f"%{name} = OpFunction %void None %action", f"%{name}_entry = OpLabel", body]
            lines += [f"%{name}_call = OpFunctionCall %void %{callee}", "OpReturn", "OpFunctionEnd"]
    (fault,) = wavec.validate(tools.assemble("\n".join(lines), "spv1.3"), env="spv1.3")
    assert fault.code == "interface.unlisted"
    assert "'e700'" in fault.message
