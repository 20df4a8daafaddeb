"""Compare two commits of the current repository for a search, building and compiling no more than it must."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from wavemill.client.backend import Backend
from wavemill.client.bisecting.commits import Commits, narrowed
from wavemill.client.bisecting.stored import StoredRuns
from wavemill.client.connect import connect
from wavemill.client.repository.git import merged_lines
from wavemill.client.waiting import wait
from wavemill.dispatch.local import WorkerProcess
from wavemill.gate.bisection import Search
from wavemill.gate.trail import Trail, hurried
from wavemill.model.bisections import Bisection, BisectionStep
from wavemill.model.comparisons import Comparison, ComparisonRequest
from wavemill.model.errors import RequestError
from wavemill.model.limits import JobLimits, usable_cores
from wavemill.model.policy import Policy, RegressionFilter
from wavemill.model.requests import RunRequest
from wavemill.model.runs import Run
from wavemill.model.wording import short_commit


@dataclass(frozen=True, kw_only=True)
class Setting:
    server: str | None
    slots: int | None
    limits: JobLimits
    policy: Policy
    wait_for: Callable[[Backend, Run], Run]
    note: Callable[[str], None]
    note_step: Callable[[BisectionStep], None]


class RepositoryBench:
    def __init__(self, backend: Backend, commits: Commits, stored: StoredRuns | None, setting: Setting) -> None:
        self._backend = backend
        self._commits = commits
        self._stored = stored
        self._setting = setting
        self._first_policy = hurried(setting.policy)
        self._model: Run | None = None
        self._made_here: set[str] = set()
        self._taken_from_store: set[str] = set()
        self._requests: dict[tuple[str, str | None], RunRequest | RequestError] = {}
        self._runs: dict[str, Run] = {}
        self._comparisons: dict[tuple[int, int, bool], Comparison] = {}

    def search(self, line: Sequence[str], wanted: RegressionFilter) -> Bisection:
        if not (self.is_stored(line[0]) and self.is_stored(line[-1])):
            self._made_here |= {line[0], line[-1]}
        answer = Search(self).run(line, wanted)
        if answer.outcome == "inconclusive" and self._first_policy != self._setting.policy:
            self._first_policy = self._setting.policy
            self._comparisons.clear()
            answer = Search(self).run(line, wanted)
        # A stored run may have been made otherwise than one made here, which would look like a creep.
        if answer.outcome == "creep" and self._taken_from_store and self._made_here:
            self._setting.note("no commit shows it alone, so the search is repeated without the stored runs")
            self._stored = None
            return Search(self).run(line, wanted)
        return answer

    def compare(self, base: str, head: str, trail: Trail | None, *, is_final: bool = False) -> Comparison:
        if is_final and self.is_stored(base) != self.is_stored(head):
            self._made_here |= {base, head}
        before, after = self._run(base, trail), self._run(head, trail)
        self._model = self._model or before
        if (key := (before.id, after.id, bool(trail and trail.changes_to_the_clock))) not in self._comparisons:
            policy = trail.policy(self._setting.policy) if trail else self._first_policy
            request = ComparisonRequest(base=before.id, head=after.id, policy=policy)
            with connect(self._setting.server) as backend:
                made = backend.create_comparison(request, self._setting.limits)
                if made.state == "measuring":
                    self._setting.note(f"measuring {short_commit(head)} against {short_commit(base)}")
                self._comparisons[key] = wait(backend, made, backend.get_comparison)
        return self._comparisons[key]

    def is_stored(self, commit: str) -> bool:
        return bool(self._stored_toolchain(commit) or self._stored_runs(commit))

    def merged_lines(self, parent: str, commit: str) -> list[list[str]]:
        return merged_lines(parent, commit)

    def note(self, step: BisectionStep) -> None:
        self._setting.note_step(step)

    def _stored_toolchain(self, commit: str) -> str | None:
        words = self._commits.built_toolchain
        if not (self._stored and words) or commit in self._made_here:
            return None
        return self._stored.toolchain(commit, words, self._commits.edits)

    def _stored_runs(self, commit: str) -> list[Run]:
        if not (self._stored and self._model) or self._commits.built_toolchain or commit in self._made_here:
            return []
        return [*self._stored.runs_like(commit, self._model)]

    def _run(self, commit: str, trail: Trail | None) -> Run:
        for run in self._stored_runs(commit) if trail else ():
            if trail and self._backend.find_jobs(run.id, trail.shaders[0]):
                self._note_use(commit, f"stored run {run.id}")
                return run
        request = self._request(commit)
        if trail and trail.is_narrow:
            request = narrowed(request, trail.shaders)
        if (key := repr(request)) not in self._runs:
            slots = self._setting.slots or usable_cores()
            slots = min(slots, len(trail.shaders)) if trail and trail.is_narrow else slots
            worker = partial(WorkerProcess, slots, self._setting.limits, verify=request.verify)
            with connect(self._setting.server, worker) as backend:
                self._runs[key] = self._setting.wait_for(backend, backend.create_run(request))
        return self._runs[key]

    def _request(self, commit: str) -> RunRequest:
        if toolchain := self._stored_toolchain(commit):
            self._note_use(commit, f"stored toolchain {toolchain}")
        else:
            self._made_here.add(commit)
        if (commit, toolchain) not in self._requests:
            try:
                self._requests[commit, toolchain] = self._commits.request(commit, toolchain)
            except RequestError as error:
                error.args = (f"commit {short_commit(commit)} cannot be tested: {error}",)
                self._requests[commit, toolchain] = error
        if isinstance(request := self._requests[commit, toolchain], RequestError):
            raise request
        return request

    def _note_use(self, commit: str, what: str) -> None:
        if commit not in self._taken_from_store:
            self._taken_from_store.add(commit)
            self._setting.note(f"{short_commit(commit)} has the {what}")
