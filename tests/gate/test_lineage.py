"""Which commits may give the baseline, in real repositories and under the variables of each CI host."""

import json

import pytest

from tests.gate.helpers import commit, git
from wavemill.client.repository.lineage import read_lineage
from wavemill.model.errors import RequestError


def lineage(commit=None, base_branch=None):
    found = read_lineage(commit, None, base_branch, None)
    return found.branch, found.ancestors(has_edits=False), list(found.baseline_branches)


@pytest.fixture
def commits():
    git("init", "--initial-branch", "main")
    found = {name: commit(name) for name in ("root", "fork")}
    git("switch", "--create", "topic")
    found |= {name: commit(name) for name in ("topic1", "topic2")}
    git("switch", "main")
    found["later"] = commit("later")
    return found


@pytest.fixture
def variables(monkeypatch):
    def set_all(**values):
        for name, value in values.items():
            monkeypatch.setenv(name, str(value))

    return set_all


@pytest.fixture
def clone(workplace, monkeypatch):
    def enter(*options):
        git("clone", *options, f"file://{workplace}", "../clone")
        monkeypatch.chdir("../clone")

    return enter


def github_event(tmp_path, **event):
    (tmp_path / "event.json").write_text(json.dumps(event))
    return tmp_path / "event.json"


def test_outside_git_only_the_host_knows_an_ancestor(variables):
    assert (read_lineage(None, None, None, None).commit, lineage()) == ("local", (None, [], []))
    variables(CI_COMMIT_SHA="abc", CI_COMMIT_REF_NAME="main", CI_COMMIT_BEFORE_SHA="0" * 40)
    assert (read_lineage(None, None, None, None).commit, lineage()) == ("abc", ("main", [], []))
    variables(CI_COMMIT_BEFORE_SHA="bcd")
    assert lineage() == ("main", ["bcd"], [])
    variables(CI_COMMIT_REF_NAME="topic")
    assert lineage() == ("topic", ["bcd"], ["main", "master"])
    variables(CI_MERGE_REQUEST_DIFF_BASE_SHA="def", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="main")
    assert lineage() == ("topic", ["def"], [])


def test_a_branch_starts_from_its_merge_base_and_main_from_its_parent(commits):
    assert lineage() == ("main", [commits["fork"], commits["root"]], [])
    assert lineage(commits["fork"]) == (None, [commits["root"]], [])
    git("switch", "topic")
    assert lineage() == ("topic", [commits["fork"], commits["root"]], [])
    assert lineage(base_branch="topic")[1][0] == commits["topic1"]
    assert lineage("nightly-12") == lineage("--all") == (None, [], [])
    with pytest.raises(RequestError, match="does not know the base branch 'trunk'"):
        lineage(base_branch="trunk")


def test_edits_may_have_their_own_commit_for_a_baseline_only_on_the_base_branch(commits):
    assert read_lineage(None, None, None, None).ancestors(has_edits=True)[0] == commits["later"]
    git("switch", "topic")
    assert read_lineage(None, None, None, None).ancestors(has_edits=True)[0] == commits["fork"]


def test_main_may_be_ahead_of_its_remote(commits):
    git("update-ref", "refs/remotes/origin/main", commits["root"])
    assert lineage()[1] == [commits["fork"], commits["root"]]


def test_after_a_merge_the_first_parent_is_nearest(commits):
    git("merge", "--no-edit", "topic")
    assert lineage()[1][:3] == [commits["later"], commits["topic2"], commits["fork"]]


def test_the_default_branch_is_that_of_the_remote(commits, clone):
    git("branch", "--move", "trunk")
    clone()
    assert lineage() == ("trunk", [commits["fork"], commits["root"]], [])
    git("switch", "topic")
    assert lineage() == ("topic", [commits["fork"], commits["root"]], [])


