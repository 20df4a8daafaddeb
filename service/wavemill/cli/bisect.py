"""`wavemill bisect`."""

import sys
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json

from wavemill.cli import EXIT_CANNOT_RUN
from wavemill.cli.batch import Batch, unwind_on_signals
from wavemill.cli.parameters import LINEAGE
from wavemill.cli.progress import note, wait_for
from wavemill.cli.report import print_pieces
from wavemill.client.bisecting.bench import RepositoryBench, Setting
from wavemill.client.bisecting.commits import Commits
from wavemill.client.bisecting.stored import StoredRuns
from wavemill.client.connect import connect
from wavemill.client.repository.git import commit_field, git, line_between, resolve_revision
from wavemill.client.repository.worktree import BuildError, Worktree
from wavemill.inputs.policy_file import load_policy
from wavemill.model.bisections import Bisection, BisectionStep
from wavemill.model.errors import RequestError
from wavemill.model.limits import JobLimits
from wavemill.model.policy import RegressionFilter
from wavemill.model.text import printable, storable
from wavemill.model.wording import counted, short_commit

_COMMITS_SHOWN = 25
_BUILD_LINES_SHOWN = 20


def run_bisect(options: Mapping[str, Any], limits: JobLimits) -> int:
    """Returns the exit status."""
    wanted = RegressionFilter(metric=options["metric"], phase=options["phase"], shader=options["shader"])
    wanted.check()
    setting = Setting(
        server=options["server"],
        slots=options["concurrency"],
        limits=limits,
        policy=load_policy(options["config"]),
        wait_for=wait_for,
        note=note,
        note_step=_note_step,
    )
    unwind_on_signals()
    with closing(Worktree()) as worktree:
        line = _line(options["good"], options["bad"])
        batch = Batch.from_options({**options, **dict.fromkeys(LINEAGE)})
        note(f"bisecting {counted(len(line) - 1, 'commit')} from {short_commit(line[0])} to {short_commit(line[-1])}")
        with connect(setting.server) as backend:
            since = datetime.fromtimestamp(int(commit_field(line[0], "ct")), UTC)
            stored = StoredRuns(backend, batch.project, since) if options["stored"] else None
            commits = Commits(backend, batch, worktree, options["build"], _note_commit)
            try:
                answer = RepositoryBench(backend, commits, stored, setting).search(line, wanted)
            except BuildError as error:
                for text in error.output.splitlines()[-_BUILD_LINES_SHOWN:]:
                    print(printable(text), file=sys.stderr)
                raise
    lines = [_as_json(answer)] if options["as_json"] else map(printable, _lines(answer))
    print_pieces(f"{text}\n" for text in lines)
    return 0 if answer.outcome in ("found", "creep") else EXIT_CANNOT_RUN


def _line(good: str, bad: str) -> list[str]:
    start, end = (_commit(spelling) for spelling in (good, bad))
    if line := line_between(start, end):
        return line
    fork = git("merge-base", start, end)
    if fork == end:
        raise RequestError(f"--good {good} must come before --bad {bad}, but is {'it' if start == end else 'after it'}")
    advice = f"their histories part at {short_commit(fork)}" if fork else "if the clone is shallow, fetch the rest"
    raise RequestError(f"--good {good} is no ancestor of --bad {bad}; {advice}")


def _commit(spelling: str) -> str:
    if not (commit := resolve_revision(spelling)):
        raise RequestError(f"git does not know the commit {spelling!r}; if the clone is shallow, fetch the rest")
    return commit


def _titled(commit: str) -> str:
    return f"{short_commit(commit)} {commit_field(commit, 's')}"


def _note_commit(deed: str, commit: str) -> None:
    note(f"{deed} {_titled(commit)}")


def _note_step(step: BisectionStep) -> None:
    detail = step.reason or f"comparison {step.comparison_id}"
    note(f"{step.verdict}: {_titled(step.commit)} (against {short_commit(step.base)}; {detail})")


def _as_json(answer: Bisection) -> str:
    subject = commit_field(answer.commit, "s") if answer.commit else None
    return to_json({**vars(answer), "subject": subject and storable(subject)}, ensure_ascii=True).decode()


def _lines(answer: Bisection) -> list[str]:
    lines = []
    if answer.outcome == "several":
        lines += [f"The first bad commit is one of these {len(answer.candidates):,}:"]
        lines += [f"  {_titled(commit)}" for commit in answer.candidates[-_COMMITS_SHOWN:][::-1]]
        lines += ["  and the earlier ones that --json lists"] if answer.candidates[_COMMITS_SHOWN:] else []
    elif answer.commit:
        lines += [f"First bad commit{', of a creep' if answer.outcome == 'creep' else ''}: {_titled(answer.commit)}"]
    if answer.regression and answer.regression.phase:
        lines += [f"Pass: {answer.regression.phase}"]
    return [*lines, answer.headline]
