"""The Celery worker: each pool process has its own database connections and its own compile child."""

import logging
import mmap
import signal
from contextlib import closing
from functools import cache

from celery import Celery, signals

from wavemill.cli import EXIT_CANNOT_RUN, EXIT_INTERRUPTED
from wavemill.config.logs import configure_logging
from wavemill.config.settings import Settings
from wavemill.dispatch.broker import COMPILE_CHUNK, celery_app
from wavemill.model.errors import UnavailableError
from wavemill.model.limits import JobLimits
from wavemill.store.database import Database
from wavemill.store.queue.leases import claim
from wavemill.store.schema import open_database
from wavemill_workers.processes.studies import configured_study_cache
from wavemill_workers.processes.supervisor import Supervisor
from wavemill_workers.work.chunks import run_chunk
from wavemill_workers.work.heartbeat import Heartbeat, abilities_now, worker_name

log = logging.getLogger(__name__)


def run_worker(settings: Settings, broker_url: str, slots: int, limits: JobLimits) -> int:
    """Returns the exit status. Fails at once if the database or the compiler is unusable."""
    with closing(Supervisor(limits)) as supervisor, closing(open_database(settings.database)) as database:
        build = supervisor.hello().build

    configure_logging(settings.log_format)
    heartbeat = Heartbeat(database, slots, build, settings.lease_seconds, settings.allow_toolchains)
    stopping = mmap.mmap(-1, 1)  # Shared with the pool's processes.

    def on_ready(**_: object) -> None:
        heartbeat.start()
        log.info("ready with %d slots and compiler build %s", slots, build)

    # A receiver for this signal stops Celery from setting up logging its own way.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(on_ready, weak=False)
    worker = _create_app(settings, broker_url, limits, build, stopping).Worker(
        hostname=f"wavemill@{worker_name()}",
        concurrency=slots,
        pool_cls="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    stop_signals = []

    def on_stop(sig: str, **_: object) -> None:
        stop_signals.append(sig)
        stopping[0] = 1

    signals.worker_shutting_down.connect(on_stop, weak=False)
    try:
        worker.start()
    finally:
        heartbeat.stop()
    if "SIGINT" in stop_signals:
        return EXIT_INTERRUPTED
    return EXIT_CANNOT_RUN if worker.exitcode else 0


def _create_app(settings: Settings, broker_url: str, limits: JobLimits, build: str, stopping: mmap.mmap) -> Celery:
    app = celery_app(broker_url)
    name, studies = worker_name(), configured_study_cache()

    @cache
    def resources() -> tuple[Database, Supervisor]:
        """Made on first use, which is after the fork."""
        return Database(settings.database), Supervisor(
            limits, allow_toolchains=settings.allow_toolchains, studies=studies
        )

    @app.task(name=COMPILE_CHUNK)
    def compile_chunks() -> None:
        """All that it can get: a worker that can do none of them may be using up the messages."""
        database, supervisor = resources()
        # A service manager may signal every process of the worker. Only the first one acts on that, by draining.
        usual_handler = signal.signal(signal.SIGTERM, lambda *_: None)
        try:
            while not stopping[0]:
                abilities = abilities_now(build, settings.allow_toolchains)
                if not (lease := claim(database, name, settings.lease_seconds, abilities=abilities)):
                    break
                ids = {"run_id": lease.run_id, "chunk": lease.number, "attempt": lease.attempt}
                ids |= {"comparison_id": lease.comparison_id} if lease.comparison_id else {}
                log.info("chunk committed" if run_chunk(lease, supervisor) else "chunk dropped", extra=ids)
        except UnavailableError as error:
            log.warning("the chunk is left for another attempt: %s", error)
        finally:
            signal.signal(signal.SIGTERM, usual_handler)

    return app
