"""Which run a commit means."""

from collections.abc import Sequence
from functools import partial

from wavemill.client.backend import Backend
from wavemill.client.repository.edits import current_edits
from wavemill.client.repository.git import resolve_revision
from wavemill.client.repository.lineage import current_commit
from wavemill.client.waiting import why_unfinished
from wavemill.model.commits import is_of_bisection
from wavemill.model.errors import NotFoundError, RequestError
from wavemill.model.paging import all_items
from wavemill.model.runs import DEFAULT_PROJECT, Run
from wavemill.model.text import check_label


def stored_commit(backend: Backend, project: str | None, spelling: str) -> str:
    """The spelling itself if a run has it; or else what git makes of it, as for `main` or `HEAD~1`."""
    check_label("commit", spelling)
    if backend.list_runs(project, spelling, None).items:
        return spelling
    return resolve_revision(spelling) or spelling


def newest_run(backend: Backend, project: str | None, commit: str | None, targets: Sequence[str] = ()) -> Run:
    """With no project given, the default project's run, or else that of the only project with this commit.

    Only runs that have all of `targets` count. With no commit it is the one checked out, and only then may the run be
    of uncommitted edits: those that the working tree has now.
    """
    commit, edits = (current_commit(), current_edits()) if commit is None else (commit, None)
    check_label("commit", commit)
    if project is not None:
        check_label("project", project)
    newest: dict[str, Run] = {}
    passed_over = ""
    untaken: Run | None = None
    for run in all_items(partial(backend.list_runs, project, commit)):
        if is_of_bisection(run):
            continue
        if run.edits not in (None, edits):
            passed_over = passed_over or f"; run {run.id} is of uncommitted edits to it"
        elif run.state == "cancelled":
            passed_over = passed_over or f"; {why_unfinished(run)}"
        elif set(targets) <= set(run.targets):
            if run.project == (project or DEFAULT_PROJECT):
                if backend.server or not _is_untaken(run):
                    return run
                untaken = untaken or run
            newest.setdefault(run.project, run)
    if untaken:
        return untaken
    if len(newest) > 1:
        raise RequestError(f"commit {commit} has runs in {', '.join(sorted(newest))}; choose one with --project")
    if not newest:
        where = f" in project {project}" if project else ""
        where += f" for {' and '.join(targets)}" if targets else ""
        raise NotFoundError(f"there is no run of commit {commit}{where}{passed_over}")
    return newest.popitem()[1]


def _is_untaken(run: Run) -> bool:
    """In the embedded store such a run was queued before runs had owners, and its command may be long dead."""
    return run.state == "running" and run.compiler_build is None and run.toolchain is None
