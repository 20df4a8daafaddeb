"""A run goes to a file and into another store, whole or not at all."""

import json
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.gate.helpers import in_process
from tests.gate.made_up import Project
from tests.gate.made_up_gpus import Fleet
from wavemill.model.digests import digest_of
from wavemill.model.runs import Trial
from wavemill.store.gating.figures import find_profiles, put_profiles, read_attempts
from wavemill.store.reads.queries import get_run
from wavemill.store.registered_toolchains import add_toolchain, list_toolchains
from wavemill.store.schema import open_database

RELEASED = sorted(Path(__file__).with_name("exports").glob("*.wavemill"))
"""One for each schema that was released. Each has a source with an include, a module, and a source that fails."""


@pytest.fixture
def here(home):
    with closing(open_database(str(home / "wavemill.db"))) as database:
        yield Fleet(database)


def test_an_imported_run_is_a_baseline_and_spares_the_work(here, tmp_path, monkeypatch, capsys):
    shaders = {"a.spv": {}, "b.spv": {"gpu": {"vgprs": 64}}}
    here.run("other", {"unrelated.spv": {"gpu": {"vgprs": 8}}})
    add_toolchain(here.database, "wavec", b"unused", "unused", [], Trial())
    run = get_run(here.database, here.run("a", shaders, captured={"both": ["a.spv", "b.spv"]}, project="game"))
    key = read_attempts(here.database, run)["a.spv", None].work.profile_key(run.compiler_build)
    put_profiles(here.database, {key: [["ssa", 5]], "0" * 64: []})
    assert "run 2 of commit a in project game" in in_process(capsys, "export", "--commit=a", "-o", "new/a b")[0]

    monkeypatch.setenv("WAVEMILL_HOME", str(tmp_path / "there"))
    assert in_process(capsys, "import", "new/a b", "new/a b")[0].count("Imported run 1 of commit a") == 2
    with closing(open_database(str(tmp_path / "there/wavemill.db"))) as database:
        there = Fleet(database)
        assert there.api.get("runs/1/jobs").json() == here.api.get("runs/2/jobs").json()
        assert find_profiles(database, [key, "0" * 64]).keys() == {key} and not list_toolchains(database).items
        shaders["b.spv"] = {"gpu": {"occupancy": 8}}
        head = there.run("b", shaders, captured={"both": ["a.spv", "b.spv"]}, project="game", ancestors=["a"])
        comparison = there.compare(head)
        assert [(found["metric"], found["shader"]) for found in comparison["regressions"]] == [("occupancy", "b.spv")]
        assert comparison["remeasured_base_id"] is None


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.stem)
def test_the_files_of_earlier_releases_open(file, here, capsys):
    in_process(capsys, "import", file)
    jobs = {job["name"]: job for job in here.api.get("runs/1/jobs").json()["items"]}
    assert {name: job["status"] for name, job in jobs.items()} == {"a.comp": "ok", "b.spv": "ok", "c.comp": "failed"}
    assert digest_of(here.api.get("runs/1/jobs/1/output").content) == jobs["a.comp"]["output_digest"]
    assert jobs["a.comp"]["source"]["front_end"] and jobs["b.spv"]["lint"]["warnings"]
    # Nothing is lost on the way in or out.
    in_process(capsys, "export", "--run", 1, "-o", "again")
    before, after = zipfile.ZipFile(file), zipfile.ZipFile("again")
    assert set(before.namelist()) <= set(after.namelist())
    counts = [json.loads(archive.read("manifest.json"))["rows"] for archive in (before, after)]
    assert counts[0].items() <= counts[1].items()


def replacing(member, old, new):
    def change(members):
        assert old in members[member]
        members[member] = members[member].replace(old, new)

    return change


def without_the_last_job(members):
    for table in ("jobs", "sources", "source_blobs", "job_sources"):
        name, key = f"tables/{table}.jsonl", "id" if table == "jobs" else "job_id"
        lines = [line for line in members[name].splitlines(keepends=True) if json.loads(line)[key] != 3]
        members[name] = b"".join(lines)
        manifest = json.loads(members["manifest.json"])
        manifest["rows"][table] = len(lines)
        members["manifest.json"] = json.dumps(manifest)


DAMAGE = {
    "no item named 'manifest.json'": lambda members: members.pop("manifest.json"),
    "a newer Wavemill made it": replacing("manifest.json", b'"0010"', b'"9999"'),
    "past the limit of 1 MiB": lambda members: members.update(padding=bytes(2 << 20)),
    "does not match its digest": lambda members: members.update({min(members): b"other"}),
    "another number of rows": lambda members: members.update({"tables/findings.jsonl": b""}),
    "recursion": lambda members: members.update({"tables/projects.jsonl": b"[" * 100_000 + b"\n"}),
    "no int": replacing("tables/runs.jsonl", b'"total":3', b'"total":"3"'),
    "FOREIGN KEY": replacing("tables/jobs.jsonl", b'"result_key":"', b'"result_key":"0'),
    "targets": replacing("tables/runs.jsonl", b'"targets":[]', b'"targets":[1]'),
    "must be a relative path": replacing("tables/jobs.jsonl", b'"output_name":"', b'"output_name":"../'),
    "2 of its run's 3 jobs": without_the_last_job,
}


def test_a_damaged_file_is_refused_and_leaves_nothing(here, capsys):
    def refusal():
        return in_process(capsys, "import", "bad", "--max-unpacked", 1, status=2)[1]

    for data in (b"", RELEASED[0].read_bytes()[:-100]):
        Path("bad").write_bytes(data)
        assert "cannot import bad: it is damaged, or is no file" in refusal()
    for words, damage in DAMAGE.items():
        with zipfile.ZipFile(RELEASED[0]) as good, zipfile.ZipFile("bad", "w", zipfile.ZIP_DEFLATED) as bad:
            damage(members := {name: good.read(name) for name in good.namelist()})
            for name, data in members.items():
                bad.writestr(name, data)
        assert words in refusal()
    assert not here.api.get("projects").json()["items"]


def test_what_cannot_be_exported(here, capsys, monkeypatch):
    Project.run(here, "a", {"a.spv": {}}, finish=False)
    assert "run 1 is running" in in_process(capsys, "export", "--run=1", "-o", "file", status=2)[1]
    monkeypatch.setenv("WAVEMILL_SERVER", "unused")
    assert "embedded store" in in_process(capsys, "export", "-o", "file", status=2)[1]
    assert not [*Path().iterdir()]
