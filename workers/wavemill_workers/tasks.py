"""The Celery worker: each pool process has its own database connections and its own compile child."""

import logging
import signal
from contextlib import closing
from functools import cache

from celery import Celery, signals

from wavemill.cli import EXIT_CANNOT_RUN, EXIT_INTERRUPTED
from wavemill.dispatch.broker import COMPILE_CHUNK, celery_app
from wavemill.errors import UnavailableError
from wavemill.limits import JobLimits
from wavemill.logs import configure_logging
from wavemill.settings import Settings
from wavemill.sources.front_end import front_end_version
from wavemill.store.database import Database
from wavemill.store.queue.leases import claim
from wavemill.store.queue.translating import announce_front_end
from wavemill.store.schema import open_database
from wavemill.store.toolchains import announce
from wavemill_workers.chunks import run_chunk
from wavemill_workers.heartbeat import Heartbeat, worker_name
from wavemill_workers.jobs import toolchain_of
from wavemill_workers.sandbox import Sandbox

log = logging.getLogger(__name__)


def run_worker(settings: Settings, broker_url: str, slots: int, limits: JobLimits) -> int:
    """Returns the exit status. Fails at once if the database or the compiler is unusable."""
    with closing(Sandbox(limits)) as sandbox, closing(open_database(settings.database)) as database:
        toolchain = toolchain_of(sandbox.hello())
        announce(database, toolchain)
        announce_front_end(database, front_end_version())

    configure_logging(settings.log_format)
    heartbeat = Heartbeat(database, slots, toolchain.build)

    def on_ready(**_: object) -> None:
        heartbeat.start()
        log.info("ready with %d slots and compiler build %s", slots, toolchain.build)

    # A receiver for this signal stops Celery from setting up logging its own way.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(on_ready, weak=False)
    worker = _create_app(settings, broker_url, limits).Worker(
        hostname=f"wavemill@{worker_name()}",
        concurrency=slots,
        pool_cls="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    stop_signals = []
    signals.worker_shutting_down.connect(lambda sig, **_: stop_signals.append(sig), weak=False)
    try:
        worker.start()
    finally:
        heartbeat.stop()
    if "SIGINT" in stop_signals:
        return EXIT_INTERRUPTED
    return EXIT_CANNOT_RUN if worker.exitcode else 0


def _create_app(settings: Settings, broker_url: str, limits: JobLimits) -> Celery:
    app = celery_app(broker_url)
    name = worker_name()

    @cache
    def resources() -> tuple[Database, Sandbox]:
        """Made on first use, which is after the fork."""
        return Database(settings.database), Sandbox(limits, allow_toolchains=settings.allow_toolchains)

    @app.task(name=COMPILE_CHUNK)
    def compile_chunk(*_from_an_older_server: object) -> None:
        database, sandbox = resources()
        # A service manager may signal every process of the worker. Only the first one acts on that, by draining.
        usual_handler = signal.signal(signal.SIGTERM, lambda *_: None)
        try:
            if lease := claim(database, name, settings.lease_seconds):
                ids = {"run_id": lease.run_id, "chunk": lease.number, "attempt": lease.attempt}
                ids |= {"comparison_id": lease.comparison_id} if lease.comparison_id else {}
                log.info("chunk committed" if run_chunk(lease, sandbox) else "chunk dropped", extra=ids)
        except UnavailableError as error:
            log.warning("the chunk is left for another attempt: %s", error)
        finally:
            signal.signal(signal.SIGTERM, usual_handler)

    return app
