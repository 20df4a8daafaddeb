"""Test the time of the whole corpus and of its parts, in total and for each pass."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from wavemill.gate.paired_times import ROUNDS_TO_FAIL, Floats, PairedTimes, culprit, interval, median
from wavemill.model.comparisons import TimeChange, TimeStatus
from wavemill.model.policy import TimePolicy

CORPUS, SUM = "corpus", "sum"

_LEEWAY = {CORPUS: 1, SUM: 3}
"""Times the threshold of the total. A size class has 2."""
_MISSES = 0.05
_ROUNDS_TO_CLEAR = 3
_CLEAR_BELOW = 1.5
"""Times the threshold: a test is cleared once a change of this size is ruled out."""
_SPIKE = 0.3
"""No shader's log ratio counts as further than this from the round's median."""
_HEAVY = 10
"""A shader that takes this many times the median's time would drown the others, and make each round slow."""
_PANEL_SHADERS = 300
_MIN_CLASS_SHADERS = 5
_TICKING_SHARE = 0.5
_MAJOR_SHARE = 0.03
_MIN_ADDED_SHARE = 0.005

Scopes = Mapping[str, list[int]]


class Trial(NamedTuple):
    """The test of one column over one scope."""

    column: int
    change: TimeChange
    allowed: float


class SlowScopes(NamedTuple):
    blamed: dict[int, Trial]
    """By column: the trial that showed it, which may be one of the total."""
    unclear: list[Trial]
    """Of the time that is left without those columns."""


def is_clearly_within(change: TimeChange, policy: TimePolicy) -> bool:
    """Whether its interval is narrow enough to stand beside the word "ok"."""
    percent = policy.pass_percent if change.phase else policy.total_percent * _LEEWAY.get(change.scope, 2)
    return change.high < 1 + percent / 100 * _CLEAR_BELOW


def choose_scopes(base_seconds: Floats) -> Scopes:
    if not (timed := np.flatnonzero(np.isfinite(base_seconds)).tolist()):
        return {}
    limit = _HEAVY * np.median(base_seconds[timed])
    light = [shader for shader in timed if base_seconds[shader] <= limit]
    count = min(len(light), _PANEL_SHADERS)
    panel = [light[place * len(light) // count] for place in range(count)]
    half, most = count // 2, count * 9 // 10
    classes = {"small": panel[:half], "medium": panel[half:most], "large": panel[most:]}
    return {
        CORPUS: panel,
        **{name: part for name, part in classes.items() if len(part) >= _MIN_CLASS_SHADERS},
        SUM: timed,
    }


def find_slow_scopes(times: PairedTimes, scopes: Scopes, trials: list[Trial]) -> SlowScopes:
    """`trials` are those of `times`. Passes are blamed before totals, and the whole corpus before its parts."""
    blamed: dict[int, Trial] = {}
    while slower := [trial for trial in trials if trial.change.status == "slower" and trial.column not in blamed]:
        if passes := {trial.column: trial for trial in reversed(slower) if trial.column}:
            trial = max(passes.values(), key=lambda trial: trial.change.base_seconds * (trial.change.ratio - 1))
            column = trial.column
        else:
            trial = slower[0]
            base, head = (side[scopes[trial.change.scope]] for side in times.typical)
            column = culprit(base.sum(axis=0), head.sum(axis=0))
            added = (head - base)[:, column]
            if trial.change.scope != SUM and len(added) > 2 and added.max() > added.sum() / 2:
                column = 0  # That pass is one shader's trouble, and not the scope's.
        blamed[column] = trial
        if column:
            times = times.without([(slice(None), column)])
            trials = run_trials(times, scopes)
    unclear = [trial for trial in trials if trial.change.status == "unclear" and trial.column not in blamed]
    return SlowScopes(blamed, unclear)


def run_trials(times: PairedTimes, scopes: Scopes) -> list[Trial]:
    observed = {
        (scope, column): ratios[np.isfinite(ratios)]
        for scope, members in scopes.items()
        for column, ratios in enumerate(_log_ratios(times, scope, members).T)
        if np.isfinite(ratios).any()
    }
    base_seconds = {scope: times.base[0, members].sum(axis=0).tolist() for scope, members in scopes.items()}
    policy = times.policy
    trials = []
    for (scope, column), ratios in observed.items():
        is_main = scope == CORPUS and not column
        mean, margin = interval(ratios, times.level(0.5 if is_main else 0.25 / len(observed)))
        share = base_seconds[scope][column] / max(base_seconds[scope][0], 1e-9)
        if column:
            allowed = max(policy.pass_percent / 100, _MIN_ADDED_SHARE / max(share, 1e-9))
        else:
            allowed = policy.total_percent / 100 * _LEEWAY.get(scope, 2)
        usual_margin = interval(ratios, _MISSES)[1]
        status: TimeStatus = "ok"
        if mean > math.log1p(allowed):
            status = "slower" if len(ratios) >= ROUNDS_TO_FAIL and mean > margin else "unclear"
        elif times.is_a_check and scope != SUM:
            status = "unclear" if is_main and len(ratios) < _ROUNDS_TO_CLEAR else "ok"
        elif scope == CORPUS and share >= _MAJOR_SHARE and not (column and times.tick):
            is_ruled_out = mean + usual_margin < math.log1p(allowed * _CLEAR_BELOW)
            status = "ok" if len(ratios) >= _ROUNDS_TO_CLEAR and is_ruled_out else "unclear"
        elif scope == SUM and len(ratios) < _ROUNDS_TO_CLEAR and mean > math.log1p(allowed / 2):
            status = "unclear"  # Heavy shaders are in no other scope, and one lucky round must not clear them.
        if status != "slower":
            margin = usual_margin
        change = TimeChange(
            phase=times.phases[column],
            scope=scope,
            shaders=len(scopes[scope]),
            rounds=len(ratios),
            base_seconds=base_seconds[scope][column],
            ratio=math.exp(mean),
            low=math.exp(mean - margin),
            high=math.exp(mean + margin),
            status=status,
        )
        trials.append(Trial(column, change, allowed))
    return trials


def _log_ratios(times: PairedTimes, scope: str, members: list[int]) -> Floats:
    """By round and column, or NaN. Shaders weigh as their time does, but one interrupted cannot carry the round."""
    base, head = times.base[:, members], times.head[:, members]
    if scope == SUM:
        with np.errstate(divide="ignore", invalid="ignore"):
            summed: Floats = np.log(head[..., :1].sum(axis=1) / base[..., :1].sum(axis=1))
        return summed
    # A round for suspects says nothing of a scope, but one shader that failed does not spoil it.
    is_whole = np.isfinite(base[..., 0]).mean(axis=1) >= 0.9
    base, head = base[is_whole], head[is_whole]
    weights = np.minimum(base, head)
    usable = weights > times.least_pass_seconds * (np.arange(len(times.phases)) > 0)
    if times.tick:  # A pass that only a few shaders spend enough ticks in says nothing of the others.
        usable &= usable.mean(axis=1, keepdims=True) >= _TICKING_SHARE
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(usable, np.log(head / base), np.nan)
        middle = median(ratios, axis=1)[:, None]
        weighted = np.nansum(ratios.clip(middle - _SPIKE, middle + _SPIKE) * weights, axis=1)
        typical: Floats = weighted / np.where(usable, weights, 0).sum(axis=1)
    return typical
