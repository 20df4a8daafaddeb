"""The behaviour that a pass is slow for the size of the module.

Its CPU time is divided by that of reading and validating the module in the same run. That yardstick grows in step with
the module, and a slow or busy machine changes both times alike.
"""

import math
from typing import Final

from wavec.driver.job import Job, collector_paused
from wavec.driver.phases import PhaseRecorder
from wavec.errors import Error
from wavec.records.results import Phase
from wavec.reducer.behaviours.behaviour import AbsentError

DEFAULT_FACTOR: Final = 2.0
_BEYOND_ANY_PASS: Final = 20.0  # The most that the dearest pass, code-motion, takes on real shaders.
_LEAST_SECONDS: Final = 0.001  # Anything shorter is too easily a matter of caches and set-up.
_RUNS: Final = 3


class SlowPass:
    is_dear_to_confirm = False

    def __init__(self, spirv: bytes, job: Job, name: str, factor: float) -> None:
        self.trusted_passes: list[str] = []
        self._job = job
        self._name = name
        seconds, ratio = self._measured(spirv, _RUNS)
        self.description = self._described(seconds, ratio)
        if ratio < factor or seconds < _LEAST_SECONDS:
            raise AbsentError(f"{self.description}; slow is {factor:g} times, and {_LEAST_SECONDS * 1000:g} ms or more")
        # The result would sink to the bar. A higher one keeps it slow when it is timed again, and for the same reason.
        self._ratio = min(max(_BEYOND_ANY_PASS, 2 * factor), math.sqrt(factor * ratio))
        self._seconds = min(2 * _LEAST_SECONDS, math.sqrt(_LEAST_SECONDS * seconds))

    def suspects(self, spirv: bytes) -> bool:
        return bool(self._slowness(spirv, 1))

    def confirms(self, spirv: bytes) -> bool:
        found = self._slowness(spirv, _RUNS)
        self.description = found or self.description
        return bool(found)

    def _slowness(self, spirv: bytes, runs: int) -> str:
        try:
            seconds, ratio = self._measured(spirv, runs)
        except Error:
            return ""
        return self._described(seconds, ratio) if seconds >= self._seconds and ratio >= self._ratio else ""

    def _measured(self, spirv: bytes, runs: int) -> tuple[float, float]:
        """The time and the ratio of the pass's slowest step. Noise only adds, so each phase counts at its quickest."""
        phases = zip(*(self._phases(spirv) for _ in range(runs)), strict=True)
        read, validate, *steps = (min(same, key=lambda phase: phase.seconds) for same in phases)
        yardstick, found = read.seconds + validate.seconds, [(0.0, 0.0)]
        for step in steps:
            if step.name == self._name:
                growth = max(step.instructions_in / max(read.instructions_out, 1), 1)  # By the passes before it.
                found.append((step.seconds, step.seconds / (yardstick * growth)))
        return max(found, key=lambda each: each[1])

    def _phases(self, spirv: bytes) -> list[Phase]:
        with collector_paused():
            self._job.run(spirv, recorder := PhaseRecorder(False, None))
        return recorder.phases

    def _described(self, seconds: float, ratio: float) -> str:
        return (
            f"{self._name} takes {seconds * 1000:.1f} ms, {ratio:.1f} times as long as reading and validating its input"
        )
