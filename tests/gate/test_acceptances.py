"""Whom an acceptance covers, and for how long. Results are made up."""

import pytest

from tests.gate.made_up import standing

GOOD, BAD = {}, {"occupancy": 12}


class Line:
    """One commit after another, each gated against the one before: by its ancestors, or else by naming it."""

    def __init__(self, project, has_git):
        self.project, self.has_git, self.commits, self.gates = project, has_git, [], {}

    def add(self, commit, shader, other=GOOD):
        self.project.run(commit, {"a": shader, "b": other}, ancestors=self.commits[::-1] if self.has_git else [])
        self.commits.append(commit)
        if len(self.commits) > 1:
            self.gates[commit] = self.compare(commit, is_gate=True)["id"]
            return self.outcome(commit)

    def compare(self, commit, **options):
        before = self.commits[self.commits.index(commit) - 1]
        return self.project.compare(commit, None if self.has_git else before, **options)

    def read(self, commit):
        return self.project.api.get(f"comparisons/{self.gates[commit]}").json()

    def outcome(self, commit):
        return self.read(commit)["gate"]["outcome"]

    def accept(self, commit, **filters):
        return self.project.post(f"comparisons/{self.gates[commit]}/acceptances", 201, reason=commit, **filters)

    def withdraw(self, commit, **filters):
        return self.project.api.delete(f"comparisons/{self.gates[commit]}/acceptances", params=filters)


@pytest.fixture(params=[True, False], ids=["git", "labels"])
def line(project, request):
    line = Line(project, request.param)
    line.add("c1", GOOD)
    return line


def test_an_acceptance_does_not_reach_back(line):
    assert [line.add("c2", BAD), line.add("c3", GOOD), line.add("c4", BAD)] == ["fail", "pass", "fail"]
    assert line.accept("c4")["gate"]["outcome"] == "pass"
    assert line.outcome("c2") == "fail"
    line.project.run("c2", {"a": BAD, "b": GOOD}, ancestors=["c1"] if line.has_git else [])
    assert line.compare("c2")["gate"]["outcome"] == "fail"
    assert (line.outcome("c4"), line.compare("c4")["regressions"][0]["accepted"]) == ("pass", "c4")
    line.accept("c2")
    assert [line.read(commit)["regressions"][0]["accepted"] for commit in ("c2", "c4")] == ["c2", "c4"]


def test_the_same_loss_again_is_a_new_one(line):
    line.add("c2", BAD)
    line.accept("c2")
    assert [line.add("c3", BAD), line.add("c4", GOOD), line.add("c5", BAD)] == ["pass", "pass", "fail"]


def test_a_shader_that_keeps_failing_fails_every_gate_unless_it_is_accepted(line):
    assert [line.add("c2", "invalid"), line.add("c3", "invalid")] == ["fail", "fail"]
    assert line.read("c3")["gate"]["headline"].startswith("Commit c3 still fails on 1 shader (a) in fold, as c2 does")
    line.accept("c3")
    assert [line.add("c4", "invalid"), line.add("c5", "invalid"), line.outcome("c2")] == ["pass", "pass", "fail"]
    assert [line.add("c6", GOOD), line.add("c7", "invalid"), line.add("c8", "invalid")] == ["pass", "fail", "fail"]


def test_an_accepted_failure_does_not_cover_a_mismatch(line):
    line.add("c2", "invalid")
    line.accept("c2")
    assert [line.add("c3", "invalid"), line.add("c4", "mismatch")] == ["pass", "fail"]


def test_an_acceptance_can_be_withdrawn_in_part_and_from_a_later_commit(line):
    line.add("c2", "invalid", BAD)
    line.accept("c2")
    assert line.add("c3", "invalid", BAD) == "pass"
    assert "no such accepted regression" in line.withdraw("c3", shader="b").json()["detail"]
    assert standing(line.withdraw("c3").json()) == standing(line.read("c2")) == [("failed", "a")]
    assert standing(line.withdraw("c2", metric="occupancy").json()) == [("failed", "a"), ("occupancy", "b")]
    assert line.accept("c2")["gate"]["outcome"] == line.outcome("c3") == "pass"


def test_a_rule_cannot_be_withdrawn(local):
    local.run("a", {"a": GOOD})
    number = local.compare(local.run("b", {"a": BAD}), "a", accept=[{"reason": "ruled"}])["id"]
    assert "remove it from wavemill.toml" in local.api.delete(f"comparisons/{number}/acceptances").json()["detail"]


def test_an_acceptance_follows_a_branch_through_a_squash(project):
    def gate(commit, occupancy, *ancestors):
        project.run(commit, {"a": {"occupancy": occupancy}}, ancestors=list(ancestors))
        return project.compare(commit)

    project.run("m1", {"a": {}})
    path = f"comparisons/{gate('topic1', 12, 'm1')['id']}/acceptances"
    assert "reason is empty" in project.post(path, 422, reason=" ")["detail"]
    assert "no such regression" in project.post(path, 422, reason="why", shader="b")["detail"]
    assert project.post(path, 201, reason="soft shadows")["gate"]["outcome"] == "pass"
    gate("m2", 16, "m1")
    assert gate("topic2", 12, "m2", "m1")["regressions"][0]["accepted"] == "soft shadows"
    assert standing(gate("worse", 10, "m2", "m1")) == [("occupancy", "a")]
    assert gate("squashed", 12, "m2", "m1")["gate"]["outcome"] == "pass"
    gate("mended", 16, "squashed", "m2", "m1")
    assert standing(gate("again", 12, "mended", "squashed", "m2", "m1")) == [("occupancy", "a")]


def test_a_failure_stays_accepted_after_its_branch_is_merged(local):
    def gate(commit, *ancestors):
        local.run(commit, {"a": "invalid", "b": GOOD}, ancestors=list(ancestors))
        return local.compare(commit, is_gate=True)

    local.run("m1", {"a": GOOD, "b": GOOD})
    local.post(f"comparisons/{gate('topic1', 'm1')['id']}/acceptances", 201, reason="being rewritten")
    later = gate("topic2", "m1"), gate("merge", "m1", "topic2", "topic1"), gate("m3", "merge", "m1", "topic2", "topic1")
    assert [comparison["gate"]["outcome"] for comparison in later] == ["pass"] * 3


def test_accepting_uncommitted_edits_does_not_accept_their_commit(local):
    local.run("m1", {"a": GOOD})
    committed = local.compare(local.run("t1", {"a": BAD}, ancestors=["m1"]))["id"]
    edited = local.compare(local.run("t1", {"a": BAD}, ancestors=["m1"], edits="some"))["id"]
    local.post(f"comparisons/{edited}/acceptances", 201, reason="trying")
    assert local.api.get(f"comparisons/{committed}/gate").json()["outcome"] == "fail"
