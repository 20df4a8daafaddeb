"""Where a run stands in its repository's history, and so which commits may give its baseline.

They are commits of the base branch only. If a branch's own commits counted, any further push would turn a failed gate
into a pass. Where git cannot tell the two apart, the store does, by the branch that each run recorded.
"""

from collections.abc import Sequence
from typing import NamedTuple

from wavemill.client.repository.ci_hosts import CiJob, read_ci_job
from wavemill.client.repository.git import current_branch, git, history, remote_default_branch, resolve_revision
from wavemill.config.observations import observed
from wavemill.model.errors import RequestError
from wavemill.model.limits import MAX_ANCESTORS
from wavemill.model.runs import DEFAULT_COMMIT

_USUAL_BASE_BRANCHES = ("main", "master")


class Lineage(NamedTuple):
    commit: str
    branch: str | None
    is_checked_out: bool
    candidates: list[str]
    """The commits that may give the baseline, nearest first. `revision` is among them if it is of the base branch."""
    revision: str | None = None
    """The hash of `commit`."""
    baseline_branches: Sequence[str] = ()
    """If any, only runs on these count."""

    def ancestors(self, *, has_edits: bool) -> list[str]:
        """Uncommitted edits come after their commit, so it may be their baseline."""
        return [commit for commit in self.candidates if has_edits or commit != self.revision]


def current_commit() -> str:
    return resolve_revision("HEAD") or read_ci_job().commit or DEFAULT_COMMIT


@observed
def read_lineage(
    commit: str | None, branch: str | None, base_branch: str | None, ancestors: Sequence[str] | None
) -> Lineage:
    """Fills in what was not given. A commit that git does not know, such as `nightly-12`, has no ancestors."""
    checked_out, job = current_commit(), read_ci_job()
    revision = checked_out if commit in (None, checked_out) else resolve_revision(commit or "")
    is_checked_out = revision == checked_out
    if is_checked_out and branch in (None, job.branch):
        branch = f"{job.fork}:{job.branch}" if job.fork else job.branch or current_branch()
    lineage = Lineage(checked_out if commit is None else commit, branch, is_checked_out, [*(ancestors or ())])
    if ancestors or revision in (None, DEFAULT_COMMIT):
        return lineage
    if not is_checked_out:
        job = CiJob(default_branch=job.target_branch or job.default_branch)
    return _with_candidates(lineage._replace(revision=revision), base_branch, job)


def _with_candidates(lineage: Lineage, base_branch: str | None, job: CiJob) -> Lineage:
    assert lineage.revision
    revision, names = lineage.revision, _base_branches(base_branch, job)
    own_history = history(revision, MAX_ANCESTORS)
    if len(own_history) == 1 and job.previous_commit:
        own_history.append(job.previous_commit)
    if lineage.is_checked_out and lineage.branch in names:
        return lineage._replace(candidates=own_history)
    known_tip = job.target_commit if base_branch in (None, job.target_branch) else None
    tip = known_tip or _tip(names, lineage)
    if tip is None and base_branch:
        raise RequestError(f"git does not know the base branch {base_branch!r}; fetch it first")
    start = (git("merge-base", "--end-of-options", revision, tip) if tip else None) or known_tip
    # A base that has the branch's own commit is a fork's, or the branch has been merged since.
    if start is None or (start == revision and lineage.branch not in (None, *names)):
        return lineage._replace(candidates=own_history, baseline_branches=names)
    return lineage._replace(candidates=history(start, MAX_ANCESTORS))


def _base_branches(given: str | None, job: CiJob) -> list[str]:
    if named := given or job.target_branch or job.default_branch:
        return [named]
    return list(dict.fromkeys(filter(None, (remote_default_branch(), *_USUAL_BASE_BRANCHES))))


def _tip(names: Sequence[str], lineage: Lineage) -> str | None:
    spellings = [spelling for name in names for spelling in (f"origin/{name}", name)]
    if (local := current_branch()) and local in names:
        if lineage.is_checked_out:  # The host has put another branch's commits under this name.
            spellings.remove(local)
        else:  # It may be ahead of its remote.
            spellings = ["HEAD"]
    return next(filter(None, map(resolve_revision, spellings)), None)
