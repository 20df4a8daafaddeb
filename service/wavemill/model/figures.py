"""What a comparison needs to know of a run's jobs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wavemill.model.system_files import NO_OUTSIDE_FILES, UNKNOWN_OUTSIDE_FILES

JobKey = tuple[str, str | None]
"""A shader's name and target."""
Peaks = Sequence[tuple[str, int]]
"""The phases of one compile in order, each with its peak above the compile's start."""


class Figures(NamedTuple):
    name: str
    target: str | None
    input_digest: str | None
    failure: Mapping[str, str] | None
    entry_points: dict[str, Sequence[int] | str]
    """By stage and name: the values of `STATISTICS`, or why there are none."""


class Recorded(NamedTuple):
    """Of one run. None in a set stands for a shader that compiled and has no such record."""

    builds: set[str | None]
    outside_files: set[str | None]

    def had_outside_files(self, digest: str | None) -> bool:
        """A toolchain that holds all its files always did, so that needs no record."""
        if digest == NO_OUTSIDE_FILES:
            return self.outside_files <= {digest, None}
        return digest not in (None, UNKNOWN_OUTSIDE_FILES) and self.outside_files == {digest}
