"""Getting workers to the chunks in the store: through Celery, or as local processes."""

from typing import Protocol

from wavemill.store.queue.abilities import Assignment


class Crew(Protocol):
    """What starting a run needs of the workers."""

    def assign(self, wanted: set[str]) -> Assignment:
        """Which workers get a new run that wants these kinds of ability."""

    def wake(self) -> None:
        """New chunks are committed. A server's workers find them without this call too, only later."""


class Dispatcher(Crew, Protocol):
    def start(self) -> None: ...

    def check(self) -> None:
        """Raise `UnavailableError` if work cannot reach the workers."""

    def stop(self) -> None: ...
