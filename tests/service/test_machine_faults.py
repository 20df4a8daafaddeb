"""A fault of the machine is no shader's result, and leaves nothing in the cache."""

import os
import resource
import subprocess
import sys
from contextlib import closing

import pytest

from support import shaderc, tools
from tests.service.helpers import assembly, read_files, report, wavemill, write_files
from tests.service.made_up import submit
from tests.sources.helpers import compute
from wavemill import Client
from wavemill.inputs.sources.recipes import _key
from wavemill.model.errors import UnavailableError
from wavemill.model.limits import JobLimits
from wavemill.store.queue.demand import read_demands
from wavemill.store.queue.leases import claim
from wavemill.store.schema import open_database
from wavemill_workers.processes.supervisor import Supervisor
from wavemill_workers.work.chunks import run_chunk


@pytest.fixture
def folder(tmp_path, store, monkeypatch):
    monkeypatch.setenv("WAVEMILL_FRONT_END", shaderc.library())
    return write_files(tmp_path / "in", {"a.comp": compute("value = 1;").encode(), "b.spvasm": assembly()})


def test_without_a_front_end_the_modules_are_still_compiled(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("WAVEMILL_FRONT_END", str(tmp_path / "absent"))
    stdout, stderr = wavemill("run", folder, "--no-verify", "-o", tmp_path / "out", status=2)
    assert "1 ok, 0 failed" in stdout and "Compiler build: " in stdout
    assert "left 1 of 2 jobs uncompiled" in stderr and "apt install glslc" in stderr
    assert [name for name in read_files(tmp_path / "out") if name.endswith(".spv")] == ["b.spv"]
    with Client() as client, pytest.raises(UnavailableError, match="libshaderc"):
        client.run(folder, verify=False)


@pytest.mark.parametrize(("pages", "status"), [(0, 2), (2, 0)])
def test_a_full_temporary_folder(folder, tmp_path, pages, status):
    """The phase files of the front end and the compiler take a page each. The source and the output need none."""
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("it takes the right to mount a tmpfs")
    (tmp_path / "small").mkdir()
    # Python tries a folder out before it uses it, so this one is named in the worker itself.
    write_files(tmp_path, {"site/sitecustomize.py": b"import os, tempfile; tempfile.tempdir = os.environ.get('SMALL')"})
    script = f'mount -t tmpfs -o size={4 * pages + 4}k none "$SMALL" && echo > "$SMALL/taken" && exec "$@"'
    command = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        script,
        "sh",
        sys.executable,
        "-m",
        "wavemill",
        "run",
        "-j1",
        "--no-verify",
    ]
    env = os.environ | {
        "SMALL": str(tmp_path / "small"),
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *sys.path]),
    }
    done = subprocess.run([*command, folder], env=env, capture_output=True, text=True, check=False)
    assert (done.returncode, "0 failed" in done.stdout) == (status, True), done.stderr
    assert ("No space left on device" in done.stderr) == bool(status)
    assert report("run", folder, "--no-verify")["run"]["counts"]["ok"] == 2


def test_a_source_is_not_blamed_for_a_library_that_is_broken(folder, tmp_path):
    (tmp_path / "text.so").write_text("no library")
    for library in (str(tmp_path / "text.so"), shaderc.wrapper(tmp_path / "crashing.so", "raise(SIGILL)")):
        result = report("run", folder, "--no-verify", status=2, env=os.environ | {"WAVEMILL_FRONT_END": library})
        assert result["jobs"]["a.comp"]["status"] == "cancelled" and library in result["run"]["error"]
    assert report("run", folder, "--no-verify")["run"]["counts"]["ok"] == 2


def test_a_home_in_which_no_toolchain_can_be_unpacked(folder, home):
    (home / "toolchains").touch()
    toolchain = f"{tools.find('spirv-opt')} -O"
    stdout, stderr = wavemill("run", folder / "b.spvasm", "--no-verify", "--toolchain", toolchain, status=2)
    assert "0 failed" in stdout and "cannot unpack the toolchain" in stderr


def test_too_many_open_files(tmp_path):
    with closing(open_database(str(tmp_path / "store.db"))) as database:
        submit(database, {"a.spvasm": assembly()}, build=None, verify=False)
        lease = claim(database, "worker", 60)
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        with open(os.devnull) as lowest_free:
            resource.setrlimit(resource.RLIMIT_NOFILE, (lowest_free.fileno() + 2, limits[1]))
        try:
            supervisor = Supervisor(JobLimits(), verify=False)
            assert not run_chunk(lease, supervisor)
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        assert "Too many open files" in read_demands(database)[0].refusals["worker"]
        with closing(supervisor):
            assert run_chunk(claim(database, "another", 60), supervisor)


def test_a_compiler_that_was_replaced_under_its_worker_does_not_mix_in(tmp_path):
    with closing(open_database(str(tmp_path / "store.db"))) as database, closing(Supervisor(JobLimits())) as supervisor:
        submit(database, {"a.spvasm": assembly()}, build="as the worker started")
        assert not run_chunk(claim(database, "worker", 60), supervisor)
        assert "changed on disk" in read_demands(database)[0].refusals["worker"]


def test_translations_of_the_release_that_could_cache_a_short_file_are_not_found(monkeypatch):
    key = _key("a source")
    monkeypatch.setattr("wavemill.inputs.sources.recipes._REVISION", 1)
    assert _key("a source") != key
