"""Compare allocation peaks, for each shader and phase."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from wavemill.gate.exact import JobKey, Place, past_threshold, tally
from wavemill.gate.policy import PEAK_BYTES, Policy
from wavemill.gate.records import Evidence, Mover

_SAME_GROWTH = 0.25

Peaks = Sequence[tuple[str, int]]
"""The phases of one compile in order, each with its peak above the compile's start."""


def compare_peaks(profiles: Mapping[JobKey, tuple[Peaks, Peaks]], policy: Policy) -> Evidence:
    """`profiles` has the base's and the head's peaks for each shader."""
    columns: dict[str | None, tuple[list[Place], list[int], list[int]]] = defaultdict(lambda: ([], [], []))
    regressions = []
    for (name, target), sides in profiles.items():
        base, head = map(_highest, sides)
        for phase in head:
            if phase in base:
                places, before, after = columns[phase]
                places.append((name, target, None))
                before.append(base[phase])
                after.append(head[phase])
        reported: list[int] = []
        for phase, peak in head.items():
            earlier = base.get(phase, base[None])  # A new pass may use what the whole compile did.
            growth = peak - earlier
            # Memory that a phase keeps raises the peaks of all later ones, which are not to blame.
            if phase is None or any(abs(growth - known) <= known * _SAME_GROWTH for known in reported):
                continue
            mover = Mover(shader=name, target=target, entry_point=None, base=earlier, head=peak)
            if found := past_threshold(PEAK_BYTES, phase, [mover], policy):
                regressions += found
                reported.append(growth)
    metrics = [tally(PEAK_BYTES, phase, *column)[0] for phase, column in columns.items()]
    return Evidence(regressions=regressions, metrics=metrics)


def _highest(peaks: Peaks) -> dict[str | None, int]:
    """None is the whole compile."""
    highest: dict[str | None, int] = {None: max(peak for _, peak in peaks)}
    for phase, peak in peaks:
        highest[phase] = max(peak, highest.get(phase, peak))
    return highest
