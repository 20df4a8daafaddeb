"""No pass drops, merges or moves an access that takes part in the memory model."""

import re

import pytest

import wavec
from passes.case_files import build, optimized
from support import tools
from support.simulation import shader
from wavec.backend import program as wave
from wavec.backend.allocate import allocate
from wavec.backend.lower import lower
from wavec.ir import effects
from wavec.ir.module import Module
from wavec.passes.registry import PASS_NAMES
from wavec.spirv.enums import ImageOperands
from wavec.spirv.grammar import CORE
from wavec.targets.built_in import DEFAULT_TARGET

EXTENSIONS = "#extension GL_KHR_memory_scope_semantics : require\n#extension GL_ARB_sparse_texture2 : require\n"
MODELS = {"GLSL450": "", "Vulkan": "#pragma use_vulkan_memory_model\n"}
IMAGE = "layout(binding = 1, r32ui) {} uniform uimage2D flag;"
BUFFER = "layout(binding = 1) {} buffer Flag {{ uint flag; }};"
READS = {
    "coherent image": (IMAGE.format("coherent"), "imageLoad(flag, ivec2(0)).x"),
    "volatile image": (IMAGE.format("volatile"), "imageLoad(flag, ivec2(0)).x"),
    "sparse image": (IMAGE.format("coherent") + " uvec4 texel;", "uint(sparseImageLoadARB(flag, ivec2(0), texel))"),
    "coherent buffer": (BUFFER.format("coherent"), "flag"),
    "volatile buffer": (BUFFER.format("volatile"), "flag"),
    "atomic": (BUFFER.format(""), "atomicOr(flag, 0u)"),
    "shared": ("shared uint flag;", "flag"),
}


def source(body, declarations, model="Vulkan", env="vulkan1.2"):
    head = f"#version 460\n{EXTENSIONS}{MODELS[model]}layout(local_size_x = 8) in;\n"
    head += "layout(binding = 0) buffer B { uint a[]; };\n"
    return tools.glslang(f"{head}{declarations}\nvoid main() {{{body}}}", env=env)


def count(spirv, name):
    return len(re.findall(rf"\bOp{name}\b", tools.disassemble(spirv)))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("name", READS)
def test_a_wait_reads_again_in_each_trip_after_any_pass(name, model):
    declarations, read = READS[name]
    spirv = source(f"while ({read} == 0u) {{}} a[1] = a[0];", declarations, model)
    runs = [(None, None), (None, "gfx9"), (None, "simd8"), *[(["ssa", each, "adce"], None) for each in PASS_NAMES]]
    for passes, target in runs:
        text = tools.disassemble(optimized(spirv, "vulkan1.2", passes, target))
        header = text.rfind("OpLabel", 0, text.index("OpLoopMerge"))
        loop = text[header : text.index("OpBranchConditional")]
        assert re.search("OpImage(Sparse)?Read|OpAtomicOr|OpLoad %uint", loop), (passes, target)


def test_a_dead_loop_goes_though_it_reads_shared_memory():
    spirv = source(
        "uint s = 0u; for (uint i = 0u; i < a[0]; i++) s += t[i]; a[1] = 1u;", "shared uint t[8];", "GLSL450"
    )
    assert count(wavec.optimize(spirv, passes=["O", "adce"]), "LoopMerge") == 0


def test_an_unused_plain_image_read_goes():
    assert count(wavec.optimize(source("imageLoad(flag, ivec2(0));", IMAGE.format(""))), "ImageRead") == 0


@pytest.mark.parametrize("flag", ["MakeTexelVisible", "MakeTexelAvailable", "NonPrivateTexel", "VolatileTexel"])
def test_no_image_instruction_with_such_an_operand_may_move(flag):
    module = Module()
    pattern = re.compile(r"OpImage(Sparse)?(Sample\w+Lod|Fetch|(Dref)?Gather|Read|Write)")
    opcodes = [entry.value for entry in CORE.by_value.values() if pattern.fullmatch(entry.name)]
    assert len(opcodes) == 25
    for opcode in opcodes:
        assert effects.effect_of(module, module.new(opcode, None, [], [getattr(ImageOperands, flag)])) == effects.WRITES
    module.release()


def test_every_other_instruction_that_reaches_memory_has_an_effect():
    module = Module()
    pattern = re.compile(r"OpAtomic|Barrier|OpCopyMemory|OpCooperative\w+(Load|Store)|OpSubgroup\w*Block")
    for entry in CORE.by_value.values():
        if pattern.search(entry.name) and "Avc" not in entry.name:
            assert effects.effect_of(module, module.new(entry.value, None, [])) == effects.WRITES, entry.name
    module.release()


