"""Sum up finished runs and comparisons in the background, so that neither workers nor pages have to.

The server only looks for such work. A child of low priority does it, so requests keep their interpreter and memory.
"""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import closing

from wavemill.model.errors import UnavailableError
from wavemill.store.database import Database
from wavemill.store.trends.gate_marks import mark_comparison, unmarked_comparisons
from wavemill.store.trends.lineups import runs_without_trend

_POLL_SECONDS = 30
_AFTER_FAILURE_SECONDS = 600
_NICENESS = 10

log = logging.getLogger(__name__)


class Backfill:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_up, name="backfill", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def _keep_up(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                has_work = runs_without_trend(self._database) or unmarked_comparisons(self._database)
            except UnavailableError:
                continue  # Requests and the health check report that.
            if has_work and (failure := self._run_child()):
                log.warning("cannot sum up everything for the charts: %s", failure)
                self._stopping.wait(_AFTER_FAILURE_SECONDS)

    def _run_child(self) -> str | None:
        """Its standard input is its lifeline, and keeps the database's password out of its arguments."""
        command = [sys.executable, "-P", "-m", __name__]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, start_new_session=True) as child:
            assert child.stdin and child.stdout
            print(self._database.location, file=child.stdin, flush=True)
            said = child.stdout.read().strip()
            return (said or f"its process ended with status {child.returncode}") if child.wait() else None


def catch_up(database: Database) -> list[str]:
    """Newest first. Returns what failed, since one run must not keep the others off the charts."""
    from wavemill.store.trends.points import keep_trend  # Brings in NumPy.

    kinds: list[tuple[str, Callable[[Database, int], None], list[int]]] = [
        ("comparison", mark_comparison, unmarked_comparisons(database)),
        ("run", keep_trend, runs_without_trend(database)),
    ]
    failures = []
    for kind, sum_up, numbers in kinds:
        for number in numbers:
            try:
                sum_up(database, number)
            except UnavailableError as error:
                return [str(error)]
            except Exception as error:
                failures.append(f"{kind} {number}: {error!r}")
    return failures


def _exit_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _main() -> None:
    os.nice(_NICENESS)
    with closing(Database(input())) as database:
        threading.Thread(target=_exit_with_server, daemon=True).start()
        if failures := catch_up(database):
            print(failures[0])
            sys.exit(1)


if __name__ == "__main__":
    _main()
