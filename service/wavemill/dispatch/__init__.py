"""Getting workers to the chunks in the store: through Celery, or as local processes."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from wavemill.store.queue.assignment import Assignment


class Dispatcher(Protocol):
    def assign(self, wanted: set[str]) -> "Assignment":
        """Which workers get a new run that wants these kinds of ability."""

    def start(self) -> None: ...

    def wake(self) -> None:
        """New chunks are committed. Workers find them without this call too, only later."""

    def check(self) -> None:
        """Raise `UnavailableError` if work cannot reach the workers."""

    def stop(self) -> None: ...
