"""`wavemill bisect` in real repositories."""

import json
import os
import signal
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import pytest

from support.servers import wait_until
from tests.gate.helpers import chain, commit, git
from tests.service.helpers import descendants, finish, server, start, wait_for_exit, wavemill, write_files
from wavemill.cli.bisect import _line
from wavemill.client.repository.git import merged_lines
from wavemill.client.repository.worktree import Worktree
from wavemill.model.errors import RequestError
from wavemill.store.gating.candidates import runs_of_commit
from wavemill.store.schema import open_database

QUICK = "--no-verify", "-j", 1
UNMEASURED = b"[time]\nenabled = false\n[thresholds]\npeak_bytes = false\n"
COMPILER = """#!/bin/sh
# {version}
module=$(/usr/bin/base64 -w0)
[ ${{#module}} -gt {limit} ] && echo "error: it is too long" >&2 && exit 1
echo $module | /usr/bin/base64 -d
"""


@pytest.fixture(autouse=True)
def repository(store, tmp_path, monkeypatch):
    git("init", "--initial-branch", "main")
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setattr(tempfile, "tempdir", None)


def state():
    files = {path: path.read_bytes() for path in map(Path, (".git/config", ".git/HEAD"))}
    return (
        files,
        git("status", "--porcelain"),
        git("worktree", "list"),
        git("show-ref"),
        os.listdir(os.environ["TMPDIR"]),
    )


def test_shaders_are_followed_into_a_merged_branch_and_the_user_is_not_disturbed(workplace, home):
    def change(subject, **lengths):
        write_files(workplace, {f"my shaders/{name}.spv": chain(length) for name, length in lengths.items()})
        return commit(subject)

    change("start", a=10, b=10)
    git("tag", "--annotate", "--message", "v1", "v1")
    git("switch", "--create", "side")
    culprit = change("Lengthen a", a=200)
    git("switch", "main")
    stored = change("unrelated", b=50)
    wavemill("run", "my shaders", *QUICK)
    git("merge", "side")
    git("bisect", "start", "--no-checkout", "HEAD", "v1")
    write_files(workplace, {"my shaders/a.spv": b"an edit"})
    before = state()
    stdout, stderr = wavemill("bisect", workplace / "my shaders", "--good", "v1", *QUICK)
    assert stdout.startswith(f"First bad commit: {culprit[:10]} Lengthen a\nCommit {culprit[:10]} worsens instructions")
    assert f"{stored[:10]} has the stored run 1" in stderr
    assert state() == before
    with closing(open_database(str(home / "wavemill.db"))) as database:
        assert runs_of_commit(database, "default", culprit) == []


def test_a_compiler_is_built_only_where_a_server_has_none_of_it(workplace, tmp_path, monkeypatch):
    commits = []
    for number, limit in enumerate([9999, 9999, None, 9999, 1500, 1500]):
        (workplace / "tool.sh").write_text(COMPILER.format(version=number, limit=limit) if limit else "")
        commits.append(commit(f"version {number}"))
    write_files(workplace, {"shaders/a.spv": chain(1), "shaders/b.spv": chain(100), "wavemill.toml": UNMEASURED})
    monkeypatch.setenv("WAVEMILL_ALLOW_TOOLCHAINS", "1")
    for name in ("WAVEMILL_ADMIN_TOKEN", "WAVEMILL_TOKEN"):
        monkeypatch.setenv(name, "a token for tests")
    log = tmp_path / "builds"
    build = f"git rev-parse HEAD >> '{log}'; test -s tool.sh && install -D tool.sh out/opt-$(wc -l < '{log}')"
    with server(tmp_path / "log", "-j", 1) as (_, url):
        arguments = "bisect", "shaders", "--build", build, "--toolchain", "out/opt-* -O", "--server", url, *QUICK
        answer = json.loads(wavemill(*arguments, "--good", commits[0], "--json")[0])
        assert (answer["outcome"], answer["commit"], answer["subject"]) == ("found", commits[4], "version 4")
        assert answer["regression"]["shader"] == "b.spv"
        assert [step["commit"] for step in answer["steps"] if step["verdict"] == "skipped"] == [commits[2]]
        builds = log.read_text().split()
        assert len(builds) == len(set(builds))
        stdout, _ = wavemill(*arguments, "--good", commits[0], "--bad", commits[3], status=2)
        assert "nothing to bisect" in stdout and log.read_text().split() == builds


def test_an_interrupt_ends_the_build_and_leaves_nothing(workplace, tmp_path):
    commit()
    commit()
    before, started = state(), tmp_path / "started"
    arguments = "bisect", ".", "--good", "HEAD~", "--build", f"sleep 60 & touch '{started}'; wait"
    # A shell ignores SIGINT in a background job, and the test run may be one.
    process = start(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(started.exists, "the build")
    children = descendants(process.pid)
    process.send_signal(signal.SIGINT)
    finish(process, 130)
    wait_for_exit(children)
    assert state() == before


def test_a_worktree_has_each_commits_submodule_and_keeps_what_was_built(workplace, tmp_path, monkeypatch):
    commits = []
    git("init", "library")
    for text in (b"one", b"two"):
        with chdir("library"):
            write_files(Path(), {"file": text})
            commit()
        commits.append(commit())
    git("update-index", "--cacheinfo", f"160000,{'1' * 40},library")
    git("commit", "--message", "a version that nobody has")
    before = state(), git("-C", "library", "worktree", "list")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_INDEX_FILE", str(workplace / ".git/index"))
        with closing(Worktree()) as worktree:
            for each in commits[::-1]:
                assert worktree.check_out(each) == []
                worktree.build("cat library/file >> built")
                assert worktree.check_out(git("rev-parse", "HEAD")) == ["library"]
                assert os.listdir(worktree.place_of("library")) == []
            assert Path(worktree.place_of("built")).read_text() == "twoone"
            assert worktree.place_of("../outside") == str(tmp_path / "outside")
            with pytest.raises(RequestError, match="status 3: no rule"):
                worktree.build("echo no rule >&2; exit 3")
    assert (state(), git("-C", "library", "worktree", "list")) == before


def test_a_range_goes_from_an_ancestor_along_first_parents():
    root = commit("root")
    git("switch", "--create", "side")
    side = commit("side")
    git("switch", "main")
    main = commit("main")
    git("merge", "side")
    merge = git("rev-parse", "HEAD")
    assert _line(root, "HEAD") == [root, main, merge] and _line("side", "HEAD") == [side, merge]
    assert merged_lines(main, merge) == [[root, side]]
    for good, bad, cause in ((merge, root, "after it"), (side, main, f"part at {root[:10]}"), ("v9", main, "'v9'")):
        with pytest.raises(RequestError, match=cause):
            _line(good, bad)
