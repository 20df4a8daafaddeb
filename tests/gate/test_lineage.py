import pytest

from tests.gate.helpers import commit, git
from wavemill.client.lineage import read_lineage
from wavemill.errors import RequestError


def lineage(commit=None, base_branch=None):
    return read_lineage(commit, None, base_branch, None)


@pytest.fixture
def commits():
    git("init", "--initial-branch", "main")
    found = {name: commit(name) for name in ("root", "fork")}
    git("switch", "--create", "topic")
    found |= {name: commit(name) for name in ("topic1", "topic2")}
    git("switch", "main")
    found["later"] = commit("later")
    return found


def test_outside_git_there_are_no_ancestors(monkeypatch):
    assert lineage() == ("local", None, [])
    monkeypatch.setenv("CI_COMMIT_SHA", "abc")
    monkeypatch.setenv("CI_COMMIT_REF_NAME", "main")
    monkeypatch.setenv("CI_COMMIT_BEFORE_SHA", "0" * 40)
    assert lineage() == ("abc", "main", [])
    monkeypatch.setenv("CI_MERGE_REQUEST_DIFF_BASE_SHA", "def")
    assert lineage().ancestors == ["def"]


def test_a_branch_starts_from_its_merge_base_and_main_from_its_parent(commits):
    assert lineage() == (commits["later"], "main", [commits["fork"], commits["root"]])
    git("switch", "topic")
    assert lineage() == (commits["topic2"], "topic", [commits["fork"], commits["root"]])
    assert lineage(base_branch="topic").ancestors[0] == commits["topic1"]
    assert lineage("nightly-12") == lineage("nightly-12")._replace(branch=None, ancestors=[])
    assert lineage("--all").ancestors == []
    with pytest.raises(RequestError, match="does not know the base branch 'trunk'"):
        lineage(base_branch="trunk")


def test_main_may_be_ahead_of_its_remote(commits):
    git("update-ref", "refs/remotes/origin/main", commits["root"])
    assert lineage().ancestors == [commits["fork"], commits["root"]]


def test_a_pull_request_is_a_detached_merge(commits, monkeypatch):
    git("switch", "--detach")
    git("merge", "--no-edit", "topic")
    monkeypatch.setenv("GITHUB_HEAD_REF", "topic")
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    assert lineage()[1:] == ("topic", [commits["later"], commits["fork"], commits["root"]])
    monkeypatch.setenv("GITHUB_BASE_REF", "never-fetched")
    assert lineage().ancestors == []


def test_after_a_merge_the_first_parent_is_nearest(commits):
    git("merge", "--no-edit", "topic")
    assert lineage().ancestors[:3] == [commits["later"], commits["topic2"], commits["fork"]]
