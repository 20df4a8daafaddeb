"""Find the single shaders that got much slower, and each pass that did so on them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavemill.gate.paired_times import ROUNDS_TO_FAIL, PairedTimes, culprit, interval

_MIN_SECONDS = 0.0005
_MIN_SHARE = 0.1


class SlowShaders(NamedTuple):
    blamed: list[tuple[int, int]]
    """Shaders with their columns."""
    suspects: list[int]
    """Those that look slower in a way that is not confirmed yet, the worst first."""


def find_slow_shaders(times: PairedTimes, limit: int | None = None) -> SlowShaders:
    """Among the `limit` that lost most time."""
    base, head = times.typical
    is_over = past_thresholds(times)
    candidates = np.flatnonzero(is_over.any(axis=1)).tolist()
    candidates = sorted(candidates, key=lambda shader: (base[shader] - head[shader]).min())[:limit]
    found = SlowShaders([], [])
    for shader in candidates:
        passes = (1 + np.flatnonzero(is_over[shader, 1:])).tolist()
        columns, is_settled = _examine(_only(times, shader), passes, times.level(0.25 / len(candidates)))
        found.blamed.extend((shader, column) for column in columns)
        if not is_settled:
            found.suspects.append(shader)
    return found


def past_thresholds(times: PairedTimes, part: float = 1) -> NDArray[np.bool_]:
    """By shader and column, for that part of each threshold."""
    base, head = times.typical
    allowed = np.full(len(times.phases), times.policy.shader_pass_percent / 100)
    allowed[0] = times.policy.shader_percent / 100
    # A pass that one side lacks may have been renamed. What it costs shows in the total.
    both_have = (np.nansum(times.base, axis=(0, 1)) > 0) & (np.nansum(times.head, axis=(0, 1)) > 0)
    least = np.where(both_have, max(_MIN_SECONDS, times.least_pass_seconds), np.inf)
    least[0] = _MIN_SECONDS
    is_over: NDArray[np.bool_] = head - base > part * np.maximum(
        np.maximum(base * allowed, least), base[:, :1] * _MIN_SHARE
    )
    return is_over


def _only(times: PairedTimes, shader: int) -> PairedTimes:
    return replace(times, shaders=[times.shaders[shader]], base=times.base[:, [shader]], head=times.head[:, [shader]])


def _examine(one: PairedTimes, passes: list[int], level: float) -> tuple[list[int], bool]:
    """The columns to blame, and whether the rest of the compile is within its thresholds."""
    level /= len(passes) + 1
    blamed = [column for column in passes if _is_confirmed(one, column, level)]
    while past_thresholds(rest := one.without([(0, column) for column in blamed]))[0, 0]:
        if not _is_confirmed(rest, 0, level):
            return blamed, False
        base, head = rest.typical
        blamed.append(culprit(base[0], head[0]))
    return blamed, set(passes) <= set(blamed)


def _is_confirmed(one: PairedTimes, column: int, level: float) -> bool:
    """The first round picked the shader from many, so only later ones count."""
    floor = max(one.tick if column else 0, 1e-7)
    observed = np.log((one.head[1:, 0, column] + floor) / (one.base[1:, 0, column] + floor))
    observed = observed[np.isfinite(observed)]
    if len(observed) < ROUNDS_TO_FAIL - 1:
        return False
    mean, margin = interval(observed, level)
    return mean > margin
