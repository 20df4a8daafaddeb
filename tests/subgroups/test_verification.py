"""Verification takes lowered and folded shaders, raises no false alarm on them, and finds a wrong lowering."""

import csv

import pytest

import wavec
from subgroups.suites import FULL, custom_target
from support import corpus, tools
from support.simulation import shader
from wavec.targets.built_in import TARGETS
from wavec.targets.target import ONE_LANE_LOWERINGS, SUBGROUP_LOWERINGS

EVERY_LOWERING = set(SUBGROUP_LOWERINGS) - ONE_LANE_LOWERINGS
BARE = custom_target(32, EVERY_LOWERING - {"shuffle"})
FLOATS = "layout(binding = 1) buffer Floats { float floats[]; };"


def entry_point(body, target, **options):
    (found,) = wavec.compile(shader(body, FLOATS, size=40), target=target, verify=True, **options).entry_points
    return found


@pytest.mark.parametrize(
    "body",
    [
        "floats[id] = subgroupInclusiveAdd(floats[id] * 0.37) + subgroupMul(floats[id]);",
        "floats[id] = subgroupInclusiveMin((data[id] & 1) == 0 ? 0.0 : -0.0);",
        "floats[id] = subgroupAdd(0.1 * float(gl_WorkGroupID.x + 1));",
        "bool b; if (subgroupElect()) b = data[id] > 3; data[id] = uint(subgroupBroadcastFirst(b));",
        "data[id] = uint(subgroupInclusiveXor(subgroupShuffleDown(data[id], 1u) > 3)); floats[id] = 1;",
        "data[id] = subgroupQuadSwapDiagonal(data[id]); floats[id] = 1;",
    ],
)
def test_rounding_zeros_and_undefined_lanes_raise_no_alarm(body):
    for target in (BARE, "vec4"):
        assert entry_point(body, target).verdict == "verified"


def test_helper_lanes_still_serve_lowered_quad_operations():
    body = """if (v.y > 0.5) demote;
        color = vec4(subgroupQuadSwapHorizontal(v), subgroupQuadBroadcast(v.x, 3u), subgroupClusteredMax(v.y, 4u));"""
    spirv = shader(body, "layout(location = 0) in vec2 v; layout(location = 0) out vec4 color;", stage="frag")
    for target in ("simd8", BARE):
        assert wavec.compile(spirv, target=target, verify=True).entry_points[0].verdict == "verified"


def test_a_target_that_lies_about_its_lanes_is_caught():
    liar = TARGETS["simd8"]._replace(subgroup_lowering=frozenset({"vote_trivial"}))
    found = entry_point("data[id] = uint(subgroupAny((data[id] & 1) == 0));", liar)
    assert (found.verdict, found.verification.guilty_pass) == ("mismatch", "lower-subgroups")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("data[id] = gl_SubgroupEqMask.x;", "vec4 lacks the built-in SubgroupEqMask (it asks for subgroup_masks)"),
        ("data[id] = uint(subgroupAll(id > 1));", "vec4 lacks this form of OpGroupNonUniformAll"),
    ],
)
def test_the_back_end_refuses_what_the_target_lacks(body, reason):
    refused = entry_point(body, "vec4", passes=[])
    assert refused.stats is None and reason in refused.stats_error and "run lower-subgroups" in refused.stats_error
    assert entry_point(body, "vec4").verdict == entry_point(body, None, passes=[]).verdict == "verified"


def test_portable_output_is_never_lowered():
    spirv = shader("data[id] = subgroupRotate(data[id], 1u) + subgroupBallot(id > 1).w + gl_SubgroupSize;")
    text = tools.disassemble(wavec.optimize(spirv))
    assert "OpGroupNonUniformRotateKHR" in text and "OpLoad %uint %gl_SubgroupSize" in text
    assert "OpCompositeExtract" in text


def test_the_corpus_modules_with_subgroup_operations():
    with (corpus.root() / "manifest.csv").open(newline="", encoding="utf-8") as file:
        paths = {row["path"] for row in csv.DictReader(file) if row["subgroup_ops"] not in ("", "0")}
    modules = [module for module in corpus.modules(valid=True) if module.path in paths]
    targets = [*TARGETS.values(), BARE]
    verified = 0
    for number, module in enumerate(modules if FULL else modules[:: len(modules) // 12]):
        for target in targets if FULL else [(BARE, "simd8", "vec4")[number % 3]]:
            result = wavec.compile(module.spirv(), env=module.env, target=target, verify=True)
            tools.assert_valid(result.spirv, module.env)
            for entry in result.entry_points:
                assert entry.stats is not None and entry.verdict != "mismatch", (module.path, result.target, entry)
                verified += entry.verdict == "verified"
    print(f"{len(modules)} modules, {verified} entry points verified")
    assert verified
