"""Keep enough messages on the broker to call the idle workers, so that a lost message or worker is made up for.

A message names no chunk: the worker that gets it claims chunks until none is left for it. Requests never talk to
the broker: they commit their chunks and wake this thread. A spare message is harmless, so any number of servers may
sweep one database.
"""

import logging
import threading
from typing import Any

import redis
from kombu.exceptions import OperationalError
from redis.backoff import NoBackoff
from redis.retry import Retry

from wavemill.dispatch.assignment import assign
from wavemill.dispatch.broker import COMPILE_CHUNK, QUEUE, SOCKET_SECONDS, celery_app, redis_options
from wavemill.model.errors import UnavailableError
from wavemill.store.database import Database
from wavemill.store.queue.abilities import Assignment
from wavemill.store.queue.demand import calls_wanted
from wavemill.store.queue.workers import live_workers

_SWEEP_SECONDS = 1.0

log = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, database: Database, broker_url: str) -> None:
        self._database = database
        self._celery = celery_app(broker_url)
        options: dict[str, Any] = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": SOCKET_SECONDS}
        pool = redis.ConnectionPool(**options | redis_options(broker_url), retry=Retry(NoBackoff(), 1))
        self._redis = redis.Redis(connection_pool=pool)
        self._woken = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="sweeper", daemon=True)

    def assign(self, wanted: set[str]) -> Assignment:
        return assign(live_workers(self._database), wanted)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def check(self) -> None:
        self._queue_length()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()
        self._thread.join(SOCKET_SECONDS)

    def sweep(self) -> int:
        """Returns how many messages it sent."""
        lacking = max(0, calls_wanted(self._database) - self._queue_length())
        if lacking:
            with self._celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                for _ in range(lacking):
                    self._celery.send_task(COMPILE_CHUNK, connection=connection)
        return lacking

    def _queue_length(self) -> int:
        try:
            return self._redis.llen(QUEUE)
        except redis.RedisError as error:
            raise UnavailableError(f"cannot use the broker: {error}") from error

    def _run(self) -> None:
        failing = False
        while not self._stopping:
            self._woken.clear()
            try:
                self.sweep()
                failing = False
            except (UnavailableError, OperationalError, redis.RedisError) as error:
                if not failing:
                    log.warning("cannot publish work, and will keep trying: %s", error)
                failing = True
            except Exception:  # If this thread ended, every later run would wait for ever.
                log.exception("the sweep failed")
            self._woken.wait(_SWEEP_SECONDS)
