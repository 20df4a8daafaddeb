"""The real commands, on the embedded store and on Postgres with Celery."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

import wavec
from support import tools
from support.servers import Redis
from tests.gate.helpers import chain, commit, crowded, gate, git
from tests.gate.toolchains import hungry_single_store, pack, slow_adce
from tests.service.helpers import daemon, server, wavemill, write_files

SMALL = {f"small/{n}.spv": chain(1 + n % 3) for n in range(66)}
LARGE = {"large/a.spv": chain(250), "large/b.spv": chain(270)}
FULL = bool(os.environ.get("WAVEMILL_FULL"))
TOKEN = "a token for tests"


@pytest.fixture(scope="module")
def celery(tmp_path_factory, postgres):
    """The URL of a whole service that allows toolchains."""
    logs = tmp_path_factory.mktemp("service")
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("WAVEMILL_DATABASE_URL", postgres.create_database())
            patch.setenv("WAVEMILL_BROKER_URL", stack.enter_context(Redis()).url)
            patch.setenv("WAVEMILL_HOME", str(logs))
            patch.setenv("WAVEMILL_ALLOW_TOOLCHAINS", "1")
            patch.setenv("WAVEMILL_ADMIN_TOKEN", TOKEN)
            _, url = stack.enter_context(server(logs / "api.log"))
            stack.enter_context(daemon(logs / "worker.log", "ready with", "-j", 1, module="wavemill_workers"))
        yield url


def on(usual):
    """Each case takes one of the two services, or both with WAVEMILL_FULL=1."""
    services = ["embedded", "celery"] if FULL else [usual]
    return pytest.mark.parametrize("service", services, indirect=True)


@pytest.fixture
def service(request, monkeypatch, home):
    monkeypatch.setenv("WAVEMILL_PROJECT", request.node.name)
    monkeypatch.setenv("WAVEMILL_CONCURRENCY", "1")
    if request.param == "embedded":
        return request.getfixturevalue("store")
    monkeypatch.setenv("WAVEMILL_SERVER", request.getfixturevalue("celery"))
    monkeypatch.setenv("WAVEMILL_TOKEN", TOKEN)


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """wavec as it is, and with two faults: ADCE is slow on the large shaders, and `local-single-store` hungry."""
    folder = tmp_path_factory.mktemp("wheels")
    base = pack(folder / "base.whl")
    probe = """
