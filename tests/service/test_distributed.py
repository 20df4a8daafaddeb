"""The whole service: the API, Postgres, Redis and Celery workers, all real processes."""

from contextlib import contextmanager

import httpx
import pytest

import wavec
from support import corpus
from support.servers import Redis
from tests.service.helpers import (
    ADDITION,
    DIVERGENT_BARRIERS,
    daemon,
    descendants,
    read_files,
    report,
    server,
    wait_for_exit,
    wavemill,
    write_files,
)
from wavec.cli import main as wavec_main

SHADER = wavec.assemble(ADDITION.decode())


@pytest.fixture
def redis():
    with Redis() as redis:
        yield redis


@contextmanager
def api(tmp_path, monkeypatch, postgres, redis):
    monkeypatch.setenv("WAVEMILL_DATABASE_URL", postgres.create_database())
    monkeypatch.setenv("WAVEMILL_BROKER_URL", redis.url)
    with server(tmp_path / "api.log") as (_, url):
        monkeypatch.setenv("WAVEMILL_SERVER", url)
        with httpx.Client(base_url=url, timeout=30) as client:
            yield client


@contextmanager
def worker(log):
    with daemon(log, "ready with", "--concurrency", 1, module="wavemill_workers") as (process, _):
        yield process


# spirv-val refuses it for an instruction set that it does not know. wavec passes such a module on, and says so.
UNKNOWN_SET = "real/spirv-reflect/issues/227/null_node.spv"


def real_corpus():
    """Each file with its environment, and the names of the invalid ones."""
    modules = corpus.modules("real/")
    files = {module.path: (module.spirv(), module.env if module.valid else "spv1.6") for module in modules}
    return files, {module.path for module in modules if not module.valid} - {UNKNOWN_SET}


def written_by_wavec_opt(path, env, output):
    assert wavec_main(["opt", str(path), "-o", str(output), "-O", "--target-env", env]) == 0, path
    return output.read_bytes()


def test_the_corpus_through_two_celery_workers(tmp_path, monkeypatch, postgres, redis):
    files, invalid = real_corpus()
    folder = write_files(tmp_path / "in", {name: data for name, (data, _) in files.items()})
    write_files(folder, {"corrupt.spv": SHADER[:-5], "twin/a.spv": SHADER, "twin/b.spv": SHADER})
    files |= dict.fromkeys(["twin/a.spv", "twin/b.spv"], (SHADER, "vulkan1.4"))
    submit = [
        "submit",
        folder,
        "--wait",
        "--no-verify",
        *(f"--env-for={name}={env}" for name, (_, env) in files.items()),
    ]

    with api(tmp_path, monkeypatch, postgres, redis):
        with worker(tmp_path / "1.log") as one, worker(tmp_path / "2.log") as two:
            first = report(*submit, "--commit", "first", status=1)
            second = report(*submit, "--commit", "second", status=1)
            children = descendants(one.pid) + descendants(two.pid)
        wait_for_exit(children)
        assert one.returncode == two.returncode == 0
        wavemill("fetch", "--commit", "second", "-o", tmp_path / "out", status=1)

    jobs = first["jobs"]
    failures = {name: job["failure"]["kind"] for name, job in jobs.items() if job["status"] != "ok"}
    assert failures == dict.fromkeys(invalid | {"corrupt.spv"}, "invalid")
    assert "GLSL.std.453" in jobs[UNKNOWN_SET]["not_optimised"]
    assert len({job["worker"] for job in jobs.values()}) == 2
    assert first["uploaded"] == len({data for data, _ in files.values()}) + 1
    assert first["run"]["counts"]["compiled"] == len(set(files.values())) + 1
    assert (second["uploaded"], second["run"]["counts"]["compiled"]) == (0, 0)
    assert second["jobs"] == {name: job | {"cached": True} for name, job in jobs.items()}

    fetched = read_files(tmp_path / "out")
    assert len(fetched) == len(files) - len(invalid)
    for name in files.keys() - invalid:
        expected = written_by_wavec_opt(folder / name, files[name][1], tmp_path / "expected.spv")
        assert fetched[jobs[name]["output_name"]] == expected, name


def test_a_run_is_taken_while_the_broker_is_down(tmp_path, monkeypatch, postgres, redis):
    write_files(tmp_path, {"b.spvasm": DIVERGENT_BARRIERS, "chip.toml": b'base = "simd8"'})
    with api(tmp_path, monkeypatch, postgres, redis):
        redis.stop()
        targets = f"gfx9,{tmp_path / 'chip.toml'}"
        wavemill("submit", tmp_path / "b.spvasm", "--target", targets, "--passes", "ssa", "--remarks")
        redis.start()
        with worker(tmp_path / "worker.log"):
            fetched = report("fetch", "--run", 1, "--wait", "-o", tmp_path / "out")
    job = fetched["jobs"]["b.spvasm"]
    assert (fetched["run"]["counts"]["ok"], job["stats_target"]) == (2, "chip")
    assert (len(job["findings"]), len(job["remarks"]), job["verify_seconds"] > 0) == (2, 1, True)
