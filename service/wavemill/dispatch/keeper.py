"""A server's local workers."""

import logging
import threading
from contextlib import suppress

from wavemill.dispatch.assignment import assign_here
from wavemill.dispatch.local import WorkerProcess
from wavemill.model.errors import MachineError, UnavailableError
from wavemill.model.limits import JobLimits
from wavemill.store.queue.abilities import Assignment

_RESTART_SECONDS = 1

log = logging.getLogger(__name__)


class LocalDispatcher:
    """Keeps a worker process alive for a server."""

    def __init__(self, database: str, slots: int, limits: JobLimits, lease_seconds: float) -> None:
        self.slots = slots
        self._database = database
        self._limits = limits
        self._lease_seconds = lease_seconds
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_alive, name="worker-keeper", daemon=True)

    def assign(self, wanted: set[str]) -> Assignment:
        return assign_here(wanted, self.slots)

    def start(self) -> None:
        self._spawn()
        self._keeper.start()

    def wake(self) -> None:
        self._worker.wake()

    def check(self) -> None:
        self._worker.check()

    def stop(self) -> None:
        self._stopping.set()
        self._keeper.join()
        self._worker.stop()

    def _spawn(self) -> None:
        worker = WorkerProcess(self.slots, self._limits)
        worker.begin(self._database, self._lease_seconds)
        self._worker = worker

    def _keep_alive(self) -> None:
        while not self._stopping.wait(_RESTART_SECONDS):
            try:
                self.check()
            except UnavailableError as error:
                log.warning("%s; starting another", error)
                self._worker.stop()
                with suppress(MachineError):  # `check` goes on failing, so the next round tries again.
                    self._spawn()
