"""Open the backend that a command works on."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from wavemill.client.backend import Backend
from wavemill.dispatch.local import WorkerProcess
from wavemill.limits import JobLimits


@contextmanager
def connect(server: str | None, *, slots: int = 0, limits: JobLimits | None = None) -> Iterator[Backend]:
    """Without a server it is the embedded store, which gets local workers if `limits` is given."""
    with ExitStack() as stack:
        if server:
            from wavemill.client.remote import RemoteBackend

            yield stack.enter_context(closing(RemoteBackend(server)))
            return
        worker = None
        if limits:
            # Started before the slow import below, so that the two overlap.
            worker = WorkerProcess(slots, limits)
            stack.callback(worker.stop)
        from wavemill.client.embedded import EmbeddedBackend

        yield stack.enter_context(closing(EmbeddedBackend(worker)))
