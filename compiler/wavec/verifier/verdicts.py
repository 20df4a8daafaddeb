"""What a set of agreeing runs is worth."""

from typing import Final

REQUIRED_RUNS: Final = 3
REQUIRED_COVERAGE: Final = 0.5


class Evidence:
    """Sets of blocks are bits."""

    def __init__(self, all_blocks: int) -> None:
        self.all_blocks = all_blocks
        self.blocks = 0
        self.runs = 0
        self.results = 0
        self._has_own_constants = False

    def add(self, blocks: int, has_result: bool, is_specialized: bool) -> None:
        self.blocks |= blocks
        self.runs += 1
        self.results += has_result
        self._has_own_constants = self._has_own_constants or not is_specialized

    @property
    def coverage(self) -> float:
        return self.blocks.bit_count() / max(self.all_blocks.bit_count(), 1)

    @property
    def covers_enough(self) -> bool:
        return self.coverage >= REQUIRED_COVERAGE

    @property
    def has_enough_runs(self) -> bool:
        """Code that writes nothing in any of its blocks is right if it still writes nothing."""
        is_silent = self.results == 0 and self.blocks == self.all_blocks
        return (self.runs if is_silent else self.results) >= REQUIRED_RUNS and self._has_own_constants

    @property
    def suffices(self) -> bool:
        return self.has_enough_runs and self.covers_enough

    def shortfall(self, obstacle: str) -> str:
        if not self.results:
            return obstacle or "the budget was spent on other entry points"
        if not self.covers_enough:
            shortfall = f"only {self.blocks.bit_count()} of its {self.all_blocks.bit_count()} blocks ran"
        elif self.results < REQUIRED_RUNS:
            shortfall = f"only {self.results} of the {REQUIRED_RUNS} runs that are needed had a result"
        else:
            shortfall = "it ran only with other values of its specialization constants"
        return f"{shortfall}; in other runs {obstacle}" if obstacle else shortfall
