"""What may not change a commit's baseline, outputs or verdict, through the real commands and the pages."""

import json
import re
from pathlib import Path

import pytest

import wavemill as package
from tests.dashboard.history import Site
from tests.gate.helpers import chain, commit, crowded, gate, git
from tests.gate.made_up import Project
from tests.service.helpers import wavemill, write_files
from wavemill.store.schema import open_database

RUN = "shaders", "--no-verify", "-j", 1


@pytest.fixture
def repository(workplace, store):
    write_files(workplace / "shaders", {"a.spv": crowded(4), "b.spv": chain(3)})
    git("init", "--initial-branch", "main")
    first = commit()
    wavemill("run", *RUN, "-o", "../clean")
    return first


def test_an_empty_commit_does_not_turn_a_shallow_pipeline_green(repository, workplace, monkeypatch):
    git("switch", "--create", "topic")
    write_files(workplace / "shaders", {"a.spv": crowded(100)})
    before = repository
    for push in ("regress", "nothing"):
        monkeypatch.chdir(workplace)
        pushed = commit(push)
        git("clone", "--depth=20", "--branch=topic", f"file://{workplace}", f"../{push}")
        monkeypatch.chdir(f"../{push}")
        git("switch", "--detach")
        variables = {"DEFAULT_BRANCH": "main", "COMMIT_REF_NAME": "topic", "COMMIT_BEFORE_SHA": before}
        for name, value in variables.items():
            monkeypatch.setenv(f"CI_{name}", value)
        assert gate(*RUN, status=1)["base"]["commit"] == repository
        before = pushed


def test_uncommitted_edits_are_recorded_apart(repository, workplace):
    write_files(workplace / "shaders", {"a.spv": crowded(100)})
    text, notes = wavemill("gate", *RUN, status=1)
    assert "shaders/a.spv is not as committed" in notes and text.startswith("FAIL: Run 2, of uncommitted edits to")
    wavemill("fetch", "--commit", repository, "-o", "../committed")
    wavemill("fetch", "-o", "../edited")
    clean, committed, edited = (Path("..", name, "a.spv").read_bytes() for name in ("clean", "committed", "edited"))
    assert committed == clean != edited
    git("switch", "--create", "topic")
    commit()
    assert gate(*RUN, status=1)["base"]["id"] == gate("--base", "main", status=1)["base"]["id"] == 1
    assert [point["run_id"] for point in json.loads(wavemill("history", "--json")[0])["points"]] == [1, 3]
    wavemill("prune", "--older-than", 0, "--keep", 2)
    assert gate(status=1)["base"]["id"] == 1


def test_a_run_of_some_shaders_does_not_replace_the_baseline(project):
    whole = project.run("m1", {"a": {}, "b": {}})
    project.run("m1", {"a": {}})
    project.run("m2", {"a": {}, "b": {"occupancy": 8}}, ancestors=["m1"])
    for base in (None, "m1"):
        comparison = project.compare("m2", base)
        assert (comparison["base"]["id"], comparison["gate"]["outcome"]) == (whole, "fail")


def test_a_baseline_that_was_passed_over_is_explained(local):
    local.run("m1", {"a": {}}, branch="main", edits="some")
    local.run("t1", {"a": {}}, branch="topic")
    local.run("m2", {"a": {}}, ancestors=["m1"])
    local.run("t2", {"a": {}}, ancestors=["t1"], baseline_branches=["main"])
    assert "run 1 is of uncommitted edits" in local.compare("m2", status=404)["detail"]
    assert "on main; the clone does not show" in local.compare("t2", status=404)["detail"]


def test_an_inconclusive_gate_fails_unless_that_is_allowed(store, home):
    database = open_database(str(home / "wavemill.db"))
    Project(database).run("a", {"a": "invalid"})
    database.close()
    sides = "--base", "a", "--head", "a"
    assert gate(*sides, status=1)["regressions"][0]["also_in_base"]
    Path("wavemill.toml").write_text('[[accept]]\nreason = "known"')
    assert gate(*sides, status=2)["gate"]["outcome"] == "inconclusive"
    gate(*sides, "--no-strict")
    gate(*sides, command="compare")
    gate(*sides, "--strict", command="compare", status=2)


def test_the_commands_say_which_comparisons_are_gates_and_withdraw_acceptances(repository, workplace):
    write_files(workplace / "shaders", {"a.spv": crowded(100)})
    commit()
    failed = gate(*RUN, status=1)
    assert (failed["is_gate"], gate(command="compare")["is_gate"]) == (True, False)
    assert "now reads PASS" in wavemill("accept", failed["id"], "--reason", "why")[0]
    assert "now reads FAIL" in wavemill("withdraw", failed["id"], "--metric", "occupancy")[0]
    with package.Client("") as client:
        assert (client.gate(2).is_gate, client.compare(2).is_gate) == (True, False)
        assert not any(found.accepted for found in client.withdraw(failed["id"]).regressions)


def test_only_another_gate_of_a_commit_replaces_its_mark(database):
    site = Site(database)
    good, bad = {"a": 0.1}, {"a": [0.1, {"instructions": 40}]}

    def run(commit, shaders, **options):
        return site.run(commit, shaders, build="one", **options)

    def marks():
        return {
            moment["label"]: moment["marks"] for moment in site.timeline("/project?name=default&target=")["moments"]
        }

    def verdict_on_page(run_id):
        return re.search('id="gate">.*?</ul>', site.client.get(f"/runs/{run_id}").text, re.DOTALL)[0]

    m1, m2, m3 = run("m1", good), run("m2", bad), run("m3", bad)
    failed = site.compare(m1, m2)
    site.compare(m2, m3)
    site.compare(m3, m2, is_gate=False)
    again = run("m2", bad)
    edited = run("m2", good, edits="some")
    site.compare(m1, edited)
    site.compare(run("m1", good, targets=["gfx9"]), run("m2", good, targets=["gfx9"]))
    assert marks() == {"m1": [], "m2": ["fail"], "m3": []}
    assert "worsens instructions" in verdict_on_page(m2) == verdict_on_page(again)
    assert "no regression" in verdict_on_page(edited)
    assert site.client.get(f"/runs/{edited}/shader", params={"name": "a"}).status_code == 200

    path = f"/api/v1/comparisons/{failed}/acceptances"
    site.client.post(path, json={"reason": "why"})
    assert marks()["m2"] == ["accepted"]
    site.client.delete(path)
    assert marks()["m2"] == ["fail"]
    site.compare(m3, again)
    assert marks()["m2"] == []
