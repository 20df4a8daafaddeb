"""Work through one claimed chunk while keeping its lease alive."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from wavemill.errors import UnavailableError
from wavemill.store.blobs import get_blobs
from wavemill.store.cache import Work, find_results
from wavemill.store.leases import MAX_ATTEMPTS, Lease
from wavemill.store.results import Outcome
from wavemill_workers.jobs import greet, run_job
from wavemill_workers.sandbox import Sandbox, SandboxClosedError
from wavemill_workers.toolchains import ToolchainError, install

_RENEWALS_PER_LEASE = 3


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def run_chunk(lease: Lease, sandbox: Sandbox) -> bool:
    """Whether this attempt's results were committed. If it raises, the lease runs out and another attempt follows."""
    try:
        with _renewing(lease) as lost:
            if lease.comparison_id is None:
                return _settle(lease, sandbox, lost)
            from wavemill_workers.measuring import measure_comparison  # Brings in SciPy.

            return measure_comparison(lease, sandbox, lost)
    except SandboxClosedError:
        lease.release()
        return False


def _settle(lease: Lease, sandbox: Sandbox, lost: threading.Event) -> bool:
    waiting = lease.jobs()
    if lease.attempt > MAX_ATTEMPTS:
        given_up = Outcome.failed("lost", f"{MAX_ATTEMPTS} workers took this job and none of them finished it")
        return lease.commit(waiting, {}, dict.fromkeys(waiting, given_up))
    first = next(iter(waiting))
    try:
        toolchain = install(lease.database, first.toolchain, allowed=sandbox.allow_toolchains)
        sandbox = sandbox.for_toolchain(toolchain, verify=first.verify)
        build = greet(sandbox)["build"]
    except ToolchainError as error:
        return lease.commit(waiting, {}, dict.fromkeys(waiting, Outcome.failed("toolchain", str(error))))
    with lease.database.read() as connection:
        # Another run may have compiled some of these since they were submitted.
        known = find_results(connection, waiting, build)
        modules = get_blobs(connection, (work.digest for work in waiting if work not in known))
    fresh: dict[Work, Outcome] = {}
    for work in waiting:
        if lost.is_set():
            return False
        if work not in known:
            fresh[work] = run_job(sandbox, work, modules[work.digest])
    return lease.commit(waiting, known, fresh)


@contextmanager
def _renewing(lease: Lease) -> Iterator[threading.Event]:
    """Yields an event that is set if the lease is lost."""
    done, lost = threading.Event(), threading.Event()

    def renew() -> None:
        while not done.wait(lease.seconds / _RENEWALS_PER_LEASE):
            with suppress(UnavailableError):  # The database may be back in time, and the commit checks again.
                if not lease.renew():
                    lost.set()
                    return

    thread = threading.Thread(target=renew, name="lease", daemon=True)
    thread.start()
    try:
        yield lost
    finally:
        done.set()
        thread.join()
