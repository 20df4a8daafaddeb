"""The gate with the real RADV, on the embedded store."""

import json
import subprocess

from support import tools
from tests.drivers.test_runs import home, library, store
from tests.gate.helpers import gate
from tests.gate.made_up import standing
from tests.service.helpers import wavemill, write_files

__all__ = ["home", "library", "store"]

TABLE = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float values[]; };
void main() {
    uint at = gl_GlobalInvocationID.x;
    float table[24];
    HINT for (uint i = 0; i < 24; i++) table[i] = values[at + 64 * i];
    float sum = 0;
    HINT for (uint i = 0; i < 24; i++) sum = sum * table[INDEX] + table[i];
    values[at] = sum;
}
"""


def table(hint="", index="23 - i"):
    return tools.glslang(TABLE.replace("HINT", hint).replace("INDEX", index))


def test_a_hint_passes_and_an_array_that_leaves_its_registers_fails(tmp_path):
    write_files(tmp_path / "base", {"hinted.spv": table(), "indexed.spv": table()})
    write_files(tmp_path / "head", {"hinted.spv": table("[[unroll]]"), "indexed.spv": table(index="(at + i) % 24")})
    wavemill("run", "base", "--no-verify", "--commit", "a", "--gpu", "model", "-j", 1)
    comparison = gate("head", "--no-verify", "--commit", "b", "--base", "a", "-j", 1, status=1)
    assert comparison["remeasured_base_id"] and {found["gpu"] for found in comparison["regressions"]} == {"navi21"}
    assert {shader for _, shader in standing(comparison)} == {"indexed.spv"}
    shown = subprocess.check_output(comparison["gate"]["reproduce"], shell=True, cwd="head")
    lead = comparison["regressions"][0]
    assert json.loads(shown)["jobs"][0]["entry_points"][0]["figures"][0]["values"][lead["metric"]] == lead["head"]
