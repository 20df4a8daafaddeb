"""Compare two compilers' memory: wavec's for each shader and phase, and a native one's for each shader."""

from collections.abc import Mapping, Sequence

from wavemill.gate.tally import Place, Tally
from wavemill.model.comparisons import Evidence
from wavemill.model.figures import JobKey, Peaks
from wavemill.model.memory_metrics import MEMORY, RESIDENT_BYTES
from wavemill.model.policy import PEAK_BYTES, Policy

_RESIDENT_NOISE = 1024 * 1024
"""A smaller change is not listed: where its libraries happen to be mapped moves a process by up to this."""
_SAME_GROWTH = 0.25
_RELEASED = 0.25
"""Once a phase shows less than this part of an earlier one's growth, that memory was not kept."""


def compare_peaks(profiles: Mapping[JobKey, tuple[Peaks, Peaks]], policy: Policy) -> Evidence:
    """`profiles` has the base's and the head's peaks for each shader."""
    tallies: dict[str | None, Tally] = {}
    regressions = []
    for (name, target), sides in profiles.items():
        base, head = map(_highest, sides)
        place = Place(name, target)
        reported: list[int] = []
        for phase, peak in head.items():
            tally = tallies.get(phase) or Tally(PEAK_BYTES, policy.threshold(PEAK_BYTES), phase=phase)
            if phase in base:
                tallies.setdefault(phase, tally).add(place, base[phase], peak)
            earlier = base.get(phase, base[None])  # A new pass may use what the whole compile did.
            growth = peak - earlier
            # Memory that a phase keeps raises the peaks of all later ones, which are not to blame.
            reported = [known for known in reported if growth >= known * _RELEASED]
            if phase is None or any(abs(growth - known) <= known * _SAME_GROWTH for known in reported):
                continue
            if found := tally.regression(place, earlier, peak):
                regressions.append(found)
                reported.append(growth)
    return Evidence(regressions=regressions, metrics=[tally.totals() for tally in tallies.values()])


def _highest(peaks: Peaks) -> dict[str | None, int]:
    """None is the whole compile. The phases are in the order of their highest peaks."""
    highest: dict[str | None, int] = {None: max(peak for _, peak in peaks)}
    for phase, peak in peaks:
        if phase not in highest or peak > highest[phase]:
            highest.pop(phase, None)
            highest[phase] = peak
    return highest


def compare_footprints(footprints: Mapping[JobKey, Sequence[Mapping[str, int]]], policy: Policy) -> Evidence:
    """Of whole processes. Each shader has the base's and the head's figures, by metric."""
    tallies: dict[str, Tally] = {}
    regressions = []
    for key, (base, head) in footprints.items():
        for metric in (metric for metric in MEMORY if metric in base and metric in head):
            tally = tallies.setdefault(metric, Tally(metric, policy.threshold(metric)))
            is_noise = metric == RESIDENT_BYTES and abs(head[metric] - base[metric]) < _RESIDENT_NOISE
            found = tally.regression(Place(*key), base[metric], head[metric])
            tally.add(Place(*key), base[metric], base[metric] if is_noise and not found else head[metric])
            regressions += [found] if found else []
    return Evidence(regressions=regressions, metrics=[tally.totals() for tally in tallies.values()])
