"""What a comparison needs to know of a run's jobs."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from wavemill.model.system_files import NO_OUTSIDE_FILES, UNKNOWN_OUTSIDE_FILES

JobKey = tuple[str, str | None]
"""A shader's name and target."""
Peaks = Sequence[tuple[str, int]]
"""The phases of one compile in order, each with its peak above the compile's start."""


class Reading(NamedTuple):
    """One entry point's statistics, or the `error` that stands in their place."""

    provider: str
    version: str
    values: Mapping[str, int | float]
    higher_is_better: Sequence[str]
    error: str | None
    is_guess: bool
    is_machine_fault: bool = False


class Figures(NamedTuple):
    name: str
    target: str | None
    input_digest: str | None
    output_digest: str | None
    pipeline_constants: str | None
    failure: Mapping[str, str] | None
    entry_points: dict[str, Reading]
    """The model's, by stage and name."""
    on_gpus: dict[tuple[str, str | None, str], Reading]
    """By GPU, pipeline and entry point."""
    not_optimised: str | None = None

    @property
    def key(self) -> JobKey:
        return self.name, self.target


class Permuted(NamedTuple):
    """A job of a source. `values` has those of its axes and its fixed defines, as the preprocessor gets them."""

    name: str
    axes: Collection[str]
    values: Mapping[str, str]
    input_digest: str | None


class Makers(NamedTuple):
    """The versions of what had a say in a run's figures, apart from its optimiser. `drivers` is by GPU."""

    drivers: Mapping[str, str]
    model: str | None
    front_ends: Mapping[str, str]
    """By the choice that its sources make."""
    had_machine_faults: bool


class Recorded(NamedTuple):
    """Of one run. None in a set stands for a shader that compiled and has no such record."""

    builds: set[str | None]
    outside_files: set[str | None]

    def had_outside_files(self, digest: str | None) -> bool:
        """A toolchain that holds all its files always did, so that needs no record."""
        if digest == NO_OUTSIDE_FILES:
            return self.outside_files <= {digest, None}
        return digest not in (None, UNKNOWN_OUTSIDE_FILES) and self.outside_files == {digest}
