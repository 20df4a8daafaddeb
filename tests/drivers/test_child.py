"""The driver's child, with the real RADV."""

import csv
import hashlib
import json
import os
from array import array
from collections import defaultdict
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import containers as foz
from support import tools
from wavemill.config.children import Child
from wavemill.config.drivers import installed_drivers
from wavemill.inputs.discovery import find_inputs
from wavemill.model.driver_messages import Drive, Driven
from wavemill_workers.child.drivers.errors import DriverError
from wavemill_workers.child.drivers.made_up import MadeUp
from wavemill_workers.child.drivers.needs import check_sizes
from wavemill_workers.child.drivers.reflection import Declarations

SUM = """#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 3) const uint TAPS = 1;
layout(binding = 0) buffer Data { float values[]; };
void main() {
    float sum = 0;
    for (uint tap = 0; tap < TAPS; tap++) sum = sum * sum + values[gl_GlobalInvocationID.x * 5 + tap * 77];
    values[gl_GlobalInvocationID.x] = sum;
}
"""
RAYS = "#extension GL_EXT_ray_tracing : require\n"
MESH = "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 4) in;"
PAYLOAD = RAYS + "layout(location = 0) rayPayloadInEXT float p;"
# Each result depends on an input and is used only by the next stage, so a poor stand-in lets the driver drop WORK.
STAGES = {
    "vertex": (
        "vert",
        "layout(location = 2) in ivec2 a; layout(location = 3) out B { mat2 m; flat double d; } b;",
        "b.m = mat2(WORK(a.y)); b.d = a.x; gl_Position = vec4(a.x);",
    ),
    "tessellation-control": (
        "tesc",
        "layout(vertices = 3) out; layout(location = 1) in vec2 a[]; layout(location = 4) patch out float b;",
        "b = WORK(a[1].y);",
    ),
    "tessellation-evaluation": (
        "tese",
        "layout(quads) in; layout(location = 1) patch in float a; layout(location = 0) out float b;",
        "b = WORK(a); gl_Position = gl_in[2].gl_Position;",
    ),
    "geometry": (
        "geom",
        "layout(lines) in; layout(points, max_vertices = 1) out; layout(location = 0) out float b;",
        "b = WORK(gl_in[1].gl_Position.z); EmitVertex();",
    ),
    "fragment": (
        "frag",
        "layout(location = 1, component = 2) in float a[2]; layout(location = 3) out uvec4 b;"
        "layout(set = 2, binding = 5, input_attachment_index = 1) uniform subpassInput c;",
        "b = uvec4(WORK(a[1]), subpassLoad(c).xyz);",
    ),
    "task": (
        "task",
        MESH + "taskPayloadSharedEXT float p[4];",
        "p[gl_LocalInvocationIndex] = WORK(gl_GlobalInvocationID.x); EmitMeshTasksEXT(1, 1, 1);",
    ),
    "mesh": (
        "mesh",
        MESH + "layout(points, max_vertices = 4, max_primitives = 4) out;"
        "layout(location = 1) perprimitiveEXT out float b[];",
        "SetMeshOutputsEXT(4, 4); b[gl_LocalInvocationIndex] = WORK(gl_GlobalInvocationID.x);",
    ),
    "ray-generation": (
        "rgen",
        RAYS + "layout(binding = 0) uniform accelerationStructureEXT s; layout(location = 0) rayPayloadEXT float p;"
        "layout(binding = 1) buffer B { float b; };",
        "traceRayEXT(s, 0, 255, 0, 0, 0, vec3(gl_LaunchIDEXT), 0, vec3(1), 9, 0); b = WORK(p);",
    ),
    "closest-hit": ("rchit", PAYLOAD, "p = WORK(gl_HitTEXT);"),
    "any-hit": ("rahit", PAYLOAD, "p = WORK(gl_HitTEXT);"),
    "miss": ("rmiss", PAYLOAD, "p = WORK(gl_WorldRayOriginEXT.x);"),
    "intersection": ("rint", RAYS, "reportIntersectionEXT(WORK(gl_WorldRayOriginEXT.x), 0);"),
    "callable": ("rcall", RAYS + "layout(location = 0) callableDataInEXT float p;", "p = WORK(p);"),
}
SINES = 20
MATRIX = """OpCapability Shader
    OpCapability CooperativeMatrixKHR
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpDecorate %rows SpecId 0
    %uint = OpTypeInt 32 0
    %rows = OpSpecConstant %uint 1
    %columns = OpConstant %uint 32
    %subgroup = OpConstant %uint 3
    %b = OpConstant %uint 1
    %matrix = OpTypeCooperativeMatrixKHR %uint %subgroup %rows %columns %b"""


