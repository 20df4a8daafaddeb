"""Which of a project's commits come after which, and what comparisons found on the way from one to another."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from wavemill.model.commits import commit_spellings, own_commit
from wavemill.model.comparisons import Regression
from wavemill.model.runs import Run
from wavemill.store.database import Database
from wavemill.store.gating.acceptances import comparisons_since, first_runs, read_regressions
from wavemill.store.reads.queries import get_run

Point = str | int
"""A commit, or else the id of a run that stands for none."""


class Sighting(NamedTuple):
    point: Point
    base_run_id: int
    regression: Regression


def point_of(run: Any) -> Point:
    return own_commit(run) or int(run.id)


class CommitOrder:
    """A rebase or a squash leaves no trace in a run's ancestors, so commits count in the order of their first runs."""

    def __init__(self, database: Database, project: str) -> None:
        self._database = database
        self._project = project
        self.run = cache(lambda run_id: get_run(database, run_id, even_if_pruned=True))
        self._first_runs = first_runs(database, project)
        self._comparisons_since = cache(self._read_comparisons)
        self._regressions: dict[int, list[Regression]] = {}

    def is_after(self, run: Run, start: Run) -> bool:
        if point_of(start) in commit_spellings(run.ancestors):
            return True
        return self._place(point_of(run)) > self._place(point_of(start)) and (
            point_of(run) not in commit_spellings(start.ancestors)
        )

    def leading_to(self, run: Run, start: Run) -> set[Point]:
        """The run's commit and its ancestors, as far back as `start`.

        Gates link each commit to its baseline, which serves without git, and past the ancestors that a run records.
        """
        bases = defaultdict(list)
        for row in self._comparisons_since(start.id):
            if row.is_gate:
                bases[point_of(row)].append(row.base_commit if row.base_is_commit else row.base_run_id)
        reached: set[Point] = {point_of(run), *commit_spellings([*filter(None, [own_commit(run)]), *run.ancestors])}
        pending = [*reached]
        while pending:
            fresh = set(bases.pop(pending.pop(), ())) - reached
            reached |= fresh
            pending += fresh
        return reached

    def sightings(self, points: set[Point], start: Run) -> Iterator[Sighting]:
        """The regressions of those of the commits that are `start` or after it."""
        rows = [row for row in self._comparisons_since(start.id) if point_of(row) in points]
        unread = {row.comparison_id for row in rows} - self._regressions.keys()
        self._regressions |= read_regressions(self._database, unread)
        for row in rows:
            for regression in self._regressions[row.comparison_id]:
                yield Sighting(point_of(row), row.base_run_id, regression)

    def _place(self, point: Point) -> int:
        return point if isinstance(point, int) else self._first_runs[point]

    def _read_comparisons(self, start_run_id: int) -> list[Any]:
        start = self.run(start_run_id)
        since, earlier = self._place(point_of(start)), commit_spellings(start.ancestors)
        rows = comparisons_since(self._database, self._project, since, start.id)
        return [row for row in rows if self._place(point_of(row)) >= since and point_of(row) not in earlier]
