"""Compare allocation peaks, for each shader and phase."""

from collections.abc import Mapping

from wavemill.gate.tally import Place, Tally
from wavemill.model.comparisons import Evidence
from wavemill.model.figures import JobKey, Peaks
from wavemill.model.policy import PEAK_BYTES, Policy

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
