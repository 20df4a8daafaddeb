"""Runs whose outcomes are made up, for tests of the store."""

from wavec import EntryPoint
from wavec.serve.interface import Phases
from wavemill.model.requests import ModuleRef, RunRequest
from wavemill.operations.submit.admission import Terms
from wavemill.operations.submit.start import create_run
from wavemill.store.builds import Toolchain
from wavemill.store.queue.abilities import Assignment
from wavemill.store.queue.leases import claim
from wavemill.store.queue.results import Outcome
from wavemill.store.queue.settling import settle, waiting_jobs
from wavemill.store.uploads import add_modules

TOOLCHAIN = Toolchain("build-1", "1.0", False)
SUCCESS = Outcome(
    toolchain=TOOLCHAIN,
    output=b"output",
    stats_target="gfx9",
    entry_points=[EntryPoint(name="main", stage="compute")],
    verify_seconds=2.0,
    seconds=0.75,
    peak_resident_bytes=5 << 30,
    phases=Phases(
        name=["fold", "adce", "fold"],
        seconds=[0.25, 0.375, 0.125],
        instructions_in=[9, 8, 7],
        instructions_out=[8, 7, 6],
        live_blocks=[3, -2, 1],
    ),
)


def submit(database, files, build=TOOLCHAIN.build, **options):
    digests = add_modules(database, list(files.values()))
    modules = [ModuleRef(name=name, digest=digest) for name, digest in zip(files, digests, strict=True)]
    return create_run(database, RunRequest(modules=modules, **options), Assignment(build, {}, 2), Terms())


def commit(lease, outcome=SUCCESS):
    waiting = waiting_jobs(lease)
    return settle(lease, waiting, {}, dict.fromkeys(waiting, outcome))


def drain(database, outcome=SUCCESS):
    while lease := claim(database, "worker", 60):
        assert commit(lease, outcome)
