"""The Vulkan version and the layout rules that a source gets."""

from support import tools
from tests.sources.helpers import compute, failures
from wavemill_workers.child.front_ends.environments import compile_for
from wavemill_workers.child.front_ends.protocol import Module, Source

SCALAR = "#extension GL_EXT_scalar_block_layout : require\n"
SOURCES = {
    "plain.frag": "#version 450\nlayout(location = 0) in float a;\nvoid main() { if (a < 0.5) discard; }",
    "subgroup.comp": compute("value = subgroupAdd(value);", "#extension GL_KHR_shader_subgroup_arithmetic : require"),
    "ray.rgen": "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}",
    "scalar.comp": compute("v[0] = v[1];", SCALAR + "layout(binding = 1, scalar) buffer B { vec3 v[]; };"),
    "std430.comp": compute("value = v[1];", SCALAR + "layout(binding = 1, std430) uniform B { int v[4]; };"),
    "unused.comp": compute("value = 1;", SCALAR),
    "wrong.comp": compute("subgroupElect(); nothing;", "#extension GL_KHR_shader_subgroup_basic : require"),
}


def test_a_source_gets_the_oldest_vulkan_and_the_layouts_that_it_declares(service):
    for _ in ("compiled", "cached"):
        jobs = service.run(SOURCES)
        assert failures(jobs) == {"wrong.comp": "wrong.comp:4: 'nothing' : undeclared identifier"}
        assert {name: job["env"] for name, job in jobs.items()} == {
            "plain.frag": "vulkan1.0",
            "subgroup.comp": "vulkan1.1",
            "ray.rgen": "vulkan1.2",
            "scalar.comp": "vulkan1.0 --scalar-block-layout",
            "std430.comp": "vulkan1.0 --uniform-buffer-standard-layout",
            "unused.comp": "vulkan1.0",
            "wrong.comp": None,
        }
    assert service.accepted["state"] == "finished"
    assert service.get("/summary")["sources"]["environments"]["vulkan1.0"] == 2
    for name in ("plain.frag", "subgroup.comp", "scalar.comp"):
        tools.assert_valid(service.output(jobs[name]), jobs[name]["env"])


def test_a_version_that_is_given_stays_and_a_layout_flag_gives_none(service):
    sources = {name: SOURCES[name] for name in ("subgroup.comp", "scalar.comp")}
    jobs = service.run(sources, env="vulkan1.0")
    assert "requires SPIR-V 1.3" in failures(jobs)["subgroup.comp"]
    assert (jobs["scalar.comp"]["status"], jobs["scalar.comp"]["env"]) == ("ok", "vulkan1.0 --scalar-block-layout")
    jobs = service.run(sources, env="--scalar-block-layout")
    assert [job["env"] for job in jobs.values()] == [f"vulkan1.{minor} --scalar-block-layout" for minor in "01"]


def test_a_module_that_needs_a_later_vulkan_gets_it_and_no_layout_that_is_not_declared():
    class Fixed:
        def compile(self, source):
            asked.append(source.env)
            return Module(spirv, [])

    text = dict.fromkeys(("stage", "default_stage", "entry_point", "debug_info"))
    source = Source(path="a", files={"a": b""}, include_folders=[], defines={}, language="hlsl", flags=[], **text)
    for spirv, env, compiles in (  # noqa: B007
        (tools.glslang(compute(), env="vulkan1.0"), "vulkan1.0", 1),
        (tools.glslang(compute(), env="vulkan1.1"), "vulkan1.1", 2),
        (tools.glslang(SOURCES["scalar.comp"], env="vulkan1.0"), "vulkan1.3", 4),
    ):
        asked = []
        assert (compile_for(Fixed(), source, None)[1], len(asked)) == (env, compiles)
