"""`run -o` and `fetch` remove their own stale outputs, and no other file."""

import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.service.helpers import assembly, read_files, wavemill, write_files
from wavemill import Client
from wavemill.client.outputs import OutputFolder
from wavemill.client.ownership import LocalInputs
from wavemill.inputs.discovery import find_inputs
from wavemill.inputs.sources.permutations import permutations
from wavemill.model.digests import digest_of
from wavemill.model.jobs import Output

RECORD = Path("out/.wavemill-outputs")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(*names, data=b"good"):
    write_files(Path(), dict.fromkeys(names, data))


def files(folder="out"):
    return sorted(read_files(Path(folder)))


def run(*paths, out="out", project="default", targets=(), through=iter):
    """As `run -o`, with a compiler that copies each file, and fails on one that says `bad`."""
    inputs = find_inputs(paths, out)
    jobs = [(file.name, file) for file in inputs.files]
    jobs += [(f"{name}.spv", each.file) for each in inputs.sources for name, _ in permutations(each.options)]
    outputs = [
        Output(name=name, data=data, target=target)
        for name, file in jobs
        for target in targets or [None]
        if (data := Path(file.path).read_bytes()) != b"bad"
    ]
    written = OutputFolder(out, LocalInputs(inputs, project, targets), targets).write(through(outputs))
    assert not written.problems
    return written


def test_the_commands_remove_and_say_so(store):
    write_files(Path("in"), {f"{name}.spvasm": assembly() for name in "abc"})
    put("out/mine.spv")
    wavemill("run", "in", "-o", "out", "--no-verify")
    wavemill("fetch", "--run", 1, "-o", "fetched")
    put("in/a.spvasm", data=b"bad")
    os.remove("in/b.spvasm")
    for command, folder in (("run", "in", "--no-verify"), "out"), (("fetch", "--run", 2), "fetched"):
        _, stderr = wavemill(*command, "-o", folder, status=1)
        assert all(f"removed the stale output {folder}/{name}.spv" in stderr for name in "ab")
    assert (files(), files("fetched")) == (["c.spv", "mine.spv"], ["c.spv"])


def test_a_fetch_leaves_other_projects_targets_and_folders_alone(store):
    def submit(names, project="default", bad="", **options):
        shutil.rmtree("in", ignore_errors=True)
        write_files(Path("in"), {f"{name}.spvasm": b"bad" if name in bad else assembly() for name in names})
        with Client(project=project, concurrency=1) as client:
            return client.run("in", verify=False, **{"commit": "c1", **options})

    def removed(run, out="out", **options):
        before = set(files(out))
        with Client() as client:
            client.fetch(run, out, **options)
        return sorted(before - set(files(out)))

    for other in (submit("ab"), submit("x"), submit("y", "engine")):
        assert removed(other) == []
    with pytest.warns(UserWarning, match="removed the stale output"):
        assert removed(submit("ab", bad="a")) == ["a.spv"]
        assert removed(submit("a")) == ["b.spv"]
        assert removed(submit("z", "engine", commit="c2")) == ["y.spv"]
        assert removed(submit("ab", targets=["gfx9", "simd8"])) == []
        assert removed(submit("a", targets=["gfx9", "simd8"]), target="gfx9") == ["gfx9/b.spv"]
    assert files() == ["a.spv", "gfx9/a.spv", "simd8/a.spv", "simd8/b.spv", "x.spv", "z.spv"]


def test_other_inputs_and_changed_files_stay():
    put("one/a.spv", "one/b.spv", "one/c.spv", "one/both.spv", "two/x.spv", "two/both.spv", "one-more/y.spv")
    for folder in ("one", "two", "one-more"):
        run(folder)
    put("out/b.spv", data=b"patched")
    for name in ("one/a.spv", "one/b.spv", "one/both.spv", "two/x.spv"):
        os.remove(name)
    assert run("one", project="other").removed == []
    written = run("one")
    assert (written.removed, written.changed) == (["out/a.spv"], ["out/b.spv"])
    assert files() == ["b.spv", "both.spv", "c.spv", "x.spv", "y.spv"]


