"""What running an entry point before and after optimisation showed."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["verified", "mismatch", "inconclusive", "unsupported"]


@dataclass(frozen=True, kw_only=True)
class Verification:
    verdict: Verdict
    reason: str = ""
    """Why it is not "verified"."""
    coverage: float = 0.0
    """The share of the input's blocks that ran, from 0 to 1."""
    guilty_pass: str | None = None
    """For a mismatch, the first pass after which the results differ."""
