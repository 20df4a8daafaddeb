"""Getting workers to the chunks in the store: through Celery, or as local processes."""

from typing import Protocol


class Dispatcher(Protocol):
    @property
    def slots(self) -> int:
        """How many compiles can be expected to run at once."""

    def build(self) -> str | None:
        """The workers' compiler build, if known."""

    def start(self) -> None: ...

    def wake(self) -> None:
        """New chunks are committed. Workers find them without this call too, only later."""

    def check(self) -> None:
        """Raise `UnavailableError` if work cannot reach the workers."""

    def stop(self) -> None: ...
