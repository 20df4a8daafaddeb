"""Workers on this machine, which claim chunks straight from the database.

They are one process that drives a compile child per slot. Its standard input is its lifeline: the first line holds
its orders, each later line wakes it, and it exits when the pipe closes, however this process ends.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress

from wavemill.model.errors import MachineError, UnavailableError
from wavemill.model.limits import JobLimits

_EXIT_SECONDS = 10


class WorkerProcess:
    def __init__(self, slots: int, limits: JobLimits, *, verify: bool = True, lasts: bool = False) -> None:
        """Start the process, which warms up for jobs with or without `verify` while it waits for `begin`.

        One that `lasts` is for many runs, and stays warm until it is stopped.
        """
        self.slots = slots
        self._lasts = lasts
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
        if not self._lasts:
            self._lifeline.close()

    def stop(self) -> None:
        self._lifeline.close()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _send(self, line: str) -> None:
        with suppress(BrokenPipeError, ValueError):  # It has ended; `check` reports that.
            self._lifeline.write(f"{line}\n".encode())
