"""Adds up what the trials of one entry point showed."""

from collections import Counter

from wavec.records.verdicts import Verification
from wavec.verifier.blame import BACK_END, Miscompile
from wavec.verifier.comparison import has_result
from wavec.verifier.runs import Trial

_REQUIRED_COVERAGE = 0.5
_AMPLE_COVERAGE = 0.9
_PATIENCE = 3  # Once the verdict is safe, this many runs that reach nothing new end the search.


class Evidence:
    def __init__(self, block_count: int) -> None:
        self._block_count = max(block_count, 1)
        self._blocks: set[int] = set()
        self._has_result = False
        self._specializations: set[int] = set()  # Those with which the programs have agreed.
        self._unexplained = ""
        self._fruitless = 0
        self._obstacles: Counter[str] = Counter()

    @property
    def coverage(self) -> float:
        return len(self._blocks) / self._block_count

    @property
    def verifies(self) -> bool:
        return self._has_result and self.coverage >= _REQUIRED_COVERAGE and 0 in self._specializations

    @property
    def has_specialized(self) -> bool:
        return any(self._specializations)

    @property
    def is_enough(self) -> bool:
        return self.verifies and (self.coverage >= _AMPLE_COVERAGE or self._fruitless >= _PATIENCE)

    def add_agreement(self, trial: Trial) -> None:
        blocks = trial.reference.covered_blocks
        self._fruitless += self.verifies and blocks <= self._blocks
        self._specializations.add(trial.specialization)
        self._blocks |= blocks
        self._has_result = self._has_result or has_result(trial.reference, trial.inputs.covered)

    def add_obstacle(self, reason: str) -> None:
        self._fruitless += self.verifies
        self._obstacles[reason] += 1

    def add_unexplained(self, reason: str) -> None:
        """The programs differ in a way that proves nothing."""
        self._fruitless += 1
        self._unexplained = self._unexplained or reason

    def verdict(self) -> Verification:
        if self._unexplained:
            return Verification(verdict="inconclusive", reason=self._unexplained, coverage=self.coverage)
        if self.verifies:
            return Verification(verdict="verified", coverage=self.coverage)
        return Verification(verdict="inconclusive", reason=self._shortfall(), coverage=self.coverage)

    def mismatch(self, miscompile: Miscompile, trial: Trial, spec_values: dict[int, int]) -> Verification:
        self._blocks |= trial.reference.covered_blocks
        culprit = "the back end" if miscompile.guilty_pass == BACK_END else f"the {miscompile.guilty_pass} pass"
        reason = f"after {culprit}, {miscompile.difference}"
        if spec_values:
            settings = ", ".join(f"{spec_id}={bits:#x}" for spec_id, bits in list(spec_values.items())[:8])
            if len(spec_values) > 8:
                settings += ", ..."
            reason += f" (with specialization constants {settings})"
        return Verification(
            verdict="mismatch", reason=reason, coverage=self.coverage, guilty_pass=miscompile.guilty_pass
        )

    def _shortfall(self) -> str:
        obstacle = self._obstacles.most_common(1)[0][0] if self._obstacles else ""
        if 0 not in self._specializations:
            return obstacle or "the step budget was spent on other entry points"
        if self._has_result:
            shortfall = f"only {len(self._blocks)} of its {self._block_count} blocks ran"
        else:
            shortfall = "it wrote no defined output"
        return f"{shortfall}; in other runs {obstacle}" if obstacle else shortfall


def unsupported(reason: str) -> Verification:
    return Verification(verdict="unsupported", reason=reason)
