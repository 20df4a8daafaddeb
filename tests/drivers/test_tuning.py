"""`wavemill tune` with the real RADV, and the runs that then apply its choices."""

import json
import os
import struct

import httpx
import numpy as np

from docs.pages import ROOT
from support import tools
from support.containers import foz_compute, foz_with_pipelines
from tests.drivers.test_runs import RAY_QUERY, home, library, store
from tests.service.helpers import read_files, server, wavemill, write_files

__all__ = ["home", "library", "store"]

# Each guarded load waits by itself, until they start together.
GATHER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint sums[64]; uint values[]; };
void main() {
    uint id = gl_LocalInvocationID.x, sum = 1;
    if (id > 3) sum += values[id];
    if (id > 5) sum ^= values[id * 3] + sum;
    if (id > 7) sum += values[id * 5 + STEP] ^ sum;
    sums[id] = sum;
}
"""
CONFIG = b"""
[[shader]]
path = "gather.comp"
matrix = { STEP = [1, 2] }
exclude = [{ STEP = 2 }]
variants = [{ name = "fast", passes = "O,strip-debug" }, { name = "plain", passes = [] }]
"""


def tune(*arguments, status=0):
    result = json.loads(wavemill("tune", *arguments, "-j", 1, "--json", status=status)[0])
    return {shader["name"]: shader for shader in result["shaders"]}


def test_later_runs_apply_the_choices_even_to_an_edited_shader(tmp_path):
    module = tools.glslang(GATHER.replace("STEP", "1"), env="vulkan1.1")
    files = {"gather.comp": GATHER.encode(), "wavemill.toml": CONFIG, "bad.spv": b"junk"}
    files |= {"game.foz": foz_with_pipelines({1: module}, [foz_compute(key, 1) for key in (7, 8, 9)])}
    write_files(tmp_path / "shaders", files | {"rays.spv": tools.glslang(RAY_QUERY, stage="frag", env="vulkan1.2")})
    shaders = tune("shaders", "-o", "tuned", "--gpu", "vega10", status=1)
    (captured,) = (shader for name, shader in shaders.items() if name.startswith("game.foz/"))
    for shader in (captured, shaders["gather.comp@fast@STEP=1"]):
        (gain,) = shader["gains"]
        assert gain["cycles"] < 0.8 * gain["input_cycles"] and gain["occupancy"] >= gain["input_occupancy"]
        assert "group-loads=16" in shader["passes"]
    assert shaders["gather.comp@plain@STEP=1"]["reason"] == "its passes do not include O"
    assert "lacks" in shaders["rays.spv"]["reason"]
    assert shaders["bad.spv"]["passes"] is None

    (tmp_path / "shaders/bad.spv").unlink()
    build = "run", "shaders", "--gpu=model", "--no-verify", "-j", 1, "-o", "built", "--quiet", "--depfile", "deps"
    wavemill(*build)
    assert read_files(tmp_path / "built") == read_files(tmp_path / "tuned")
    assert "shaders/wavemill-tuning.toml" in (tmp_path / "deps").read_text()
    choices = (tmp_path / "shaders/wavemill-tuning.toml").read_text()
    (tmp_path / "shaders/wavemill-tuning.toml").write_text("")
    wavemill(*build)
    assert read_files(tmp_path / "built") != read_files(tmp_path / "tuned")

    (tmp_path / "shaders/wavemill-tuning.toml").write_text(choices)
    (tmp_path / "shaders/gather.comp").write_text(GATHER.replace("id > 3", "id > 2"))
    stdout, stderr = wavemill("run", "shaders/gather.comp", "--gpu=model", "--no-verify", "-j", 1, "--json")
    assert "`wavemill tune` again: gather.comp@fast@STEP=1\n" in stderr
    assert json.loads(stdout)["jobs"][0]["passes"] == [*shaders["gather.comp@fast@STEP=1"]["passes"], "strip-debug"]


def rows_of(lengths):
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype("<u4")
    columns = np.random.default_rng(1).integers(0, len(lengths), starts[-1]).astype("<u4")
    return starts.tobytes(), columns.tobytes(), np.ones(len(lengths), "<f4").tobytes(), struct.pack("<I", len(lengths))


def test_through_a_server_lanes_decide_only_on_real_buffers_and_no_trial_is_listed(tmp_path):
    generator, config, files = np.random.default_rng(0), "", {}
    for name, lengths in ("uneven", np.minimum(generator.zipf(2.0, 512), 300)), ("even", np.full(256, 6)):
        files |= {f"{name}.{number}": data for number, data in enumerate(rows_of(lengths))}
        buffers = ", ".join(f'"0.{number}" = "{name}.{number}"' for number in range(3))
        config += f'[[shader]]\npath = "{name}.spv"\nbuffers = {{ {buffers} }}\npush_constants = "{name}.3"\n'
    config += '[[shader]]\npath = "partly.spv"\nbuffers = { "0.2" = "uneven.2" }\n'
    module = (ROOT / "examples/sparse_rows.comp.spv").read_bytes()
    files |= {f"{name}.spv": module for name in ("uneven", "even", "partly")}
    write_files(tmp_path / "rows", files | {"wavemill.toml": config.encode()})
    with server(tmp_path / "log", "-j", 1) as (_, url):
        shaders = tune("rows", "-o", "tuned", "--server", url)
        assert [name for name, shader in shaders.items() if "loop-collapse" in shader["passes"]] == ["uneven.spv"]
        assert shaders["uneven.spv"]["simulated_cycles"] < 0.9 * shaders["uneven.spv"]["simulated_cycles_without"]
        choices = (tmp_path / "rows/wavemill-tuning.toml").read_text()
        text, _ = wavemill("tune", "rows", "-o", "tuned", "--server", url)
        assert (tmp_path / "rows/wavemill-tuning.toml").read_text() == choices
        assert "uneven.spv  O," in text and "The choices are in rows/wavemill-tuning.toml" in text
        assert httpx.get(f"{url}/api/v1/runs").json()["items"] == []
        assert httpx.get(f"{url}/").status_code == 200


def test_without_a_driver_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("VK_DRIVER_FILES", os.devnull)
    _, stderr = wavemill("tune", "shaders", "-o", "tuned", status=2)
    assert "tuning goes by a driver's figures, and no worker has Mesa's RADV" in stderr
    assert not (tmp_path / "shaders/wavemill-tuning.toml").exists()
