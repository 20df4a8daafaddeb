"""Compare two runs' rollups like with like."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic_core import from_json

from wavemill.operations.trends.budget import Budget
from wavemill.operations.trends.rollups import SAMPLE_JOBS, Sample, sample_type
from wavemill.store.database import Database
from wavemill.store.reads.queries import is_pruned
from wavemill.store.trends.job_figures import JOBS, SECONDS, not_shared_with, read_job_figures
from wavemill.store.trends.lineups import ChartedRun
from wavemill.store.trends.sums import put_steps, stored_samples, stored_steps

_PAIRS_AT_ONCE = 25
_ROUNDING = 1e-6

Basis = Literal["same", "shared", "sample", "none"]
Totals = Mapping[str, float]
Pair = tuple[ChartedRun, ChartedRun]


class Step(NamedTuple):
    times: dict[str, list[float]]
    """By phase, the weighted time before and after of sampled shaders that are unchanged and were compiled anew."""
    scales: dict[str, float]
    """By column, what turns a total over the earlier run's shaders into one over the later run's."""
    basis: Basis
    """The runs have the `same` shaders; or the scales rest on all `shared` ones, on a `sample`, or on `none`."""


class _Side(NamedTuple):
    run: ChartedRun
    shader_set: str
    totals: Totals
    sample: Sample


def read_steps(database: Database, target: str, pairs: Sequence[Pair], budget: Budget) -> dict[int, Step]:
    """By the later run's id. Those that are not stored yet are worked out, newest first, while the budget lasts."""
    wanted = {after.id: before.id for before, after in pairs}
    steps = {
        after: Step(from_json(times), from_json(scales), basis)
        for after, before, basis, times, scales in stored_steps(database, wanted, target)
        if wanted[after] == before
    }
    missing = [pair for pair in reversed(pairs) if pair[1].id not in steps]
    found = dict(_work_out(database, target, iter(missing), budget))
    if found:
        rows = (
            {"run_id": after, "target": target, "before_run_id": wanted[after], **step._asdict()}
            for after, step in found.items()
        )
        put_steps(database, rows)
    return steps | found


def _work_out(database: Database, target: str, pairs: Iterator[Pair], budget: Budget) -> Iterator[tuple[int, Step]]:
    while (batch := list(islice(pairs, _PAIRS_AT_ONCE))) and budget.allows():
        by_id = {run.id: run for pair in batch for run in pair}
        sides = {
            run_id: _Side(by_id[run_id], shader_set, totals, np.frombuffer(sample, sample_type(len(totals))))
            for run_id, shader_set, totals, sample in stored_samples(database, by_id, target)
        }
        for place, pair in enumerate(batch):
            before, after = (sides[run.id] for run in pair)
            if before.shader_set == after.shader_set:
                yield after.run.id, Step(_times(before, after), {}, "same")
            elif place == 0 or budget.allows():
                yield after.run.id, Step(_times(before, after), *_scales(database, target, before, after))


def _matches(before: _Side, after: _Side, key: str) -> tuple[Sample, Sample]:
    _, earlier, later = np.intersect1d(before.sample[key], after.sample[key], return_indices=True)
    return before.sample[earlier], after.sample[later]


def _sums(side: _Side, sample: Sample, weights: Any) -> dict[str, float]:
    return dict(zip(side.totals, (sample["values"] * weights[:, None]).sum(axis=0).tolist(), strict=True))


def _times(before: _Side, after: _Side) -> dict[str, list[float]]:
    earlier, later = _matches(before, after, "input")
    # Weighed by size alone, a few large shaders would bring all their noise.
    weights = (earlier["result"] != later["result"]) / np.sqrt(np.maximum(later["bytes"], 1), dtype=float)
    old, new = _sums(before, earlier, weights), _sums(after, later, weights)
    return {
        column.removeprefix(SECONDS): [float(f"{side[column]:.8g}") for side in (old, new)]
        for column in new
        if column.startswith(SECONDS) and old.get(column) and new[column]
    }


def _scales(database: Database, target: str, before: _Side, after: _Side) -> tuple[dict[str, float], Basis]:
    is_whole = max(before.totals[JOBS], after.totals[JOBS]) <= SAMPLE_JOBS
    exact = None if is_whole else _shared_by_jobs(database, target, before, after)
    earlier, later = _matches(before, after, "name")
    old, new = exact or (_sums(before, earlier, np.ones(len(earlier))), _sums(after, later, np.ones(len(later))))
    if not new[JOBS]:
        return {}, "none"

    def scale(column: str) -> float:
        shares = [(part.get(column, 0), side.totals.get(column, 0)) for part, side in ((old, before), (new, after))]
        if all(part > whole * _ROUNDING for part, whole in shares):
            return shares[0][0] / shares[0][1] * shares[1][1] / shares[1][0]
        return after.totals[JOBS] / before.totals[JOBS]

    scales = {column: float(f"{scale(column):.8g}") for column in {**before.totals, **after.totals}}
    return scales, "shared" if exact or is_whole else "sample"


def _shared_by_jobs(database: Database, target: str, before: _Side, after: _Side) -> tuple[Totals, Totals] | None:
    """None once either run is pruned."""
    if before.run.pruned_at or after.run.pruned_at:
        return None
    shared = _shared_part(database, target, before, after), _shared_part(database, target, after, before)
    return None if is_pruned(database, before.run.id) or is_pruned(database, after.run.id) else shared


def _shared_part(database: Database, target: str, side: _Side, other: _Side) -> Totals:
    totals = defaultdict(float, side.totals)
    for figures in read_job_figures(database, side.run.id, not_shared_with(other.run.id, target)):
        for column, own in zip(figures.columns, figures.values.sum(axis=0).tolist(), strict=True):
            totals[column] -= own
    return totals
