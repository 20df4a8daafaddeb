"""The manual's own commands, run on a store that is in use."""

import os
import subprocess
import sys
from contextlib import closing

import httpx
import pytest
import sqlalchemy as sa

import wavec
from support import tools
from support.servers import wait_until
from tests.deploy import manual
from tests.service.helpers import assembly, server
from tests.service.made_up import submit
from wavemill.config.home import embedded_database
from wavemill.model.limits import JobLimits
from wavemill.store.queue.leases import claim
from wavemill.store.schema import open_database
from wavemill.store.tables import metadata
from wavemill.store.tokens import create_token
from wavemill_workers.processes.supervisor import Supervisor
from wavemill_workers.work.chunks import run_chunk


def modules(*sizes):
    return {f"{size}.spv": wavec.assemble(assembly(size).decode()) for size in sizes}


def contents(database):
    with database.read() as connection:
        return {
            name: connection.execute(sa.select(table).order_by(*table.primary_key)).all()
            for name, table in metadata.tables.items()
        }


@pytest.mark.parametrize("kind", ["Postgres", "The embedded store"])
def test_a_restored_service_is_whole_and_finishes_its_runs(kind, request, tmp_path, monkeypatch):
    def move_to_an_empty_store(name):
        if kind == "Postgres":
            monkeypatch.setenv("WAVEMILL_DATABASE_URL", request.getfixturevalue("postgres").create_database())
        monkeypatch.setenv("WAVEMILL_HOME", str(tmp_path / name))
        return os.environ.get("WAVEMILL_DATABASE_URL") or embedded_database()

    tools.find("pg_dump" if kind == "Postgres" else "sqlite3")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    back_up, restore = manual.shell_blocks(kind)
    with (
        closing(open_database(move_to_an_empty_store("old home"))) as old,
        closing(Supervisor(JobLimits())) as supervisor,
    ):
        _, token = create_token(old, "ci", "submit", None)
        submit(old, modules(1, 2) | {"bad.spv": b"bad"}, verify=False)
        while lease := claim(old, "worker", 60):
            run_chunk(lease, supervisor)
        submit(old, modules(3, 4, 5), verify=False)
        claim(old, "a worker that the restored service never hears from", 1)
        saved = contents(old)
        subprocess.run(["sh", "-ec", back_up], cwd=tmp_path, check=True)
        submit(old, modules(6))

    location = move_to_an_empty_store("new home")
    subprocess.run(["sh", "-ec", restore], cwd=tmp_path, check=True)
    with closing(open_database(location)) as new:
        assert contents(new) == saved
        if new.is_sqlite:
            with new.read() as connection:
                assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert submit(new, modules(7), verify=False).id == 3

    with server(tmp_path / "log", "-j", 1) as (_, url), httpx.Client(base_url=f"{url}/api/v1", timeout=60) as api:
        assert api.get("runs/1").status_code == 401
        api.headers["Authorization"] = f"Bearer {token}"
        wait_until(lambda: api.get("runs/2").json()["state"] == "finished", "the unfinished run")
        for run, files in ((1, modules(1, 2)), (2, modules(3, 4, 5))):
            jobs = [job for job in api.get(f"runs/{run}/jobs").json()["items"] if job["status"] == "ok"]
            outputs = {job["name"]: api.get(f"runs/{run}/jobs/{job['id']}/output").content for job in jobs}
            assert outputs == {name: wavec.optimize(spirv) for name, spirv in files.items()}
