"""Which runs a request to compare means."""

from collections.abc import Sequence

from wavemill.callers import Caller
from wavemill.errors import NotFoundError, RequestError
from wavemill.gate.records import ComparisonRequest
from wavemill.gate.wording import counted, short_commit
from wavemill.records import Run
from wavemill.store.database import Database
from wavemill.store.reports.queries import get_run, read_runs
from wavemill.store.tables import projects, runs
from wavemill.text import check_label
from wavemill.toolchain_ids import is_spirv_opt

_ABBREVIATIONS = range(7, 13)


def choose_runs(database: Database, request: ComparisonRequest, caller: Caller) -> tuple[Run, Run]:
    """The base and the head, both finished."""
    check_label("project", request.project)
    if isinstance(request.head, int):
        head = get_run(database, request.head, caller)
    else:
        caller.require_project(request.project)
        head = _runs_of(database, request.project, request.head)[0]
    _require_finished("head", head)
    if request.base is None:
        return _baseline(database, head), head
    if isinstance(request.base, int):
        base = get_run(database, request.base, caller)
    else:
        candidates = _runs_of(database, head.project, request.base)
        base = max(candidates, key=lambda run: (run.id != head.id, run.state == "finished", *_likeness(run, head)))
    _require_finished("base", base)
    return base, head


def shared_targets(base: Run, head: Run) -> list[str | None]:
    """None is portable output."""
    if not base.targets and not head.targets:
        return [None]
    return [target for target in head.targets if target in base.targets]


def commit_spellings(commits: Sequence[str]) -> dict[str, int]:
    """Each with its place in the list. A run may have been submitted under an abbreviated hash."""
    places: dict[str, int] = {}
    for place, commit in enumerate(commits):
        lengths = _ABBREVIATIONS if short_commit(commit) != commit else ()
        for spelling in (commit, *(commit[:length] for length in lengths)):
            places.setdefault(spelling, place)
    return places


def _runs_of(database: Database, project: str, commit: str) -> list[Run]:
    check_label("commit", commit)
    found = read_runs(
        database, projects.c.name == project, runs.c.commit.in_(commit_spellings([commit])), runs.c.state != "cancelled"
    )
    if not found:
        raise NotFoundError(f"there is no run of commit {commit} in project {project}")
    return found


def _baseline(database: Database, head: Run) -> Run:
    """A project may run each commit for several targets or with both compilers, so only runs like the head count."""
    missing = f"commit {short_commit(head.commit)} has no baseline"
    if not head.ancestors:
        raise NotFoundError(
            f"{missing}: run {head.id} records no ancestors, as happens outside git, in a shallow clone and for a "
            "first commit; name a base"
        )
    distances = commit_spellings(head.ancestors)
    of_ancestors = projects.c.name == head.project, runs.c.commit.in_(distances), runs.c.state == "finished"
    candidates = [
        run
        for run in read_runs(database, *of_ancestors, runs.c.id != head.id)
        if shared_targets(run, head) and is_spirv_opt(run.toolchain) == is_spirv_opt(head.toolchain)
    ]
    if not candidates:
        raise NotFoundError(
            f"{missing}: project {head.project} has no finished run, for these targets and this kind of toolchain, of "
            f"its {counted(len(head.ancestors), 'ancestor')} from {short_commit(head.ancestors[0])} back"
        )
    return max(candidates, key=lambda run: (-distances[run.commit], *_likeness(run, head)))


def _likeness(run: Run, head: Run) -> tuple[int, ...]:
    """Among equals, the newest."""
    same_kind = is_spirv_opt(run.toolchain) == is_spirv_opt(head.toolchain)
    same_options = run.passes == head.passes, run.env == head.env, run.verify == head.verify
    return len(shared_targets(run, head)), same_kind, *same_options, run.id


def _require_finished(side: str, run: Run) -> None:
    if run.state != "finished":
        settled = f"{run.counts.ok + run.counts.failed:,} of {run.counts.total:,} jobs"
        state = "is unfinished" if run.state == "running" else "was cancelled"
        raise RequestError(f"the {side}, run {run.id} of commit {short_commit(run.commit)}, {state} ({settled})")
