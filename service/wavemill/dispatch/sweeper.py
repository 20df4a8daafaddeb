"""Publish chunks to Celery, and publish them again when a message or a worker is lost.

Requests never talk to the broker: they commit their chunks and wake this thread. A second message for a chunk is
harmless, so any number of servers may sweep one database.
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
from wavemill.store.sweeping import chunks_to_publish, mark_published
from wavemill.store.toolchains import announced_build

_SWEEP_SECONDS = 1.0
# An unclaimed chunk has lost its message if the queue is empty. Behind a long queue, it is probably just waiting.
_UNCLAIMED_IF_EMPTY_SECONDS = 3.0
_UNCLAIMED_IF_BUSY_SECONDS = 600.0

log = logging.getLogger(__name__)


class Sweeper:
    slots = 8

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
        patience = _UNCLAIMED_IF_BUSY_SECONDS if self._queue_length() else _UNCLAIMED_IF_EMPTY_SECONDS
        chunk_ids = chunks_to_publish(self._database, patience)
        if chunk_ids:
            with self._celery.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                for chunk_id in chunk_ids:
                    self._celery.send_task(COMPILE_CHUNK, args=(chunk_id,), connection=connection)
            mark_published(self._database, chunk_ids)
        return len(chunk_ids)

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