@cache
def shader(stage, sines=0):
    suffix, declarations, body = STAGES[stage]
    work = f"#define WORK(x) {'sin(' * sines}float(x){')' * sines}"
    return tools.glslang(f"#version 460\n{work}\n{declarations}\nvoid main() {{ {body} }}", stage=suffix)


def compute(declarations, body="", size=1):
    return tools.glslang(f"#version 450\n{declarations}\nlayout(local_size_x = {size}) in; void main() {{ {body} }}")


@pytest.fixture(scope="module")
def child():
    """Gives the one for a GPU. They are shared, as a start takes a second."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VK_DRIVER_FILES")
        installed = installed_drivers.__wrapped__()
    if "radv" not in installed:
        pytest.skip("Mesa's RADV is not installed")
    with ExitStack() as children:

        @cache
        def start(gpu, provider="radv"):
            arguments = [installed[provider].library if provider in installed else provider, gpu]
            return children.enter_context(
                closing(Child("wavemill_workers.child.drivers", "the driver", 4096, arguments))
            )

        yield start


def ask(child, *modules, description=b"", **options):
    request = Drive(sizes=list(map(len, modules)), **options)
    return child.ask(request, b"".join(modules) + description, Driven, 60)


@pytest.fixture
def measure(child):
    def run(module, gpu="navi21", **options):
        (found,) = ask(child(gpu), module, **options).record.shaders
        return found.error or found.values

    return run


def test_statistics_have_wavecs_names(child):
    module = compute(
        "shared float s[8192]; layout(binding = 0) buffer B { uint i; };", "s[i] = 1; i = uint(s[i + 1]);", 64
    )
    reply = ask(child("navi21"), module, listings=True)
    (found,) = reply.record.shaders
    assert (found.module, found.stage, found.name, found.error) == (0, "compute", "main", None)
    assert found.values.keys() >= {
        "instructions",
        "vgprs",
        "spilled_sgprs",
        "scratch_bytes",
        "cycles",
        "presched_vgprs",
    }
    assert not any("hash" in name for name in found.values)
    # Four workgroups of one wave fill the shared memory of four SIMDs.
    assert (found.values["lds_bytes"], found.values["occupancy"]) == (32768, 1)
    assert reply.record.higher_is_better == ["occupancy"] and reply.record.seconds > 0
    assert child("navi21").hello().version.startswith("Mesa ")
    assert b"=== compute main" in reply.payload and b"NIR" in reply.payload and b"s_endpgm" in reply.payload


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_keeps_its_work(measure, stage):
    assert measure(shader(stage, SINES))["instructions"] >= measure(shader(stage))["instructions"] + SINES


@pytest.mark.parametrize("stage", STAGES)
def test_stand_ins_are_valid(stage):
    module = Declarations(shader(stage))
    for stand_in in MadeUp(module, module.entry_points[0], {}, defaultdict(lambda: 128)).modules[1:]:
        tools.assert_valid(stand_in, "vulkan1.2")


def test_constants_go_by_name_or_id(measure):
    module = tools.glslang(SUM)
    plain, longer = measure(module), measure(module, constants={"TAPS": 9, "absent": 1.5})
    assert longer["instructions"] > plain["instructions"] + 8
    assert measure(module, constants={"3": 9}) == longer
    assert measure(module, constants={"TAPS": -1}) == "the specialization constant 3 cannot be -1"
    assert measure(module, constants={"0": 2048}) == "it needs 2048 invocations in a workgroup, and the GPU has 1024"


def test_a_name_sets_all_the_constants_of_its_id(measure):
    module = tools.glslang(SUM.replace("constant_id = 3", "constant_id = 0"))
    assert "needs 2048 invocations" in measure(module, constants={"TAPS": 2048})


def test_each_entry_point_has_its_own_figures_or_reason(child):
    text = """OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %large "large"
        OpEntryPoint Fragment %small "small"
        OpExecutionMode %large LocalSize 64 64 1
        OpExecutionMode %small OriginUpperLeft
        %void = OpTypeVoid
        %type = OpTypeFunction %void"""
    for name in ("large", "small"):
        text += f"\n%{name} = OpFunction %void None %type\n%{name}_ = OpLabel\nOpReturn\nOpFunctionEnd"
    swapped = array("I", tools.assemble(text, "vulkan1.1"))
    swapped.byteswap()
    large, small = ask(child("navi21"), swapped.tobytes()).record.shaders
    assert (large.name, large.values, small.stage, small.error) == ("large", {}, "fragment", None)
    assert "4096 invocations" in large.error and small.values["instructions"]


def test_what_a_chip_lacks_is_a_reason(measure):
    assert "lacks the capability MeshShadingEXT" in measure(shader("mesh"), "vega10")
    greedy = compute(
        "shared float s[17000]; layout(binding = 0) buffer B { uint i; };", "s[i] = 1; i = uint(s[i + 1]);"
    )
    assert "bytes of shared memory, and the GPU has 65,536" in measure(greedy)
    assert "needs 41 descriptor sets" in measure(
        compute("layout(set = 40, binding = 0) buffer B { uint i; };", "i = 1;")
    )


def test_matrices_must_be_of_a_size_that_the_gpu_has():
    module = Declarations(tools.assemble(MATRIX, "vulkan1.3"))
    device = SimpleNamespace(
        properties={"maxComputeWorkGroupInvocations": 64},
        matrices=[{"MSize": 16, "KSize": 8, "NSize": 32}],
        has_flexible_matrices=False,
    )
    with pytest.raises(DriverError, match="matrix of 1x32, and the GPU has 8x32; give its constants"):
        check_sizes(device, module, module.entry_points[0])
    module.specialize({"0": 8})
    check_sizes(device, module, module.entry_points[0])


def test_figures_depend_neither_on_earlier_work_nor_on_the_users_variables(child, measure, monkeypatch):
    modules = [shader(stage, SINES) for stage in ("vertex", "fragment", "miss")] + [tools.glslang(SUM)]
    warm = [measure(module) for module in modules]
    settings = {"RADV_DEBUG": "nongg", "RADV_PERFTEST": "cswave32", "ACO_DEBUG": "noopt", "RADV_FORCE_FAMILY": "tonga"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert [measure(module, "NAVI21") for module in reversed(modules)] == warm[::-1]  # The spelling gets a new child.


def test_what_the_driver_leaks_is_no_part_of_a_later_peak(child):
    def peak():
        reply = ask(child("navi21"), shader("vertex"))
        return reply.usage.peak_resident_bytes - reply.record.kept_bytes

    before = peak()
    for _ in range(20):  # Mesa 22.3 loses over a megabyte on each.
        ask(child("navi21"), shader("miss"))
    assert abs(peak() - before) < 8 << 20


def recorded(module, size):
    text = tools.disassemble(module).replace(
        "OpSource ", f'OpSourceExtension "wavec requiredSubgroupSize={size}"\nOpSource '
    )
    return tools.assemble(text, "vulkan1.2")


def test_wave_sizes(child, measure):
    def wave_size(module, gpu):
        return int(ask(child(gpu), module, listings=True).payload.partition(b"waves of ")[2][:2])

    module = compute("", size=128)
    assert [wave_size(each, "navi21") for each in (module, recorded(module, 32), shader("fragment"))] == [64, 32, 64]
    assert [wave_size(each, "navi21/wave32") for each in (module, recorded(module, 64), shader("fragment"))] == [
        32,
        64,
        32,
    ]
    assert measure(recorded(module, 32), "vega10") == "the GPU has no waves of 32"
    assert measure(recorded(shader("vertex"), 32)) == "it needs waves of 32, and the driver gives its stage 64"


def test_a_driver_that_cannot_serve_says_why(child):
    assert "has no chip called navi2;" in ask(child("navi2")).record.message
    assert child("navi2").hello().version == child("navi21").hello().version
    assert "cannot be loaded" in ask(child("navi21", "/absent.so")).record.message
    assert "reports no statistics" in ask(child("device:lvp", "lvp")).record.message


def test_a_chip_has_both_its_names(child):
    assert ask(child("navi31")).record.shaders == []


@pytest.fixture
def captured(child, tmp_path):
    """The shaders of each pipeline of a database."""

    def run(modules, *entries):
        (tmp_path / "game.foz").write_bytes(foz.foz_with_pipelines(modules, entries))
        with closing(find_inputs([str(tmp_path / "game.foz")])) as inputs:
            assert not inputs.warnings
            codes = {file.origin: Path(file.path).read_bytes() for file in inputs.files}
            return [
                ask(
                    child("navi21"), *map(codes.get, each.modules), description=Path(each.path).read_bytes()
                ).record.shaders
                for each in inputs.pipelines
            ]

    return run


def test_a_captured_pipeline_has_its_own_constants(captured, measure):
    module = tools.glslang(SUM)
    sampler = foz.foz_state("samplers", 7, {"flags": 0, "maxLod": 1.0})
    binding = {"descriptorType": 0, "descriptorCount": 1, "binding": 1, "immutableSamplers": [foz.foz_hash(7)]}
    pipelines = [foz.foz_compute(0x10, 1), foz.foz_compute(0x11, 1, {3: 9}, flags=0x100)]
    (plain,), (longer,) = captured({1: module}, sampler, *foz.foz_layout(binding), *pipelines)
    assert (plain.values, longer.values) == (measure(module), measure(module, constants={"TAPS": 9}))


def test_a_captured_pipeline_has_its_games_bounds_checks(captured):
    modules = {
        1: compute(
            "layout(binding = 0) buffer B { uint v[]; };",
            "uint i = gl_LocalInvocationIndex; v[0] = v[i] * v[i + 1];",
            64,
        )
    }
    checks = foz.foz_features(robustBufferAccess=1, pNext=[{"sType": 1000286000, "robustBufferAccess2": 1}])
    ((plain,),), ((checked,),) = (captured(modules, foz.foz_compute(0x10, 1), *more) for more in ([], [checks]))
    assert checked.values["instructions"] > plain.values["instructions"]


@pytest.mark.parametrize("render_passes", ["renderPasses", "renderPasses2"])
def test_captured_stages_are_linked_whole_or_from_libraries(captured, render_passes):
    work = f"{'sin(' * SINES}a.x{')' * SINES}"
    header = "#version 450\nlayout(location = 0) in vec4 a; layout(location = 0) out vec4 b;\n"
    modules = {
        1: tools.glslang(header + f"void main() {{ gl_Position = a; b = vec4({work}); }}", stage="vert"),
        2: tools.glslang(header + "void main() { b = a; }", stage="frag"),
        3: tools.glslang(header + "void main() { b = vec4(1); }", stage="frag"),
    }
    vertex, reader, other = (foz.foz_stage(*each) for each in ((foz.VERTEX, 1), (foz.FRAGMENT, 2), (foz.FRAGMENT, 3)))
    read, unread, linked = captured(
        modules,
        foz.foz_render_pass(render_passes),
        foz.foz_graphics(0x10, [vertex, reader]),
        foz.foz_graphics(0x11, [other, vertex]),
        foz.foz_graphics(0x20, [vertex], flags=0x800800, pNext=[{"sType": 1000320002, "flags": 3}]),
        foz.foz_graphics(0x21, [reader], flags=0x800800, pNext=[{"sType": 1000320002, "flags": 12}]),
        foz.foz_graphics(0x12, [], flags=0x400, pNext=[{"sType": 1000290000, "libraries": ["20", "21"]}]),
    )
    assert [(each.module, each.stage) for each in unread] == [(0, "fragment"), (1, "vertex")]
    assert read[0].values["instructions"] >= unread[1].values["instructions"] + SINES
    assert [each.values["instructions"] for each in linked] == [each.values["instructions"] for each in read]


def test_a_captured_ray_pipeline(captured):
    unused = dict.fromkeys(("anyHitShader", "intersectionShader", "closestHitShader"), 0xFFFFFFFF)
    pipeline = {
        "flags": 0,
        "layout": foz.foz_hash(foz.LAYOUT),
        "maxPipelineRayRecursionDepth": 1,
        "stages": [foz.foz_stage(0x100, 1), foz.foz_stage(0x800, 2)],
        "groups": [{**unused, "type": 0, "generalShader": index} for index in range(2)],
    }
    empty = tools.glslang(f"#version 460\n{RAYS}void main() {{}}", stage="rgen")
    (shaders,) = captured({1: empty, 2: shader("miss")}, foz.foz_state("raytracingPipelines", 0x10, pipeline))
    assert [(each.stage, bool(each.values)) for each in shaders] == [("ray-generation", True), ("miss", True)]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"module": 1}, "stages do not match its modules"),
        ({"name": "other"}, "no compute entry point called 'other'"),
        ({"colour": 1}, "has no member colour"),
        ({"flags": -1}, "no pipeline can be made"),
        ({"next": 4096}, "no pipeline can be made"),
        ({"next": [{"sType": 3}]}, "type 3 cannot extend"),
        ({"specializationInfo": {"data": "AAAA", "mapEntries": [{"offset": 900, "size": 4}]}}, "outside its data"),
    ],
)
def test_a_bad_description_has_a_reason(child, changes, cause):
    stage = {"stage": 32, "module": 0, "name": "main"} | changes
    description = json.dumps({"kind": "compute", "pipeline": {"layout": {}, "stage": stage}}).encode()
    reply = ask(child("navi21"), compute(""), description=description).record
    assert cause in (reply.shaders[0].error if isinstance(reply, Driven) else reply.message)
    assert not child("navi21").has_ended()


def test_agreement_with_the_reference(child, measure):
    """The reference has no NGG, which navi21 uses for vertex shaders."""
    corpus = Path(os.environ.get("WAVEMILL_CORPUS", "/absent"))
    if not (table := corpus.parent / "reference/aco.csv").exists():
        pytest.skip("WAVEMILL_CORPUS is not set, or has no reference beside it")
    if not child("navi21").hello().version.startswith("Mesa 22.3.6"):
        pytest.skip("the reference is of Mesa 22.3.6")
    rows = [
        row
        for row in csv.DictReader(table.read_text().splitlines())
        if (row["family"], row["stage"]) != ("navi21", "vert")
    ]
    compared = 0
    for row in rows[::13]:
        path = corpus / "real/sascha-willems" / row["path"]
        if path.exists() and hashlib.sha256(module := path.read_bytes()).hexdigest() == row["sha256"]:
            found = measure(module, row["family"] + "/wave32" * (row["wave_size"] == "32"))
            if "lacks" not in found:
                row["occupancy"] = row["waves_per_simd"]
                names = found.keys() & row.keys()
                assert {name: found[name] for name in names} == {name: int(row[name]) for name in names}, row["path"]
                compared += len(names)
    assert compared > 1000
