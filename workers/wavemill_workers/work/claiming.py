"""A local worker's loop: claim a chunk from the database, compile it, and claim the next."""

import logging
import threading

from wavec.serve.interface import build_id
from wavemill.model.errors import UnavailableError
from wavemill.store.database import Database
from wavemill.store.queue.leases import claim
from wavemill_workers.processes.supervisor import Supervisor
from wavemill_workers.work.chunks import run_chunk
from wavemill_workers.work.heartbeat import abilities_now, worker_name

_POLL_SECONDS = 1.0

log = logging.getLogger(__name__)


class Claimer(threading.Thread):
    def __init__(self, database: Database, supervisor: Supervisor, lease_seconds: float, owner: str | None) -> None:
        """With an `owner` it takes only that one's chunks, and gives up if the database fails: someone is waiting."""
        super().__init__(daemon=True)
        self._database = database
        self._supervisor = supervisor
        self._lease_seconds = lease_seconds
        self._owner = owner
        self._woken = threading.Event()
        self._stopping = False

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self._supervisor.abort()
        self.wake()

    def run(self) -> None:
        while not self._stopping:
            self._woken.clear()
            try:
                abilities = None if self._owner else abilities_now(build_id(), self._supervisor.allow_toolchains)
                if lease := claim(
                    self._database, worker_name(), self._lease_seconds, abilities=abilities, owner=self._owner
                ):
                    run_chunk(lease, self._supervisor)
                    continue
            except UnavailableError as error:
                if self._owner is not None:
                    raise
                log.warning("%s", error)
            self._woken.wait(_POLL_SECONDS)
