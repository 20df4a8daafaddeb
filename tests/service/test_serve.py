"""`wavemill serve` with no settings, and the commands that talk to it."""

import os
import select
import signal
import socket
import time
from contextlib import closing

import httpx
import pytest

import wavec
from support.servers import wait_until
from tests.service.helpers import (
    ADDITION,
    EXAMPLES,
    descendants,
    read_files,
    report,
    server,
    wait_for_exit,
    wavemill,
    write_files,
)
from tests.service.made_up import submit
from wavemill import Client, UnavailableError
from wavemill.config.home import embedded_database
from wavemill.store.schema import open_database

SHADER = wavec.assemble(ADDITION.decode())


def test_submit_and_fetch_through_local_workers(tmp_path, monkeypatch, store):
    folder = write_files(
        tmp_path / "in", {"a é.spv": SHADER, "deep/b.spv": SHADER, "bad.spv": b"junk", "none.spv": b""}
    )
    with server(tmp_path / "log", "-j", 1) as (process, url):
        assert url.startswith("http://127.0.0.1:")
        assert httpx.get(f"{url}/healthz").status_code == httpx.get(f"{url}/readyz").status_code == 200
        stdout, _ = wavemill("submit", folder, "--server", url, "--project", "p", "--commit", "c", "--wait", status=1)
        assert "4 modules: 2 ok, 2 failed (2 uploaded, 2 compiled, 1 cached)" in stdout

        monkeypatch.setenv("WAVEMILL_SERVER", f"{url}/")
        stdout, _ = wavemill("submit", folder, "--project", "q", "--commit", "c")
        assert "0 uploaded, 3 cached" in stdout
        assert f"wavemill fetch --server {url}/ --run 2 --wait" in stdout
        fetch = ["fetch", "--commit", "c", "-o", tmp_path / "out"]
        assert "runs in p, q; choose one with --project" in wavemill(*fetch, status=2)[1]
        assert "none.spv: the file is empty" in wavemill(*fetch, "--project", "q", status=1)[0]
        assert read_files(tmp_path / "out") == dict.fromkeys(["a é.spv", "deep/b.spv"], wavec.optimize(SHADER))

        assert "cannot listen" in wavemill("serve", "--port", httpx.URL(url).port, status=2)[1]
        workers = descendants(process.pid)
    wait_for_exit(workers)


def test_a_killed_local_worker_is_replaced_and_its_chunk_taken_over(tmp_path, monkeypatch, faults, store):
    monkeypatch.setenv("WAVEMILL_LEASE_SECONDS", "1")
    marker = tmp_path / "stalled"
    write_files(tmp_path, {"a.spv": b"stall %s\n" % bytes(marker) + SHADER})
    with server(tmp_path / "log", "-j", 1) as (process, url):
        wavemill("submit", tmp_path / "a.spv", "--server", url)
        wait_until(marker.exists, "the compile to start")
        fetch = ["fetch", "--server", url, "--run", 1, "-o", tmp_path / "out"]
        assert "run 1 is unfinished" in wavemill(*fetch, status=2)[1]
        time.sleep(1)  # Past the first term of the lease, so only a renewal keeps it.
        wait_until(lambda: '{state="leased"} 1' in httpx.get(f"{url}/metrics").text, "the lease to be renewed")
        for pid in descendants(process.pid):
            os.kill(pid, signal.SIGKILL)
        assert report(*fetch, "--wait")["written"] == 1


def test_a_server_that_cannot_be_reached():
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed_port.getsockname()[1]}"
        _, stderr = wavemill("submit", EXAMPLES[0], "--server", f"http://user:hunter2@{address}", status=2)
        assert f"cannot reach the server http://{address}" in stderr
        assert "must be a URL such as" in wavemill("submit", EXAMPLES[0], "--server", address, status=2)[1]
        assert "hunter2" not in wavemill("submit", EXAMPLES[0], "--server", f"user:hunter2@{address}", status=2)[1]


def test_no_proxy_sees_what_is_for_this_machine(monkeypatch):
    monkeypatch.setenv("WAVEMILL_RETRY_SECONDS", "0")
    monkeypatch.setattr("wavemill.client.connection._TIMEOUT", 1)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with socket.create_server(("127.0.0.1", 0)) as proxy, socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        with Client(f"http://127.0.0.1:{closed_port.getsockname()[1]}") as client, pytest.raises(UnavailableError):
            client.get_run(1)
        assert select.select([proxy], [], [], 0)[0] == []


def test_a_cancelled_run_does_not_pass_for_one_without_failures(monkeypatch):
    with Client() as client:
        monkeypatch.setattr(client, "submit", lambda paths: client.cancel(1))
        with closing(open_database(embedded_database())) as database:
            submit(database, {"a.spv": SHADER})
        with pytest.raises(UnavailableError, match="cancelled"):
            client.run("shaders")


def test_incomplete_settings_are_explained(monkeypatch):
    assert "WAVEMILL_BROKER_URL" in wavemill(module="wavemill_workers", status=2)[1]
    monkeypatch.setenv("WAVEMILL_BROKER_URL", "redis://127.0.0.1/0")
    assert "WAVEMILL_DATABASE_URL is not" in wavemill("migrate", status=2)[1]
