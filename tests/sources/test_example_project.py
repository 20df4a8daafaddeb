"""The example project's 500 permutations, through the real commands and through Celery."""

import os
import shlex
import shutil

import httpx
import pytest

import wavec
from support import tools
from support.containers import zip_of
from support.servers import Redis
from tests.service.helpers import daemon, read_files, report, server, wavemill, write_files
from tests.sources.helpers import EXAMPLE_PROJECT, as_bytes, compute
from wavemill import Client

SMALL_PROJECT = {
    "wavemill.toml": f"""
        [[shader]]
        path = "a.comp"
        matrix = {{ STEP = [0, 1000], UNUSED = [false, true] }}
        constants = {{ START = {list(range(125))} }}
    """,
    "lib/start.h": "layout(constant_id = 0) const int START = 0;",
    "a.comp": compute("value = START + STEP;", '#include "lib/start.h"'),
}


def test_embedded_and_an_edited_include_recompiles_only_what_uses_it(workplace, store, glslang):
    shutil.copytree(EXAMPLE_PROJECT, "project")
    options = "project", "--no-verify", "-j1"
    first = report("run", *options, "-o", "out", "--commit", "before")
    assert first["run"]["counts"] == {"total": 500, "ok": 500, "failed": 0, "compiled": 260, "cached": 240}
    assert (first["summary"]["sources"]["compiled"], first["summary"]["sources"]["modules"]) == (26, 260)
    assert all(job["phases"][0]["name"] == "front-end" for job in first["jobs"].values())
    outputs = read_files(workplace / "out")
    assert outputs.keys() == {f"{name}.spv" for name in first["jobs"]}
    for spirv in set(outputs.values()):
        tools.assert_valid(spirv, "vulkan1.2")
    axes = {axis["name"]: axis for source in first["permutations"] for axis in source["axes"]}
    assert [name for name, axis in axes.items() if axis["changes_nothing"]] == ["LEGACY_GAMMA"]
    two, four = axes["BONES"]["values"]
    assert 0 < two["cycles"] < four["cycles"] and min(two["vgprs"], four["vgprs"]) > 0

    kernel = workplace / "project/post/kernel.hlsli"
    kernel.write_text(kernel.read_text().replace("return ", "return sin(offset * Bias[0]) + "))
    kernel.write_text("StructuredBuffer<float> Bias : register(t2);\n" + kernel.read_text())
    verdict, _ = wavemill("gate", *options, "--commit", "after", "--base", "before", status=1)
    with Client() as client:
        run = client.find_run("after")
        jobs = list(client.jobs(run))
    assert (run.counts.compiled, run.counts.cached) == (8, 492)
    assert {job.source.name for job in jobs if not (job.cached and job.source.cached)} == {"post/blur.hlsl"}

    lines = verdict.splitlines()
    show = next(line for line in lines if line.startswith("To reproduce: ")).removeprefix("To reproduce: ")
    module = workplace / shlex.split(show)[2]
    assert wavec.validate(module.read_bytes()) == []
    module.unlink()
    fetch = next(line for line in lines if "wavemill inputs" in line).rpartition("wavemill inputs")[2]
    wavemill("inputs", *shlex.split(fetch))
    assert wavec.validate(module.read_bytes()) == []


def test_with_debians_packages_alone(workplace, store, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    if not shutil.which("glslc"):
        pytest.skip("Debian's glslc is not installed")
    result = report("run", EXAMPLE_PROJECT, "--no-verify", "--gpu", "model", "--passes", "", "-j1")
    assert (result["run"]["counts"]["ok"], result["summary"]["sources"]["modules"]) == (500, 260)


def test_through_celery_from_one_archive(tmp_path, monkeypatch, postgres, glslang):
    project, distinct = EXAMPLE_PROJECT, 260
    if not os.environ.get("WAVEMILL_FULL"):
        project, distinct = write_files(tmp_path / "small", as_bytes(SMALL_PROJECT)), 250
    archive = zip_of(read_files(project).items())
    with Redis() as redis:
        monkeypatch.setenv("WAVEMILL_DATABASE_URL", postgres.create_database())
        monkeypatch.setenv("WAVEMILL_BROKER_URL", redis.url)
        with server(tmp_path / "api.log") as (_, url), Client(url) as client:
            with daemon(tmp_path / "worker.log", "ready with", "-j1", module="wavemill_workers"):
                answer = httpx.post(f"{url}/api/v1/archives?verify=false&passes=fold", content=archive, timeout=60)
                first = client.wait(answer.raise_for_status().json()["id"], timeout=600)
                second = client.submit(project, verify=False, passes=["fold"])
            assert (first.counts.ok, first.counts.compiled) == (500, distinct)
            assert (second.state, second.counts.ok, second.counts.cached) == ("finished", 500, 500)
            assert client.fetch(second, tmp_path / "out") == 500
            assert sum(source.permutations for source in client.permutations(second)) == 500
