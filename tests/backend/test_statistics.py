import hashlib
import os
from dataclasses import astuple

import pytest
from scipy.stats import spearmanr

import wavec
from support import aco, corpus, tools
from support.wave_text import parse
from wavec.backend.allocate import prepare
from wavec.backend.estimate.statistics import measure
from wavec.targets.built_in import TARGETS

COMPUTE = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint data[]; };
layout(binding = 1) uniform U { uint n; };
#define ID gl_LocalInvocationIndex
%s
"""


def stats_of(source, target="gfx9", stage="comp"):
    spirv = tools.glslang(COMPUTE % source if stage == "comp" else "#version 450\n" + source, stage=stage)
    return wavec.compile(spirv, target=target).entry_points[0].stats


def measured(text, **limits):
    program, _ = parse(text, TARGETS["gfx9"]._replace(**limits))
    prepare(program)
    return measure(program)


@pytest.mark.parametrize(
    ("text", "valu"),
    [
        ("vc = FMul va vb; vd = FAdd vc va", 1),
        ("vc = FMul va vb; vd = FAdd vc va; OPAQUE vc", 3),
        ("vc = FMul va vb; vd = FMul va va; ve = FSub vc vd", 2),
        ("vc = FNegate va; vd = FAbs vc", 0),
        ("vc = Pow va vb", 3),
        ("vc = UDiv va vb", 18),
        ("vc = UDiv va 7", 2),
        ("vc = UDiv va 8", 1),
        ("vc vd = IAdd.64 va vb va vb", 2),
    ],
)
def test_what_arithmetic_expands_to(text, valu):
    assert measured("va vb = OPAQUE;" + text).valu - 1 == valu


def test_spills_take_scratch_memory_and_instructions():
    text = "va = OPAQUE; vb = OPAQUE; ma = OPAQUE; mb = OPAQUE; OPAQUE va ma; OPAQUE vb mb"
    roomy, tight = measured(text), measured(text, max_vgprs=1, max_sgprs=2)
    assert (roomy.spilled_vgprs, roomy.spilled_sgprs, roomy.scratch_bytes, roomy.vmem) == (0, 0, 0, 0)
    assert (tight.vgprs, tight.sgprs, tight.spilled_vgprs, tight.vmem) == (1, 2, 2, 4)
    assert tight.scratch_bytes == 2 * 4 * 64
    assert tight.cycles > roomy.cycles


def test_cycles_count_a_loop_eight_times():
    assert measured("L0:; va = IAdd 1 2; JUMP L0").cycles == 8 * (4 + 1)


def test_uniform_work_goes_to_the_scalar_unit_where_there_is_one():
    source = "void main() { uint k = n * n + 3; if (k > 9) data[ID] = k; }"
    scalar, vector = stats_of(source), stats_of(source, "simd8")
    assert (scalar.smem, scalar.uniform_branches, scalar.divergent_branches) == (3, 1, 0)  # With two descriptors.
    assert (vector.smem, vector.uniform_branches, vector.divergent_branches) == (0, 0, 1)
    assert vector.valu > scalar.valu
    assert scalar.instructions == scalar.valu + scalar.salu + scalar.smem + scalar.vmem + scalar.lds + scalar.branch


def test_loops_and_divergent_branches_are_counted():
    stats = stats_of("void main() { for (uint i = 0; i < n; i++) for (uint j = 0; j < ID; j++) data[ID] += i * j; }")
    assert (stats.loops, stats.uniform_branches, stats.divergent_branches) == (2, 1, 1)


def test_shared_memory_limits_occupancy():
    stats = stats_of("shared uint tile[2048]; void main() { tile[ID] = n; barrier(); data[ID] = tile[ID ^ 1]; }")
    assert (stats.lds_bytes, stats.lds, stats.occupancy) == (8192, 2, 2)


@pytest.mark.parametrize(("qualifier", "valu"), [("", 8), ("flat", 4)])
def test_fragment_inputs_are_interpolated(qualifier, valu):
    source = f"layout(location = 0) {qualifier} in vec4 a; layout(location = 0) out vec4 b; void main() {{ b = a; }}"
    assert stats_of(source, stage="frag").valu == valu


def test_a_branch_on_a_specialization_constant_costs_nothing():
    source = "layout(constant_id = 0) const bool SLOW = false; void main() { %s data[ID] = n; }"
    assert stats_of(source % "if (SLOW) data[ID + 64] = n / ID;") == stats_of(source % "")


def test_an_address_is_computed_once():
    once = stats_of("void main() { data[ID] = ID; }")
    assert stats_of("void main() { data[ID] = data[ID]; }").valu == once.valu


@pytest.mark.parametrize("target", TARGETS)
def test_every_real_module_gets_statistics(target):
    modules = corpus.modules("real/", valid=True)
    if not os.environ.get("WAVEMILL_FULL"):
        modules = modules[list(TARGETS).index(target) :: len(TARGETS)]
    limits = TARGETS[target]
    assert modules
    for module in modules:
        for entry_point in wavec.compile(module.spirv(), env=module.env, target=target).entry_points:
            stats = entry_point.stats
            assert stats is not None, (module.path, entry_point.stats_error)
            assert min(astuple(stats)) >= 0, module.path
            assert stats.vgprs <= limits.max_vgprs and stats.sgprs <= limits.max_sgprs, module.path
            assert 1 <= stats.occupancy <= limits.max_waves_per_simd, module.path


def test_statistics_rank_shaders_as_aco_does():
    rows = {row["sha256"]: row for row in aco.rows() if row["family"] == "vega10" and row["stage"] != "vert"}
    pairs = []
    for module in corpus.modules("real/sascha-willems", valid=True):
        if row := rows.pop(hashlib.sha256(module.spirv()).hexdigest(), None):
            pairs.append((wavec.compile(module.spirv(), env=module.env, target="gfx9").entry_points[0].stats, row))
    assert len(pairs) > 380
    correlations = {}
    for ours, theirs in [("vgprs", "presched_vgprs"), ("valu", "valu"), ("sgprs", "presched_sgprs"), ("salu", "salu")]:
        columns = zip(*[(getattr(stats, ours), int(row[theirs])) for stats, row in pairs], strict=True)
        correlations[ours] = round(float(spearmanr(*columns).statistic), 3)
    print(f"{len(pairs)} shaders: {correlations}")
    assert correlations["vgprs"] >= 0.90
    assert correlations["valu"] >= 0.90
