"""Work through one claimed chunk while keeping its lease alive."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial

from wavemill.model.errors import MachineError, UnavailableError
from wavemill.store.blobs import get_blobs
from wavemill.store.queue.abilities import BUILD, FRONT_END, version_in
from wavemill.store.queue.cache import StoredResult, Work, find_results
from wavemill.store.queue.leases import MAX_ATTEMPTS, Lease
from wavemill.store.queue.results import Outcome
from wavemill.store.queue.settling import Waiting, own_build, settle, split, waiting_jobs
from wavemill_workers.processes.installing import ToolchainError, install
from wavemill_workers.processes.supervisor import Sandbox, SandboxClosedError
from wavemill_workers.work.compile import check_build, greet, run_job

_RENEWALS_PER_LEASE = 3
_EXPIRIES_BEFORE_SPLITTING = 2
_RETRY_SECONDS = 0.5
_GIVEN_UP = Outcome.failed("lost", f"{MAX_ATTEMPTS} workers took this job and none of them finished it")

log = logging.getLogger(__name__)


def run_chunk(lease: Lease, sandbox: Sandbox) -> bool:
    """Whether this attempt's results were committed. If it raises, the lease runs out and another attempt follows."""
    try:
        with _renewing(lease) as lost:
            if lease.comparison_id is None:
                return _settle(lease, sandbox, lost)
            from wavemill_workers.work.measure import measure_comparison  # Brings in SciPy.

            return measure_comparison(lease, sandbox, lost)
    except SandboxClosedError:
        lease.release()
        return False
    except (MachineError, OSError) as error:
        _hand_back(lease, error)
        return False


def _hand_back(lease: Lease, error: Exception) -> None:
    if lease.owner is None:
        log.warning("machine fault", extra={"run_id": lease.run_id, "cause": str(error)})
        lease.refuse(str(error))
    elif lease.comparison_id is None:  # An owner has no other worker.
        from wavemill.store.queue.stranded import give_up

        give_up(lease.database, lease.run_id, lease.needs, str(error))
    else:
        raise MachineError(f"time and memory cannot be measured: {error}") from error


def _settle(lease: Lease, sandbox: Sandbox, lost: threading.Event) -> bool:
    if not (waiting := waiting_jobs(lease)):  # Its run was cancelled and pruned.
        return False
    first = next(iter(waiting))
    if not first.digest:
        return _translate(lease, sandbox, lost)
    if lease.expired_leases >= _EXPIRIES_BEFORE_SPLITTING and len(waiting) > 1:
        return split(lease, waiting)
    if lease.is_hopeless:
        return _commit(lease, waiting, {}, dict.fromkeys(waiting, _GIVEN_UP))
    try:
        toolchain = install(lease.database, first.options.toolchain, allowed=sandbox.allow_toolchains)
        compiler = sandbox.for_toolchain(toolchain, verify=first.options.verify)
        hello = greet(compiler)
    except ToolchainError as error:
        with sandbox.fresh(None, "compile") as own:
            own.hello()  # The toolchain is to blame only if this machine can start a child at all.
        return _commit(lease, waiting, {}, dict.fromkeys(waiting, Outcome.failed("toolchain", str(error))))
    build = own_build(version_in(lease.needs, BUILD), first.options.toolchain)
    check_build(build, hello["build"])
    with lease.database.read() as connection:
        # Another run may have compiled some of these since they were submitted.
        known = find_results(connection, waiting, hello["build"])
        modules = get_blobs(connection, (work.digest for work in waiting if work not in known))
    fresh: dict[Work, Outcome] = {}
    for work in waiting:
        if lost.is_set():
            return False
        if work not in known:
            fresh[work] = outcome = run_job(compiler, work, modules[work.digest])
            assert outcome.toolchain
            check_build(build, outcome.toolchain.build)
    return _commit(lease, waiting, known, fresh)


def _translate(lease: Lease, sandbox: Sandbox, lost: threading.Event) -> bool:
    from wavemill.store.queue.translating import Translated, settle_translations, waiting_sources
    from wavemill_workers.work.translate import Translator

    if not (waiting := waiting_sources(lease)):
        return False
    if lease.expired_leases >= _EXPIRIES_BEFORE_SPLITTING and len(waiting) > 1:
        return split(lease, waiting)
    translator = Translator(lease.database, sandbox, waiting)
    check_build(version_in(lease.needs, BUILD), sandbox.hello()["build"])
    if version_in(lease.needs, FRONT_END) not in (None, translator.version):
        raise MachineError(f"the front end has changed to {translator.version} since the run began")
    translated = {}
    for recipe in waiting:
        if lost.is_set():
            return False
        translated[recipe] = (
            Translated(translator.add(_GIVEN_UP)) if lease.is_hopeless else translator.translate(recipe)
        )
    is_settled = _patiently(lease, partial(settle_translations, lease, waiting, translated, translator.fresh))
    if is_settled:
        _log_failures(
            lease, ((waiting[recipe][0], translator.fresh.get(done.key)) for recipe, done in translated.items())
        )
    return is_settled


def _commit(lease: Lease, waiting: Waiting, known: Mapping[Work, StoredResult], fresh: Mapping[Work, Outcome]) -> bool:
    is_settled = _patiently(lease, partial(settle, lease, waiting, known, fresh))
    if is_settled:
        _log_failures(lease, ((waiting[work][0], outcome) for work, outcome in fresh.items()))
    return is_settled


def _patiently(lease: Lease, commit: Callable[[], bool]) -> bool:
    """Outlasts a restart of the database, which would otherwise cost the work and one of the chunk's attempts."""
    deadline = time.monotonic() + lease.seconds
    while True:
        try:
            return commit()
        except UnavailableError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)


def _log_failures(lease: Lease, outcomes: Iterable[tuple[int, Outcome | None]]) -> None:
    for job_id, outcome in outcomes:
        if outcome and (failure := outcome.failure):
            ids = {"run_id": lease.run_id, "job_id": job_id}
            log.info("job failed", extra={**ids, "kind": failure["kind"], "phase": failure["phase"]})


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
