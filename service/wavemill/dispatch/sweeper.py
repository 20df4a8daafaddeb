"""Keep as many messages on the broker as there are free chunks, so that a lost message or worker is made up for.

A message names no chunk: the worker takes the one whose turn it is when the message arrives. Requests never talk to
the broker: they commit their chunks and wake this thread. A spare message is harmless, so any number of servers may
sweep one database.
"""

import logging
import threading

import redis
from kombu.exceptions import OperationalError
from redis.backoff import NoBackoff
from redis.retry import Retry

from wavemill.dispatch.broker import COMPILE_CHUNK, QUEUE, SOCKET_SECONDS, celery_app
from wavemill.errors import RequestError, UnavailableError
from wavemill.store.database import Database
from wavemill.store.queue.leases import count_free
from wavemill.store.queue.workers import list_workers
from wavemill.store.toolchains import announced_build

_SWEEP_SECONDS = 1.0
_MAX_MESSAGES = 2000
_FEWEST_SLOTS = 8

log = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, database: Database, broker_url: str) -> None:
        self._database = database
        self._celery = celery_app(broker_url)
        try:
            self._redis = redis.Redis.from_url(
                broker_url,
                socket_timeout=SOCKET_SECONDS,
                socket_connect_timeout=SOCKET_SECONDS,
                retry=Retry(NoBackoff(), 1),
            )
        except ValueError as error:
            raise RequestError(f"WAVEMILL_BROKER_URL: {error}") from error
        self._woken = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="sweeper", daemon=True)

    @property
    def slots(self) -> int:
        """More workers may yet come."""
        return max(_FEWEST_SLOTS, sum(worker.slots for worker in list_workers(self._database) if worker.is_alive))

    def build(self) -> str | None:
        return announced_build(self._database)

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
        lacking = max(0, count_free(self._database, _MAX_MESSAGES) - self._queue_length())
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
