"""Real Postgres and Redis servers on loopback, each with its own port and data, for the length of a `with` block.

`stop` and `start` keep both, so that a test can take a server away for a while. A missing program raises `SkipTest`.
"""

import itertools
import os
import shutil
import signal
import tempfile
import time
from pathlib import Path
from unittest import SkipTest

import psycopg
import redis

from scripts.stack import servers
from scripts.stack.servers import free_port as free_port


def wait_until(condition, what, seconds=60):
    """Poll until `condition()` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.02)
    return value


class _Temporary(servers.Server):
    is_detached = False

    def __init__(self):
        # Root's own temporary folder may be closed to the user that Postgres runs as.
        super().__init__(Path(tempfile.mkdtemp(prefix="wavemill-test-", dir="/tmp" if os.geteuid() == 0 else None)))

    def __enter__(self):
        try:
            return super().__enter__()
        except servers.MissingProgramError as error:
            raise SkipTest(str(error)) from error

    def __exit__(self, *_):
        super().__exit__()
        shutil.rmtree(self.folder)


class Redis(_Temporary, servers.Redis):
    def client(self):
        return redis.Redis.from_url(self.url, retry=None)


class Postgres(_Temporary, servers.Postgres):
    stop_signal = signal.SIGQUIT  # At once, as in a crash.
    is_durable = False
    _numbers = itertools.count()

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"test{next(self._numbers)}"
        with psycopg.connect(self.url_of("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url_of(name)
