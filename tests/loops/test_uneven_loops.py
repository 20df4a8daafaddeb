"""`loop-collapse` and `iteration-delay` on what glslang emits. WAVEMILL_SEEDS=500 tries more random programs."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest

import wavec
from support import execution, tools, uneven_programs
from support.cycles import simulated_cycles
from support.sampling import seeds
from support.simulation import DATA, shader
from wavec.driver.job import Job
from wavec.targets.environment import parse_environment
from wavec.targets.lookup import named_target

COLLAPSE, DELAY = PASSES = ("loop-collapse", "iteration-delay")
DONE = ("collapsed into", "the wave now takes")
EXAMPLES = Path(__file__).parents[2] / "examples"
TARGETS = ("wave4", "gfx10-wave32", "simd8", "gfx9")
DECLARATIONS = """
layout(binding = 1) coherent buffer Flags { uint flags[]; };
layout(binding = 2) uniform sampler2D textures[4];
layout(binding = 3) buffer Many { uint words[]; } many[4];
layout(push_constant) uniform Push { uint count; uint steps[4]; };
uint reduced(uint x) { return subgroupAdd(x); }
uint march(uint x) { for (uint k = 0u; k < 9u; k++) { x = x * 5u + 1u; if (x % 4u == 0u) return k; } return x; }
"""
INNER = "for (uint k = 0u; k < data[id] % 4u; k++) if ((x & 1u) != 0u) x = x / 3u + k; else x = 5u * x + i;"


def nest(extra, inner=INNER, stage="comp"):
    start = "" if stage == "comp" else "uint id = uint(gl_FragCoord.x);"
    body = f"{start} uint x = data[id]; for (uint i = 0u; i < count; i++) {{ {extra} {inner} }} data[id] = x;"
    return shader(body, DECLARATIONS, stage)


def remarks(spirv, name):
    result = wavec.compile(spirv, passes=[name], remarks=True)
    tools.assert_valid(result.spirv, "vulkan1.3")
    return [each.message for each in result.remarks if each.applied], [each.message for each in result.remarks]


@pytest.mark.parametrize("seed", range(seeds(4, 40)))
def test_random_programs_keep_their_results(seed):
    print(source := uneven_programs.generate(seed))
    flags = ["-gVS"] if seed % 4 == 3 else []
    spirv, target = tools.glslang(source, f"-I{execution.SHADER_FOLDER}", *flags, env="vulkan1.3"), TARGETS[seed % 4]
    run = {"groups": 1, "buffers": execution.initial_buffers(), "push_constants": execution.PUSH_CONSTANTS}
    expected = wavec.simulate(spirv, passes=[], target=target, **run)
    for before in (spirv, wavec.optimize(spirv)):
        for name in PASSES:
            job = Job(parse_environment(None), [name], named_target(target), remarks=True, check_analyses=True)
            after = job.run(before)
            tools.assert_valid(after.spirv, "vulkan1.3")
            assert wavec.simulate(after.spirv, passes=[], target=target, **run) == expected, name
            has_fired = any(each.applied and each.message.startswith(DONE) for each in after.remarks)
            assert has_fired or (before is not spirv and seed >= 10), "-O leaves the first programs their shape"
    if seed % 4 == 0:
        execution.Baseline(spirv, "vulkan1.3").check(PASSES)


@pytest.mark.parametrize("name", PASSES)
@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ("barrier();", "barrier"),
        ("x += subgroupAdd(x);", "subgroup operation"),
        ("x += reduced(x);", "subgroup operation"),
        ("x += atomicAdd(data[64], 1u);", "OpAtomicIAdd must keep its order"),
        ("x += flags[0];", "coherent"),
        ("x += steps[i];", "same in all lanes"),
        ("x += many[i].words[0];", "same in all lanes"),
        ("x += uint(textureLod(textures[i], vec2(x), 0.0).x);", "same in all lanes"),
        ("x += uint(textureLod(textures[nonuniformEXT(i)], vec2(x), 0.0).x);", None),
        ("x += many[count & 3u].words[i] + steps[count & 1u];", None),
        ("atomicAdd(data[64u + (x & 7u)], 1u);", None),
    ],
)
def test_what_ties_lanes_to_a_trip_is_declined_with_its_reason(name, extra, reason):
    spirv = nest(extra) if name == COLLAPSE else nest(f"{extra} if (x > 9u) x = 99u / x; else x *= x;", inner="")
    done, said = remarks(spirv, name)
    assert bool(done) == (reason is None), said
    assert reason is None or any(reason in message for message in said), said


@pytest.mark.parametrize(
    ("name", "extra", "stage", "words"),
    [
        (COLLAPSE, "x += uint(dFdx(float(x)));", "frag", "derivatives"),
        (COLLAPSE, "x += uint(texture(textures[0], vec2(x)).x);", "frag", "derivatives"),
        (COLLAPSE, "if (x == 7u) discard;", "frag", "collapsed into"),
        (DELAY, "", "frag", "only in the compute stage"),
    ],
)
def test_other_stages(name, extra, stage, words):
    assert any(words in message for message in remarks(nest(extra, stage=stage), name)[1])


def test_a_module_for_vulkan_1_0_gets_no_vote():
    spirv = tools.glslang((EXAMPLES.parent / "example-sources/cloud_paths.comp").read_text(), env="vulkan1.0")
    result = wavec.compile(spirv, passes=[DELAY], remarks=True)
    assert result.spirv == spirv and "GroupNonUniformBallot" in result.remarks[0].message


@pytest.mark.parametrize(
    ("name", "inner", "words"),
    [
        (COLLAPSE, "x += march(x + i);", "collapsed into"),
        (COLLAPSE, f"if (x == 3u) continue; if (x > 1u) {{ {INNER} }} {INNER} if (x == 5u) break;", "collapsed into"),
        (COLLAPSE, "for (uint k = 0u; k < count; k++) x += k;", "uniform"),
        (COLLAPSE, "if (x == i) continue; x++;" * 64 + INNER, "more than 64"),
        (COLLAPSE, INNER * 5, "more than 4"),
        (COLLAPSE, f"switch (x & 3u) {{ case 0u: x++; case 1u: {INNER} }}", "could not skip"),
        (DELAY, "if (x % 3u == 0u) { x += 7u; continue; } x = march(x);", "takes one side"),
        (
            DELAY,
            "switch (x & 7u) { case 1u: case 2u: x = 99u / x; break; case 3u: x++; default: x *= 3u; }",
            "one side",
        ),
        (DELAY, "if (x % 3u == 0u) { x *= x; break; } x++;", "no divergent branch"),
        (DELAY, "if (i > 1u) x = 99u / (x | 1u); else x *= x;", "no divergent branch"),
    ],
    ids=lambda text: text[:40],
)
def test_shapes(name, inner, words):
    result = wavec.compile(nest("", inner), passes=[name], remarks=True, verify=True)
    assert any(words in each.message for each in result.remarks), result.remarks
    assert result.entry_points[0].verdict == "verified"


def test_a_lane_that_loses_every_vote_still_goes_on():
    spirv = nest("", "if ((x & 1u) != 0u) x = x / 3u + i; else x = 5u * x + 1u;")
    text = wavec.disassemble(wavec.optimize(spirv, passes=["O", DELAY]))
    for votes in ("%uint_0", "%uint_8"):
        text = re.sub("OpGroupNonUniformBallotBitCount.*", f"OpCopyObject %uint {votes}", text, count=1)
    run = {"groups": 1, "buffers": {DATA: bytes(range(1, 33))}, "push_constants": struct.pack("<5I", 6, 0, 0, 0, 0)}
    rigged, plain = (wavec.simulate(each, passes=[], target="wave4", **run) for each in (wavec.assemble(text), spirv))
    assert rigged == plain != run["buffers"]


def matrix(lengths):
    rng, rows = np.random.default_rng(0), len(lengths)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    arrays = starts.astype("<u4"), rng.integers(0, rows, starts[-1]).astype("<u4"), rng.random(rows).astype("<f4")
    buffers = {(0, binding): array.tobytes() for binding, array in enumerate([*arrays, np.zeros(rows, "<f4")])}
    return {"buffers": buffers, "push_constants": struct.pack("<I", rows)}


def rays(collisions):
    buffers = {(0, 0): np.random.default_rng(0).random(256).astype("<f4").tobytes(), (0, 1): bytes(256)}
    return {"buffers": buffers, "push_constants": struct.pack("<I", collisions)}


@pytest.mark.parametrize(
    ("example", "name", "winning", "losing"),
    [
        (
            "sparse_rows",
            COLLAPSE,
            matrix(np.minimum(np.random.default_rng(0).zipf(2.0, 2048), 300)),
            matrix(np.random.default_rng(0).integers(4, 9, 2048)),
        ),
        ("cloud_paths", DELAY, rays(128), rays(8)),
    ],
    ids=PASSES,
)
def test_an_example_gains_15_percent_and_loses_on_other_data(example, name, winning, losing):
    spirv, target = (EXAMPLES / f"{example}.comp.spv").read_bytes(), "gfx10-wave32"
    result = wavec.compile(spirv, passes=["O", name, "O"], target=target, verify=True)
    assert result.entry_points[0].verdict == "verified"
    modules, ratios = (wavec.optimize(spirv, target=target), result.spirv), []
    for inputs in (winning, losing):
        assert len({repr(wavec.simulate(each, passes=[], target=target, groups=1, **inputs)) for each in modules}) == 1
        before, after = (simulated_cycles(each, passes=[], target=target, **inputs) for each in modules)
        print(f"{name}: {before:,} cycles become {after:,}")
        ratios.append(after / before)
    assert ratios[0] <= 0.85 and ratios[1] > 1
