"""Compare the figures that are the same on every compile: faults and code statistics."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from wavemill.gate.policy import HIGHER_IS_BETTER, STATISTICS, Policy
from wavemill.gate.records import Evidence, MetricTotals, Mover, Regression, ShaderCounts
from wavemill.gate.wording import counted, movement

_MOVERS_SHOWN = 5

JobKey = tuple[str, str | None]
"""A shader's name and target."""
Place = tuple[str, str | None, str | None]
"""A shader's name, target and entry point."""


class Figures(NamedTuple):
    input_digest: str | None
    failure: Mapping[str, str] | None
    entry_points: dict[str, Sequence[int] | str]
    """By stage and name: the values of `STATISTICS`, or why there are none."""


def compare_figures(base: Mapping[JobKey, Figures], head: Mapping[JobKey, Figures], policy: Policy) -> Evidence:
    shared = [key for key in head if key in base]
    missing = [key for key in base if key not in head]
    regressions = list(_faults(base, head))
    if not policy.allow_missing:
        regressions += [
            Regression(metric="missing", shader=name, target=target, change="it is not in the head run")
            for name, target in missing
        ]
    places: list[Place] = []
    rows: list[tuple[Sequence[int], Sequence[int]]] = []
    for key in shared:
        if base[key].failure or head[key].failure:
            continue
        for entry, before in base[key].entry_points.items():
            after = head[key].entry_points.get(entry)
            if after is None:
                regressions += [_lost("missing", key, entry, "the entry point is gone")] * (not policy.allow_missing)
            elif isinstance(before, str):
                continue
            elif isinstance(after, str):
                regressions.append(_lost("failed", key, entry, f"the back end no longer takes it: {after}"))
            else:
                places.append((*key, entry))
                rows.append((before, after))
    metrics = []
    for column, metric in enumerate(STATISTICS):
        values = [before[column] for before, _ in rows], [after[column] for _, after in rows]
        totals, hurt = tally(metric, None, places, *values)
        metrics.append(totals)
        regressions += past_threshold(metric, None, hurt, policy)
    counts = ShaderCounts(
        shared=len(shared),
        edited=sum(base[key].input_digest != head[key].input_digest for key in shared),
        added=len(head) - len(shared),
        missing=len(missing),
        fixed=sum(bool(base[key].failure and not head[key].failure) for key in shared),
        still_failing=sum(bool(base[key].failure and head[key].failure) for key in shared),
    )
    none_compiled = counts.still_failing == counts.shared
    doubts = [f"all {counted(counts.shared, 'shared shader')} failed in both runs"] * none_compiled
    return Evidence(regressions=regressions, metrics=metrics, shaders=counts, doubts=doubts)


def tally(
    metric: str, phase: str | None, places: Sequence[Place], base: Sequence[int], head: Sequence[int]
) -> tuple[MetricTotals, list[Mover]]:
    """Also returns all that were hurt."""
    moved = [
        Mover(shader=place[0], target=place[1], entry_point=place[2], base=before, head=after)
        for place, before, after in zip(places, base, head, strict=True)
        if before != after
    ]
    hurt = [mover for mover in moved if _worsening(metric, mover) > 0]
    helped = [mover for mover in moved if _worsening(metric, mover) < 0]
    totals = MetricTotals(
        metric=metric,
        phase=phase,
        shared_base=sum(base),
        shared_head=sum(head),
        affected_base=sum(mover.base for mover in moved),
        affected_head=sum(mover.head for mover in moved),
        helped=len(helped),
        hurt=len(hurt),
        most_hurt=heapq.nlargest(_MOVERS_SHOWN, hurt, key=_relative_size),
        most_helped=heapq.nlargest(_MOVERS_SHOWN, helped, key=_relative_size),
    )
    return totals, hurt


def past_threshold(metric: str, phase: str | None, hurt: Sequence[Mover], policy: Policy) -> list[Regression]:
    threshold = policy.threshold(metric)
    return [
        Regression(metric=metric, phase=phase, change=movement(metric, mover.base, mover.head), **vars(mover))
        for mover in hurt
        if threshold and threshold.is_passed(mover.base, _worsening(metric, mover))
    ]


def _worsening(metric: str, mover: Mover) -> int:
    return mover.base - mover.head if metric == HIGHER_IS_BETTER else mover.head - mover.base


def _relative_size(mover: Mover) -> float:
    return abs(mover.head - mover.base) / max(mover.base, 1)


def _lost(metric: str, key: JobKey, entry_point: str, change: str) -> Regression:
    return Regression(metric=metric, shader=key[0], target=key[1], entry_point=entry_point, change=change)


def _faults(base: Mapping[JobKey, Figures], head: Mapping[JobKey, Figures]) -> Iterator[Regression]:
    """A new shader that fails counts too, and so does one that failed otherwise and is now a mismatch."""
    for key, figures in head.items():
        if not (failure := figures.failure):
            continue
        earlier = base[key].failure if key in base else None
        is_mismatch = failure["kind"] == "mismatch"
        if not earlier or (is_mismatch and earlier["kind"] != "mismatch"):
            yield Regression(
                metric="mismatch" if is_mismatch else "failed",
                phase=failure.get("phase"),
                shader=key[0],
                target=key[1],
                change=failure["message"].partition("\n")[0],
            )
