"""Match the jobs of two runs, and find the shaders that fail or are gone."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from itertools import groupby

from wavemill.model.comparisons import Evidence, Regression, ShaderCounts
from wavemill.model.figures import Figures, JobKey
from wavemill.model.policy import Policy
from wavemill.model.wording import counted


def pairs(
    base: Iterable[Figures], head: Iterable[Figures], renamed: Mapping[str, str]
) -> Iterator[list[Figures | None]]:
    """Both come in order of name, so that only the base's jobs that are `renamed`, and their successors, are held."""
    new_names = set(renamed.values())
    held: dict[JobKey, list[Figures | None]] = defaultdict(lambda: [None, None])
    for before, after in _of_one_name(base, head):
        if before and before.name in renamed:
            held[renamed[before.name], before.target][0] = before
        elif after and after.name in new_names:
            held[after.name, after.target][1] = after
        else:
            yield [before, after]
    yield from held.values()


def _of_one_name(base: Iterable[Figures], head: Iterable[Figures]) -> Iterator[list[Figures | None]]:
    sides = ((job.name, 0, job) for job in base), ((job.name, 1, job) for job in head)
    for _, of_name in groupby(heapq.merge(*sides), key=lambda item: item[0]):
        by_target: dict[str | None, list[Figures | None]] = {}
        for _, side, job in of_name:
            by_target.setdefault(job.target, [None, None])[side] = job
        yield from by_target.values()


class Faults:
    def __init__(self, policy: Policy) -> None:
        self._allow_missing = policy.allow_missing
        self._counts: Counter[str] = Counter()
        self._regressions: list[Regression] = []
        self._not_optimised: list[str] = []

    def add(self, before: Figures | None, after: Figures | None) -> None:
        if after and after.not_optimised:
            self._not_optimised.append(f"{after.name}: {after.not_optimised}")
        if after and after.failure:
            self._regressions.append(_fault(before.failure if before else None, after.failure, after))
        if before and after:
            self._counts["shared"] += 1
            self._counts["edited"] += before.input_digest != after.input_digest
            if before.failure:
                self._counts["still_failing" if after.failure else "fixed"] += 1
            elif not after.failure:
                for entry in sorted(before.entry_points.keys() - after.entry_points.keys()):
                    self._lose(after, entry, "the entry point is gone")
        elif before:
            self._counts["missing"] += 1
            self._lose(before, None, "it is not in the head run")
        else:
            self._counts["added"] += 1

    def evidence(self) -> Evidence:
        shaders = ShaderCounts(**{field.name: self._counts[field.name] for field in fields(ShaderCounts)})
        none_compiled = shaders.still_failing == shaders.shared
        doubts = [f"all {counted(shaders.shared, 'shared shader')} failed in both runs"] if none_compiled else []
        count = counted(len(self._not_optimised), "shader")
        notes = [f"Not optimised or verified in the head: {count} ({first})." for first in self._not_optimised[:1]]
        return Evidence(regressions=self._regressions, shaders=shaders, doubts=doubts, notes=notes)

    def _lose(self, job: Figures, entry_point: str | None, change: str) -> None:
        if not self._allow_missing:
            lost = Regression(
                metric="missing", shader=job.name, target=job.target, entry_point=entry_point, change=change
            )
            self._regressions.append(lost)


def _fault(earlier: Mapping[str, str] | None, failure: Mapping[str, str], job: Figures) -> Regression:
    """One that failed otherwise and is now a mismatch is a new fault."""
    is_mismatch = failure["kind"] == "mismatch"
    return Regression(
        metric="mismatch" if is_mismatch else "failed",
        phase=failure.get("phase"),
        shader=job.name,
        target=job.target,
        change=failure["message"].partition("\n")[0],
        also_in_base=earlier is not None and (earlier["kind"] == "mismatch" or not is_mismatch),
    )
