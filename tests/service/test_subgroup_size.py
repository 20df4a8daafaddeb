"""Output that is right at one subgroup size says so wherever a user gets it."""

import json

from support import tools
from tests.service.helpers import wavemill, write_files

MEAN = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint v[]; };
void main() { uint i = gl_LocalInvocationIndex; v[i] = subgroupAdd(v[i]) / gl_SubgroupSize; }
"""


def test_the_summary_the_json_and_a_fetch_give_the_size_to_set(store, tmp_path):
    files = {"mean.spv": tools.glslang(MEAN), "plain.spv": tools.glslang("#version 450\nvoid main() {}")}
    run = "run", write_files(tmp_path / "in", files), "--no-verify", "--commit", "one"
    assert "requiredSubgroupSize" not in wavemill(*run)[0]
    targets = "--target", "gfx10-wave32,gfx9"
    assert "Set requiredSubgroupSize to 32 in the pipelines of 1 entry point" in wavemill(*run, *targets)[0]
    report = json.loads(wavemill(*run, *targets, "--json")[0])
    assert [job["entry_points"][0]["required_subgroup_size"] for job in report["jobs"]] == [32, 64, None, None]
    assert [(item["size"], item["example"]) for item in report["summary"]["required_subgroup_sizes"]] == [
        (32, "mean.spv"),
        (64, "mean.spv"),
    ]
    fetched, _ = wavemill("fetch", "--commit", "one", "--target", "gfx9", "-o", tmp_path / "out")
    assert "requiredSubgroupSize to 64" in fetched and "to 32" not in fetched