import sys, wavec
runs = [wavec.compile(open(sys.argv[1], "rb").read()) for _ in range(4)]
print(min(run.seconds for run in runs) / sum(phase.name == "adce" for phase in runs[0].phases))
"""
    zipfile.ZipFile(base).extractall(folder)  # An interpreted copy, like those that will be timed.
    (folder / "a.spv").write_bytes(LARGE["large/a.spv"])
    seconds = float(subprocess.check_output([sys.executable, "-c", probe, "a.spv"], cwd=folder))
    adce = slow_adce(least_size=200, seconds=seconds * 0.4 / 0.6)
    return base, pack(folder / "slow.whl", adce), pack(folder / "hungry.whl", hungry_single_store())


@on("embedded")
def test_an_edit_that_costs_occupancy_fails_until_it_is_accepted(service, workplace):
    shaders = write_files(workplace / "shaders", {"sky/a b.spv": crowded(4), "b.spv": chain(3)})
    git("init", "--initial-branch", "main")
    first = commit()
    _, notes = wavemill("gate", shaders, "--no-verify", "--allow-missing-baseline")
    assert "nothing was compared" in notes
    git("switch", "--create", "topic")
    commit()
    unchanged = gate(shaders, "--no-verify")
    assert (unchanged["gate"]["outcome"], unchanged["base"]["commit"]) == ("pass", first)
    assert (unchanged["head"]["counts"]["compiled"], unchanged["measurement"]) == (0, None)

    write_files(shaders, {"sky/a b.spv": crowded(100)})
    edit = commit()
    text, _ = wavemill("gate", shaders, "--no-verify", "--report", "json=out/gate.json", status=1)
    assert text.startswith(f"FAIL: Commit {edit[:10]} worsens occupancy against {first[:10]} on 1 shader (sky/a b.spv)")
    assert text.splitlines()[1] == "To reproduce: wavec compile 'sky/a b.spv'"
    assert gate("--base", "main", command="compare")["gate"]["outcome"] == "fail"
    assert "has no baseline" in wavemill("gate", "--head", "main", status=2)[1]
    wavemill("accept", json.loads(Path("out/gate.json").read_bytes())["id"], "--reason", "more lights")
    assert "apart from" in gate("--base", "main", "--head", "HEAD")["gate"]["headline"]


@on("celery")
def test_a_slow_adce_is_named_with_its_shaders(service, workplace, wheels):
    shaders = write_files(workplace / "shaders", SMALL | LARGE)
    # The rest of the compile must be cleared too, which a busy machine allows only with wide thresholds.
    Path("wavemill.toml").write_text("thresholds.peak_bytes = false\ntime = {total_percent = 50, pass_percent = 200}")
    comparison = gate(shaders, "--no-verify", "--base-toolchain", wheels[0], "--toolchain", wheels[1], status=1)
    found = comparison["regressions"]
    assert {(item["metric"], item["phase"], item["shader"]) for item in found} == {("time", "adce", n) for n in LARGE}
    assert all(part in comparison["gate"]["headline"] for part in ("makes adce slower", *LARGE))
    assert all(25 < int(re.search(r"(\d+)% of its compile", item["change"])[1]) < 70 for item in found)
    history = json.loads(wavemill("history", "--json")[0])
    assert {(item["shader"], item["phase"]) for item in history["outliers"]} >= {(name, "adce") for name in LARGE}
    answer = "".join(wavemill("accept", comparison["id"], "--reason", "thorough", "--pass", "adce"))
    assert "has no regression" in answer


@on("celery")
def test_a_hungry_pass_is_named_and_the_command_shows_it_again(service, workplace, wheels):
    shaders = write_files(workplace / "shaders", {"small.spv": chain(2), "large.spv": chain(150)})
    Path("wavemill.toml").write_text("time.enabled = false")
    comparison = gate(shaders, "--no-verify", "--base-toolchain", wheels[0], "--toolchain", wheels[2], status=1)
    found = [(item["metric"], item["phase"], item["shader"]) for item in comparison["regressions"]]
    assert found == [("peak_bytes", "local-single-store", "large.spv")]
    assert comparison["gate"]["reproduce"] == "wavec opt large.spv --profile-memory -o /dev/null"
    again = subprocess.run(comparison["gate"]["reproduce"], shell=True, cwd=shaders, capture_output=True, text=True)
    assert (again.returncode, "local-single-store" in again.stderr) == (0, True)


@on("celery")
def test_spirv_opt_for_speed_against_for_size(service, workplace):
    source = tools.glslang(
        """#version 460
        layout(binding = 0) buffer B { float x[]; };
        void main() { vec4 v[2]; v[1] = vec4(x[0]); x[1] = (v[1].y + 1e8) - 1e8 + x[2] * 0.0; }"""
    )
    shaders = write_files(workplace / "shaders", {"a.spv": source, "bad.spv": source[:-8]})
    Path("wavemill.toml").write_text("time.max_rounds = 5")
    comparison = gate(shaders, "--base-toolchain", "spirv-opt -O", "--toolchain", "spirv-opt -Os", command="compare")
    assert comparison["shaders"]["shared"] == 2
    assert (comparison["times"][0]["phase"], comparison["times"][0]["rounds"] >= 3) == (None, True)
    phases = []
    for side, flag in (("base", "-O"), ("head", "-Os")):
        fetched = json.loads(wavemill("fetch", "--run", comparison[side]["id"], "-o", side, "--json", status=1)[0])
        good, bad = fetched["jobs"]
        assert Path(side, "a.spv").read_bytes() == tools.run("spirv-opt", flag, "-", "-o", "-", stdin=source)
        (entry,) = good["entry_points"]
        expected = wavec.compile(Path(side, "a.spv").read_bytes(), passes=[]).entry_points[0].stats
        assert (entry["verdict"], entry["stats"], bad["failure"]["kind"]) == ("verified", vars(expected), "invalid")
        phases.append([phase["name"] for phase in good["phases"]])
    assert phases[0] != phases[1]
    assert all("eliminate-dead-code-aggressive" in names for names in phases)


def test_registering_needs_the_admin_token(celery, wheels):
    def register(content, **headers):
        return httpx.post(f"{celery}/api/v1/toolchains", content=content, headers=headers)

    for headers in ({}, {"Authorization": "Bearer another"}, {"Authorization": b"Bearer \xe9"}):
        assert register(wheels[0].read_bytes(), **headers).status_code == 401
    empty = io.BytesIO()
    zipfile.ZipFile(empty, "w").close()
    for content, words in ((b"text", "is not a wheel"), (empty.getvalue(), "holds neither")):
        assert words in register(content, Authorization=f"Bearer {TOKEN}").json()["detail"]