@pytest.mark.parametrize(("qualifier", "reads"), [("", 1), ("coherent", 2), ("volatile", 2)])
def test_branch_fusion_merges_only_plain_image_reads(qualifier, reads):
    arm = "a[id] = imageLoad(flag, ivec2(id, {0})).x / (id + {0}u);"
    body = f"if (id < 3u) {{ {arm.format(1)} }} else {{ {arm.format(2)} }}"
    spirv = source(f"uint id = gl_LocalInvocationIndex; {body}", IMAGE.format(qualifier), "GLSL450", "vulkan1.1")
    assert count(wavec.optimize(spirv, target="gfx9"), "ImageRead") == reads


def test_branch_fusion_gives_a_push_constant_no_divergent_index():
    body = "if (id < 3u) data[id] = table[i] / (id + 1u); else data[id] = table[j] / (id + 2u);"
    spirv = shader(body, "layout(push_constant) uniform P { uint i, j, table[8]; };")
    text = tools.disassemble(wavec.optimize(spirv, target="simd8"))
    assert text.count("OpUDiv") == 1
    chosen = re.findall(r"(%\w+) = Op(?:Select|Phi)", text)
    assert not {*chosen} & {*re.findall(r"OpAccessChain %_ptr_PushConstant.* (%\w+)\n", text)}


@pytest.mark.parametrize(
    ("operands", "kept"),
    [
        ("Volatile|Aligned 4", "Volatile|Aligned 4"),
        (
            "Aligned|MakePointerAvailable|NonPrivatePointer 4 %uint_2 Aligned 8",
            "Aligned|MakePointerAvailable|NonPrivatePointer 4 %uint_2",
        ),
    ],
)
def test_a_copy_from_a_folded_built_in_keeps_the_operands_of_its_target(operands, kept):
    lines = [
        *("OpCapability GroupNonUniform", "OpCapability VulkanMemoryModel", "OpMemoryModel Logical Vulkan"),
        'OpEntryPoint GLCompute %main "main" %local_index %size %data',
        "OpDecorate %size BuiltIn SubgroupSize",
        "%size = OpVariable %_ptr_Input_uint Input",
        *("%entry = OpLabel", f"OpCopyMemory %out %size {operands}", "OpReturn"),
    ]
    output = optimized(build(lines, env="vulkan1.2"), "vulkan1.2", ["fold-subgroups"], "simd8")
    assert f"OpStore %out %uint_8 {kept}\n" in tools.disassemble(output)


def allocated(spirv):
    (program,) = lower(wavec.optimize(spirv), DEFAULT_TARGET)
    allocate(program)
    return [instruction.op for instruction in program.code]


@pytest.mark.parametrize(("qualifier", "loads"), [("", 1), ("coherent", 2)])
def test_the_back_end_moves_no_load_above_a_coherent_image_read(qualifier, loads):
    body = "uint x = a[0], y = imageLoad(flag, ivec2(0)).x, z = a[1]; a[2] = x + y + z;"
    assert allocated(source(body, IMAGE.format(qualifier))).count(wave.LOAD) == loads


def test_the_back_end_keeps_unused_volatile_reads():
    assert wave.LOAD in allocated(source("uint x = flag;", BUFFER.format("volatile")))
    assert wave.IMAGE in allocated(source("imageLoad(flag, ivec2(0));", IMAGE.format("volatile")))


@pytest.mark.parametrize("name", ["coherent image", "volatile buffer"])
def test_a_deleted_wait_is_not_verified(name, monkeypatch):
    declarations, read = READS[name]
    spirv = source(f"while ({read} == 0u) {{}} a[gl_LocalInvocationIndex] = 1u;", declarations)
    assert wavec.compile(spirv, verify=True).entry_points[0].verdict == "verified"
    without = source("a[gl_LocalInvocationIndex] = 1u;", declarations)
    monkeypatch.setattr("wavec.driver.job._write", lambda _: without)
    verification = wavec.compile(spirv, verify=True).entry_points[0].verification
    assert verification.verdict == "inconclusive"
    assert "perhaps to wait" in verification.reason


def test_an_unrolled_loop_of_coherent_reads_is_verified():
    body = "uint s = 0u; for (int i = 0; i < 3; i++) s += flag; a[gl_LocalInvocationIndex] = s;"
    compilation = wavec.compile(source(body, BUFFER.format("coherent")), target="gfx9", verify=True)
    assert (count(compilation.spirv, "LoopMerge"), compilation.entry_points[0].verdict) == (0, "verified")
