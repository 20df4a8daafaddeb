"""Tell the database that this worker is alive."""

import os
import socket
import threading
from contextlib import suppress

from wavemill.errors import UnavailableError
from wavemill.store.database import Database
from wavemill.store.queue.workers import HEARTBEAT_SECONDS, report_alive, sign_off


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


class Heartbeat(threading.Thread):
    def __init__(self, database: Database, slots: int, build: str) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self._database = database
        self._slots = slots
        self._build = build
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.is_set():
            with suppress(UnavailableError):
                report_alive(self._database, worker_name(), self._slots, self._build)
            self._stopping.wait(HEARTBEAT_SECONDS)
        with suppress(UnavailableError):
            sign_off(self._database, worker_name())

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join(HEARTBEAT_SECONDS)