@pytest.mark.parametrize(
    "host",
    [
        {},
        {"CI_COMMIT_REF_NAME": "topic", "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": "1" * 40},
        {"GITHUB_REF_NAME": "topic"},
        {"JENKINS_URL": "http://ci.invalid", "BRANCH_NAME": "topic"},
        {"BUILD_SOURCEBRANCH": "refs/heads/topic"},
    ],
    ids=["unknown", "gitlab", "github", "jenkins", "azure"],
)
def test_in_a_clone_of_one_branch_only_runs_of_the_base_branch_count(commits, clone, variables, host):
    git("switch", "topic")  # So that the clone takes it for the default.
    clone("--depth=20", "--branch=topic")
    variables(**host)
    branch, ancestors, baseline_branches = lineage()
    assert (branch, baseline_branches[0], "topic" in baseline_branches) == ("topic", "main", False)
    assert commits["fork"] in ancestors


def test_a_host_may_keep_another_branch_under_the_name_main(commits, variables):
    git("reset", "--hard", "topic")
    variables(GITHUB_REF_NAME="topic")
    assert lineage()[2] == ["main", "master"]


def test_a_branch_that_has_been_merged_since_is_not_its_own_baseline(commits):
    git("merge", "--no-edit", "topic")
    git("switch", "topic")
    assert lineage()[2] == ["main", "master"]


@pytest.mark.parametrize("depth", [(), ("--depth=1",)], ids=["whole", "shallow"])
@pytest.mark.parametrize("source", ["studio/game", "other/game"])
def test_a_pull_request_on_github_is_a_trial_merge(commits, clone, variables, tmp_path, depth, source):
    git("switch", "--create", "trial")
    git("merge", "--no-edit", "topic")
    clone(*depth, "--branch=trial")
    sides = {"head": {"repo": {"full_name": source}}, "base": {"repo": {"full_name": "studio/game"}, "sha": "1" * 40}}
    variables(GITHUB_SHA=git("rev-parse", "HEAD"), GITHUB_REF="refs/pull/3/merge", GITHUB_BASE_REF="main")
    variables(GITHUB_HEAD_REF="topic", GITHUB_EVENT_PATH=github_event(tmp_path, pull_request=sides))
    branch, ancestors, baseline_branches = lineage()
    assert (branch, baseline_branches) == ("topic" if source == "studio/game" else "other/game:topic", [])
    assert ancestors == [commits[name] for name in (["later"] if depth else ["later", "fork", "root"])]


def test_a_shallow_push_to_main_on_github_starts_from_the_push_before(commits, clone, variables, tmp_path):
    clone("--depth=1")
    variables(GITHUB_REF_NAME="main", GITHUB_EVENT_PATH=github_event(tmp_path, before=commits["fork"]))
    assert lineage() == ("main", [commits["fork"]], [])


@pytest.mark.parametrize(
    "host",
    [
        {"GITHUB_HEAD_REF": "main", "GITHUB_BASE_REF": "main"},
        {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "main", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"},
        {"JENKINS_URL": "http://ci.invalid", "CHANGE_BRANCH": "main", "CHANGE_TARGET": "main"},
        {"SYSTEM_PULLREQUEST_SOURCEBRANCH": "main", "SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main"},
    ],
    ids=["github", "gitlab", "jenkins", "azure"],
)
def test_a_forks_main_is_not_the_projects(commits, clone, variables, host):
    git("reset", "--hard", "topic")
    clone()
    variables(**host)
    assert lineage()[::2] == ("fork:main", ["main"])
    assert read_lineage(None, "main", None, None).branch == "fork:main"


def test_gitlab_knows_where_a_forks_branch_left_the_project(commits, clone, variables):
    git("reset", "--hard", "topic")
    clone()
    variables(CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="main", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="release")
    variables(CI_MERGE_REQUEST_SOURCE_PROJECT_PATH="other/game", CI_MERGE_REQUEST_PROJECT_PATH="studio/game")
    variables(CI_MERGE_REQUEST_DIFF_BASE_SHA=commits["fork"])
    assert lineage() == ("other/game:main", [commits["fork"], commits["root"]], [])
