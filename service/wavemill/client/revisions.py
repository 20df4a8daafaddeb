"""Which commit a run belongs to, and which run a commit means."""

import subprocess
from collections.abc import Sequence
from functools import partial

from wavemill.client.backend import Backend, all_items
from wavemill.errors import NotFoundError, RequestError
from wavemill.records import DEFAULT_COMMIT, DEFAULT_PROJECT, Run
from wavemill.text import check_label


def current_commit() -> str:
    try:
        git = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return DEFAULT_COMMIT
    return git.stdout.strip()


def newest_run(backend: Backend, project: str | None, commit: str, targets: Sequence[str] = ()) -> Run:
    """With no project given, the default project's run, or else that of the only project with this commit.

    Only runs that have all of `targets` count.
    """
    check_label("commit", commit)
    if project is not None:
        check_label("project", project)
    newest: dict[str, Run] = {}
    for run in all_items(partial(backend.list_runs, project, commit)):
        if run.state != "cancelled" and set(targets) <= set(run.targets):
            if run.project == (project or DEFAULT_PROJECT):
                return run
            newest.setdefault(run.project, run)
    if len(newest) > 1:
        raise RequestError(f"commit {commit} has runs in {', '.join(sorted(newest))}; choose one with --project")
    if not newest:
        where = f" in project {project}" * bool(project) + f" for {' and '.join(targets)}" * bool(targets)
        raise NotFoundError(f"there is no run of commit {commit}{where}")
    return newest.popitem()[1]
