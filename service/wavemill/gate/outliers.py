"""Find the shaders that are slow for their size."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from wavemill.model.history import Outlier

_FACTOR = 5
_SHARE = 0.2
_SECONDS = 0.002
_START_INSTRUCTIONS = 30  # About what it costs to start a pass. Tiny shaders would otherwise set the usual rate.
_MIN_PEERS = 10
_MAX_PEERS = 20_000
_MAX_SUSPECTS = 500
_SHOWN = 20

Floats = NDArray[np.float64]


class OutlierSearch:
    """Against the phase's 90th percentile of time for its size, since most passes have little to do on most shaders."""

    def __init__(self, jobs: int) -> None:
        """About that many will be added."""
        self._stride = jobs // _MAX_PEERS + 1
        self._seen = 0
        self._rates: dict[str, list[Floats]] = defaultdict(list)
        self._suspects: dict[str, list[tuple[float, float, float, str, str]]] = defaultdict(list)

    def add(
        self, names: Sequence[str], target: str | None, phases: Sequence[str], seconds: Floats, sizes: Floats
    ) -> None:
        """The matrices are by shader and phase. The first phase is the whole compile."""
        sizes = sizes + _START_INSTRUCTIONS
        rates = seconds / sizes
        matters = seconds >= np.maximum(_SHARE * seconds[:, :1], _SECONDS)
        peers = rates[-self._seen % self._stride :: self._stride].copy()
        self._seen += len(names)
        for column, phase in enumerate(phases[1:], 1):
            self._rates[phase].append(peers[:, column])
            found = [
                (rates[row, column], seconds[row, column], sizes[row, column], names[row], target or "")
                for row in np.flatnonzero(matters[:, column]).tolist()
            ]
            if found:
                self._suspects[phase] = heapq.nlargest(_MAX_SUSPECTS, self._suspects[phase] + found)

    def outliers(self) -> list[Outlier]:
        rates = {phase: np.concatenate(self._rates[phase]) for phase in self._suspects}
        usual = {phase: np.quantile(found, 0.9) for phase, found in rates.items() if len(found) >= _MIN_PEERS}
        return worst_outliers(
            Outlier(shader=name, target=target or None, phase=phase, seconds=float(seconds), expected_seconds=expected)
            for phase, rate in usual.items()
            for _, seconds, size, name, target in self._suspects[phase]
            if (expected := float(rate * size)) and seconds >= _FACTOR * expected
        )


def worst_outliers(found: Iterable[Outlier]) -> list[Outlier]:
    return sorted(found, key=lambda outlier: outlier.expected_seconds - outlier.seconds)[:_SHOWN]
