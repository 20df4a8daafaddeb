"""Workers on this machine, which claim chunks straight from the database.

They are one process that drives a compile child per slot. Its standard input is its lifeline: the first line holds
its orders, each later line wakes it, and it exits when the pipe closes, however this process ends.
"""

import json
import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from wavemill.model.errors import MachineError, UnavailableError
from wavemill.model.limits import JobLimits

if TYPE_CHECKING:
    from wavemill.store.queue.assignment import Assignment

_EXIT_SECONDS = 10
_RESTART_SECONDS = 1

log = logging.getLogger(__name__)


class WorkerProcess:
    def __init__(self, slots: int, limits: JobLimits, *, verify: bool = True) -> None:
        """Start the process, which warms up for jobs with or without `verify` while it waits for `begin`."""
        self.slots = slots
        arguments = map(str, (slots, limits.seconds, limits.memory_mib, int(verify)))
        # Its own session keeps a terminal's Ctrl-C away from it, so that the parent decides how it ends.
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "wavemill_workers.local", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        except OSError as error:
            raise MachineError(f"cannot start the local worker process: {error}") from error
        assert self._process.stdin
        self._lifeline = self._process.stdin

    def begin(self, database: str, lease_seconds: float, owner: str | None = None) -> None:
        """With an `owner` it does that one's work alone. Without, it is a worker of the service."""
        self._send(json.dumps({"database": database, "lease_seconds": lease_seconds, "owner": owner}))
        os.set_blocking(self._lifeline.fileno(), False)

    def wake(self) -> None:
        self._send("")

    def check(self) -> None:
        if (status := self._process.poll()) is not None:
            cause = f"signal {-status}" if status < 0 else f"status {status}"
            raise UnavailableError(f"the local worker process ended with {cause}")

    def dismiss(self) -> None:
        """Tell it to exit, without waiting for that."""
        self._lifeline.close()

    def stop(self) -> None:
        self.dismiss()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _send(self, line: str) -> None:
        with suppress(BrokenPipeError, ValueError):  # It has ended; `check` reports that.
            self._lifeline.write(f"{line}\n".encode())


def assign_here(wanted: set[str], slots: int) -> "Assignment":
    """To local workers, which have this process's own compiler and front end."""
    from wavec.serve.interface import build_id
    from wavemill.inputs.sources.front_end import front_end_version
    from wavemill.store.queue.abilities import FRONT_END
    from wavemill.store.queue.assignment import Assignment

    return Assignment(build_id(), front_end_version() if FRONT_END in wanted else None, slots)


class LocalDispatcher:
    """Keeps a worker process alive for a server."""

    def __init__(self, database: str, slots: int, limits: JobLimits, lease_seconds: float) -> None:
        self.slots = slots
        self._database = database
        self._limits = limits
        self._lease_seconds = lease_seconds
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_alive, name="worker-keeper", daemon=True)

    def assign(self, wanted: set[str]) -> "Assignment":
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
