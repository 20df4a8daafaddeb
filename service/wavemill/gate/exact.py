"""Compare the figures that are the same on every compile: faults and code statistics."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from itertools import groupby

from wavemill.gate.tally import Tally
from wavemill.model.comparisons import Evidence, Regression, ShaderCounts
from wavemill.model.figures import Figures
from wavemill.model.policy import STATISTICS, Policy
from wavemill.model.wording import counted


def compare_figures(base: Iterable[Figures], head: Iterable[Figures], policy: Policy) -> Evidence:
    """Both come in order of name, so that neither run need be in memory."""
    tallies = [Tally(metric, None, policy) for metric in STATISTICS]
    counts: Counter[str] = Counter()
    regressions: list[Regression] = []
    for before, after in _pairs(base, head):
        if after and after.failure:
            regressions.append(_fault(before.failure if before else None, after.failure, after))
        if before and after:
            counts["shared"] += 1
            counts["edited"] += before.input_digest != after.input_digest
            if before.failure:
                counts["still_failing" if after.failure else "fixed"] += 1
            elif not after.failure:
                regressions += _compare_entry_points(before, after, tallies, policy)
        elif before:
            counts["missing"] += 1
            if not policy.allow_missing:
                regressions.append(_lost("missing", before, None, "it is not in the head run"))
        else:
            counts["added"] += 1
    shaders = ShaderCounts(**{field.name: counts[field.name] for field in fields(ShaderCounts)})
    none_compiled = shaders.still_failing == shaders.shared
    doubts = [f"all {counted(shaders.shared, 'shared shader')} failed in both runs"] if none_compiled else []
    return Evidence(regressions=regressions, metrics=[t.totals() for t in tallies], shaders=shaders, doubts=doubts)


def _pairs(base: Iterable[Figures], head: Iterable[Figures]) -> Iterator[list[Figures | None]]:
    sides = ((job.name, 0, job) for job in base), ((job.name, 1, job) for job in head)
    for _, of_name in groupby(heapq.merge(*sides), key=lambda item: item[0]):
        by_target: dict[str | None, list[Figures | None]] = {}
        for _, side, job in of_name:
            by_target.setdefault(job.target, [None, None])[side] = job
        yield from by_target.values()


def _compare_entry_points(base: Figures, head: Figures, tallies: list[Tally], policy: Policy) -> Iterator[Regression]:
    for entry, before in base.entry_points.items():
        after = head.entry_points.get(entry)
        if after is None:
            if not policy.allow_missing:
                yield _lost("missing", head, entry, "the entry point is gone")
        elif isinstance(before, str):
            continue
        elif isinstance(after, str):
            yield _lost("failed", head, entry, f"the back end no longer takes it: {after}")
        else:
            place = head.name, head.target, entry
            for tally, old, new in zip(tallies, before, after, strict=True):
                if old or new:
                    tally.add(place, old, new)
                    if old != new and (found := tally.regression(place, old, new)):
                        yield found


def _lost(metric: str, job: Figures, entry_point: str | None, change: str) -> Regression:
    return Regression(metric=metric, shader=job.name, target=job.target, entry_point=entry_point, change=change)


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
