"""Which commit a run stands for, and how commits may be spelt."""

from collections.abc import Sequence
from typing import Any

from wavemill.model.runs import DEFAULT_COMMIT
from wavemill.model.wording import short_commit

BISECTION = "bisection:"
"""Starts the `edits` of a bisection's run, which is so kept apart from its commit as uncommitted edits are."""
_ABBREVIATIONS = range(7, 13)


def own_commit(run: Any) -> str | None:
    """The commit that a run stands for. Uncommitted edits stand for none, and nor does a run that names none."""
    return None if run.edits or run.commit == DEFAULT_COMMIT else str(run.commit)


def is_of_bisection(run: Any) -> bool:
    return bool(run.edits and run.edits.startswith(BISECTION))


def why_apart(run: Any) -> str:
    """To follow the run's commit. Empty if it stands for that."""
    return " for a bisection" if is_of_bisection(run) else " with uncommitted edits" if run.edits else ""


def commit_spellings(commits: Sequence[str]) -> dict[str, int]:
    """Each with its place in the list. A run may have been submitted under an abbreviated hash."""
    places: dict[str, int] = {}
    for place, commit in enumerate(commits):
        lengths = _ABBREVIATIONS if short_commit(commit) != commit else ()
        for spelling in (commit, *(commit[:length] for length in lengths)):
            places.setdefault(spelling, place)
    return places