def test_the_same_inputs_may_be_spelt_another_way(tmp_path, monkeypatch):
    put(*(f"old/in/{name}.spv" for name in "abcde"))
    run("old/in", out="old/out")
    os.rename("old", "new")
    monkeypatch.chdir("new")
    os.symlink("in", "alias")
    os.remove("in/a.spv")
    assert run(f"{tmp_path}/new/alias/").removed == ["out/a.spv"]
    put("in/b.spv", data=b"bad")
    assert run("in/b.spv").removed == ["out/b.spv"]
    assert run("in/c.spv", "in/d.spv").removed == []
    os.remove("in/d.spv")
    assert run("in/e.spv").removed == []
    assert run("in/c.spv").removed == ["out/d.spv"]


def test_permutations_and_targets():
    def configure(values):
        put("in/wavemill.toml", data=f"shader = [{{ path = 'a.comp', matrix = {{ A = {values} }} }}]".encode())

    put("in/a.comp")
    configure([1, 2])
    run("in", targets=["gfx9", "simd8"])
    run("in", targets=["simd16"])
    configure([1])
    assert sorted(run("in", targets=["gfx9", "simd32"]).removed) == ["out/gfx9/a.comp@A=2.spv"]
    assert run("in").removed == ["out/a.comp@A=2.spv"]
    assert "simd8/a.comp@A=2.spv" in files()


@pytest.mark.parametrize("out", ["in", "in/out"])
def test_outputs_inside_the_input_folder_are_no_inputs(out):
    put("in/a.comp", "in/b.comp")
    run("in", out=out)
    os.remove("in/b.comp")
    inputs = find_inputs(["in"])
    assert (inputs.files, inputs.skipped) == ([], [])
    assert run("in", out=out).removed == [f"{out}/b.comp.spv"]


def test_an_output_that_has_become_an_input_stays():
    put("in/a.spv", "in/b.spv")
    run("in")
    os.remove("in/a.spv")
    os.symlink("../out/a.spv", "in/link.spv")
    assert run("in").removed == []


def test_what_an_interrupted_command_wrote_is_removed_later():
    def interrupted(outputs):
        yield from outputs[:2]
        raise KeyboardInterrupt

    put("in/a.spv", "in/c.spv", "in/d.spv", "in/z.spv")
    run("in")
    put("in/a.spv", "in/b.spv", "in/c.spv", data=b"newer")
    os.remove("in/d.spv")
    with pytest.raises(KeyboardInterrupt):
        run("in", through=interrupted)
    assert files() == ["a.spv", "b.spv", "c.spv", "d.spv", "z.spv"]
    RECORD.write_bytes(RECORD.read_bytes() + b'["c.spv", "c.s')
    put("in/a.spv", "in/b.spv", "in/c.spv", data=b"bad")
    assert (run("in").changed, files()) == ([], ["z.spv"])


def test_commands_at_the_same_time_forget_nothing():
    def slowly(outputs):
        time.sleep(0.02)
        yield from outputs

    folders = [f"in{number}" for number in range(4)]
    put(*(f"{folder}/{folder}{name}.spv" for folder in folders for name in "ab"))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda folder: run(folder, through=slowly), folders))
        put(*(f"{folder}/{folder}a.spv" for folder in folders), data=b"bad")
        list(pool.map(lambda folder: run(folder, through=slowly), folders))
    assert files() == [f"{folder}b.spv" for folder in folders]


def test_no_record_leads_out_of_the_folder(tmp_path):
    put("in/a.spv", "outside/mine.spv", "out/forged.spv")
    run("in")
    os.symlink("../outside", "out/through")
    os.symlink("../outside/mine.spv", "out/link.spv")
    os.mkfifo("out/pipe")
    command, entry = map(json.loads, RECORD.read_text().splitlines())
    paths = ["../outside/mine.spv", f"{tmp_path}/outside/mine.spv", "through/mine.spv", "link.spv", "pipe", "..", ""]
    lines = []
    for path in [*paths, "a\0", "\ud800", 7, "./a.spv", "forged.spv"]:
        lines += [command, [path, "gone.spv", None, digest_of(b"good"), *entry[4:]]]
    RECORD.write_text("\n".join(["[" * 100_000, "null", *map(json.dumps, lines)]))
    assert run("in").removed == ["out/forged.spv"]
    assert (files("outside"), files()) == (["mine.spv"], ["a.spv", "link.spv"])

    RECORD.unlink()
    RECORD.symlink_to("../outside/mine.spv")
    run("in")
    assert Path("outside/mine.spv").read_bytes() == b"good"
