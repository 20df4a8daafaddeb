"""Where a run stands in its repository's history, from git and from the variables of GitHub Actions and GitLab CI."""

import os
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from wavemill.errors import RequestError
from wavemill.limits import MAX_ANCESTORS
from wavemill.records import DEFAULT_COMMIT

_COMMIT_VARIABLES = ("GITHUB_SHA", "CI_COMMIT_SHA")
_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME")
_TARGET_VARIABLES = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_DEFAULT_BRANCH")
_KNOWN_BASE_VARIABLES = ("CI_MERGE_REQUEST_DIFF_BASE_SHA", "CI_COMMIT_BEFORE_SHA")
_DEFAULT_BRANCHES = ("origin/HEAD", "main", "master")


class Lineage(NamedTuple):
    commit: str
    branch: str | None
    ancestors: list[str]
    """The commits that may give the baseline, nearest first."""


def current_commit() -> str:
    return resolve_revision("HEAD") or _variable(_COMMIT_VARIABLES) or DEFAULT_COMMIT


def resolve_revision(spelling: str) -> str | None:
    return _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{spelling}^{{commit}}")


def read_lineage(
    commit: str | None, branch: str | None, base_branch: str | None, ancestors: Sequence[str] | None
) -> Lineage:
    """Fills in what was not given. A commit that git does not know, such as `nightly-12`, has no ancestors."""
    checked_out = current_commit()
    revision = checked_out if commit is None else resolve_revision(commit)
    is_checked_out = checked_out in (revision, commit)
    if branch is None and is_checked_out:
        branch = _variable(_BRANCH_VARIABLES) or _current_branch()
    if not ancestors:
        ancestors = _from_git(revision, base_branch) if revision and revision != DEFAULT_COMMIT else []
    if not ancestors and is_checked_out and (known := _variable(_KNOWN_BASE_VARIABLES)) and known.strip("0"):
        ancestors = [known]
    return Lineage(checked_out if commit is None else commit, branch, list(ancestors))


def _from_git(revision: str, base_branch: str | None) -> list[str]:
    """The merge base and its ancestors. A commit on the base branch is its own merge base, and is left out."""
    named = base_branch or _variable(_TARGET_VARIABLES)
    names = [named] if named else _DEFAULT_BRANCHES
    spellings = [spelling for name in names for spelling in (f"origin/{name}", name)]
    if _current_branch() in names:  # It may be ahead of its remote.
        spellings = ["HEAD"]
    tip = next(filter(None, map(resolve_revision, spellings)), None)
    if tip is None and base_branch:
        raise RequestError(f"git does not know the base branch {base_branch!r}; fetch it first")
    if tip is None and named and named != _variable(_BRANCH_VARIABLES):
        return []  # The branch's own earlier commits would be the wrong baseline.
    start = _git("merge-base", revision, tip) if tip else revision
    if start is None:
        return []
    listing = _git("rev-list", "--parents", f"--max-count={10 * MAX_ANCESTORS}", start) or ""
    parents = {commit: rest for commit, *rest in map(str.split, listing.splitlines())}
    nearest_first, seen = [start], {start}
    for commit in nearest_first:
        nearest_first += [parent for parent in parents.get(commit, ()) if parent not in seen]
        seen.update(parents.get(commit, ()))
    return [commit for commit in nearest_first if commit != revision][:MAX_ANCESTORS]


def _current_branch() -> str | None:
    return _git("symbolic-ref", "--short", "--quiet", "HEAD")


def _variable(names: Sequence[str]) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)


def _git(*arguments: str) -> str | None:
    try:
        git = subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace", check=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
    return git.stdout.strip() or None
