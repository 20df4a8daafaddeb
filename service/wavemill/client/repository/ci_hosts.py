"""What a CI host's variables say about the commit that it has checked out."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from wavemill.client.repository.git import first_parent, resolve_revision

_SOME_FORK = "fork"


class CiJob(NamedTuple):
    commit: str | None = None
    branch: str | None = None
    default_branch: str | None = None
    previous_commit: str | None = None
    """Where the branch stood before this push."""
    target_branch: str | None = None
    """This and the rest are set only for a pull request."""
    target_commit: str | None = None
    fork: str | None = None


def read_ci_job() -> CiJob:
    job = next((job for read in (_github, _gitlab, _jenkins, _azure) if any(job := read())), CiJob())
    # No branch is merged into itself, so that is a fork's even if the host does not say so.
    if job.target_branch and job.branch == job.target_branch and not job.fork:
        return job._replace(fork=_SOME_FORK)
    return job


def github_event() -> Any:
    path = _variable("GITHUB_EVENT_PATH")
    return json.loads(Path(path).read_bytes()) if path and os.path.isfile(path) else {}


def _github() -> CiJob:
    event = github_event()
    job = CiJob(
        commit=_variable("GITHUB_SHA"),
        branch=_variable("GITHUB_HEAD_REF", "GITHUB_REF_NAME"),
        default_branch=_field(event, "repository", "default_branch"),
        previous_commit=_real_commit(_field(event, "before")),
        target_branch=_variable("GITHUB_BASE_REF"),
    )
    if not job.target_branch:
        return job
    source, target = (_field(event, "pull_request", side, "repo", "full_name") for side in ("head", "base"))
    # By default it checks out a trial merge, whose first parent can be newer than the commit that the event names.
    is_merge = (_variable("GITHUB_REF") or "").startswith("refs/pull/") and resolve_revision("HEAD") == job.commit
    target_commit = first_parent("HEAD") if is_merge else _field(event, "pull_request", "base", "sha")
    return job._replace(target_commit=target_commit, fork=None if source == target else source or _SOME_FORK)


def _gitlab() -> CiJob:
    source = _variable("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH")
    return CiJob(
        commit=_variable("CI_COMMIT_SHA"),
        branch=_variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME"),
        default_branch=_variable("CI_DEFAULT_BRANCH"),
        previous_commit=_real_commit(_variable("CI_COMMIT_BEFORE_SHA")),
        target_branch=_variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
        # The first is set only for a trial merge.
        target_commit=_variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        fork=None if source == _variable("CI_MERGE_REQUEST_PROJECT_PATH") else source,
    )


def _jenkins() -> CiJob:
    if not _variable("JENKINS_URL"):  # Its other names are too common to be a sign of it.
        return CiJob()
    return CiJob(
        branch=_variable("CHANGE_BRANCH", "BRANCH_NAME"),
        target_branch=_variable("CHANGE_TARGET"),
        fork=_variable("CHANGE_FORK"),
    )


def _azure() -> CiJob:
    branch = _variable("SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH")
    target = _variable("SYSTEM_PULLREQUEST_TARGETBRANCH")
    return CiJob(
        branch=branch and branch.removeprefix("refs/heads/"),
        target_branch=target and target.removeprefix("refs/heads/"),
        fork=_SOME_FORK if _variable("SYSTEM_PULLREQUEST_ISFORK") == "True" else None,
    )


def _variable(*names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)


def _field(value: Any, *path: str) -> str | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else None


def _real_commit(commit: str | None) -> str | None:
    """Hosts write zeros where there is none."""
    return commit if commit and commit.strip("0") else None
