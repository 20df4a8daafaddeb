"""What running an entry point before and after optimisation showed."""

from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["verified", "mismatch", "inconclusive", "unsupported"]
CASE_FILES = ("before.spv", "after.spv", "case.json")
"""Those of a counterexample's folder."""


@dataclass(frozen=True, kw_only=True)
class Verification:
    verdict: Verdict
    reason: str = ""
    """Why it is not "verified"."""
    coverage: float = 0.0
    """The share of the input's blocks that ran, from 0 to 1."""
    guilty_pass: str | None = None
    """For a mismatch, the first pass after which the results differ."""
    runs: int = 0
    """How many agreed."""
    counterexample: str | None = field(default=None, repr=False)
    """For a mismatch, the text of the `case.json` that `wavec sim --case` replays."""
