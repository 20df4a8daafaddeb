"""Embedded work ends when its command dies, and only then."""

import signal
from contextlib import closing

import pytest

import wavec
from support.servers import wait_until
from tests.service.helpers import ADDITION, finish, read_files, report, server, start, wavemill, write_files
from tests.service.made_up import submit
from wavec.build import build_id
from wavemill.client.embedded import EmbeddedBackend
from wavemill.model.errors import UnavailableError
from wavemill.store.schema import open_database

SHADER = wavec.assemble(ADDITION.decode())


def start_held(tmp_path, *arguments):
    """The compile goes on once the returned file is removed."""
    marker = tmp_path / "held"
    write_files(tmp_path, {"held.spv": b"wait %s\n" % bytes(marker) + SHADER})
    process = start(*arguments, tmp_path / "held.spv", "--no-verify", "--commit", "one")
    wait_until(marker.exists, "the compile to start")
    return process, marker


def test_a_killed_run_hides_nothing_and_keeps_nobody_waiting(tmp_path, faults, store):
    write_files(tmp_path, {"a.spv": SHADER})
    wavemill("run", tmp_path / "a.spv", "--no-verify", "--commit", "one")
    process, _ = start_held(tmp_path, "run")
    with closing(EmbeddedBackend()) as watcher:
        assert watcher.get_run(2).state == "running"
        process.kill()
        finish(process, -9)
        assert watcher.get_run(2).state == "cancelled"
    wavemill("fetch", "--commit", "one", "-o", tmp_path / "out")
    assert "a.spv" in read_files(tmp_path / "out")
    assert "was killed" in wavemill("fetch", "--run", 2, "--wait", "-o", tmp_path / "out", status=2)[1]


def test_a_server_that_shares_the_store_ends_a_killed_run(tmp_path, faults, store):
    with server(tmp_path / "log", "-j", 1) as (_, url):
        process, _ = start_held(tmp_path, "run")
        process.kill()
        finish(process, -9)
        stderr = wavemill("fetch", "--server", url, "--run", 1, "--wait", "-o", tmp_path / "out", status=2)[1]
    assert "was killed" in stderr


def test_a_killed_submit_can_be_repeated_with_its_key(tmp_path, faults, store):
    arguments = "submit", "--wait", "--idempotency-key", "ci-7"
    process, marker = start_held(tmp_path, *arguments)
    process.kill()
    finish(process, -9)
    marker.unlink()
    process, marker = start_held(tmp_path, *arguments)
    marker.unlink()
    assert "1 ok" in finish(process)[0]


def test_a_stopped_command_loses_nothing(tmp_path, faults, store):
    process, marker = start_held(tmp_path, "run")
    process.send_signal(signal.SIGSTOP)
    try:
        assert "unfinished" in wavemill("fetch", "--run", 1, "-o", tmp_path / "out", status=2)[1]
    finally:
        process.send_signal(signal.SIGCONT)
    marker.unlink()
    assert "1 ok" in finish(process)[0]


def test_a_killed_measurement_ends(tmp_path, store):
    write_files(tmp_path, {"a.spv": SHADER})
    for commit, passes in (("base", "fold"), ("head", "adce")):
        wavemill("run", tmp_path / "a.spv", "--no-verify", "--commit", commit, "--passes", passes)
    process = start("compare", "--base", "base", "--head", "head")
    assert "measures both" in process.stderr.readline()
    process.kill()
    process.communicate()
    with closing(EmbeddedBackend()) as backend:
        comparison = backend.get_comparison(1)
    assert (comparison.state, comparison.gate.outcome) == ("finished", "inconclusive")


@pytest.mark.parametrize("build", [build_id(), None], ids=["of this release", "queued by an earlier one"])
def test_the_run_of_a_server_that_is_away_is_kept_for_it(build, tmp_path, home, monkeypatch):
    with closing(open_database(str(home / "wavemill.db"))) as database:
        run = submit(database, {"a.spv": SHADER}, build=build, verify=False)
    monkeypatch.setattr("wavemill.client.embedded.DEFAULT_LEASE_SECONDS", 0.1)
    with closing(EmbeddedBackend()) as backend, pytest.raises(UnavailableError, match="waits for `wavemill serve`"):
        wait_until(lambda: backend.get_run(run.id).state != "running", "the command to give up")
    with server(tmp_path / "log", "-j", 1):
        fetched = report("fetch", "--run", run.id, "--wait", "-o", tmp_path / "out")["run"]
    assert (fetched["counts"]["ok"], fetched["compiler_build"]) == (1, build_id())
