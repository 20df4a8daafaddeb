"""Wait for a run or a comparison."""

import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from wavemill.client.backend import Backend
from wavemill.model.errors import UnavailableError
from wavemill.model.runs import Run

_SLOWEST_POLL_SECONDS = 1.0


class _Work(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def state(self) -> str: ...


Awaited = TypeVar("Awaited", bound=_Work)
Watcher = Callable[[Awaited, float], None]
"""Is shown what is unfinished, and the seconds waited so far. It may raise to stop the wait."""


def wait(
    backend: Backend, item: Awaited, read: Callable[[int], Awaited], watch: Watcher[Awaited] | None = None
) -> Awaited:
    started = time.monotonic()
    while item.state in ("running", "measuring"):
        waited = time.monotonic() - started
        if watch:
            watch(item, waited)
        # Polls thin out, so that they take little CPU from long work and add little to short work.
        time.sleep(min(max(backend.poll_seconds, waited / 50), _SLOWEST_POLL_SECONDS))
        try:
            item = read(item.id)
        except UnavailableError as error:
            raise UnavailableError(f"while waiting for {type(item).__name__.lower()} {item.id}: {error}") from error
    return item


def require_whole(run: Run) -> Run:
    """The counts of a cancelled run would show no failure."""
    if run.state == "cancelled":
        raise UnavailableError(why_unfinished(run))
    return run


def why_unfinished(run: Run) -> str:
    if run.error is None:
        return f"run {run.id} was cancelled before it finished"
    left = run.counts.total - run.counts.ok - run.counts.failed
    if not left:
        return f"run {run.id} lacks some of its figures: {run.error}"
    return f"run {run.id} left {left:,} of {run.counts.total:,} jobs uncompiled: {run.error}"
