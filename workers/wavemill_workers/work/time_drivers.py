"""Time two builds of RADV against each other, for a comparison. Both get the head's pipelines."""

import os
import random
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from wavec.serve.interface import Failure
from wavemill.config.children import StartError
from wavemill.config.drivers import installed_drivers
from wavemill.gate.timing import Experiment, Plan, Times
from wavemill.model.comparisons import Comparison, Evidence, Measurement, Untimed
from wavemill.model.gpus import RADV, parse_gpu
from wavemill.model.runs import Run
from wavemill.model.toolchain_ids import DRIVER_MEMBER
from wavemill.model.wording import counted
from wavemill.store.blobs import get_blobs
from wavemill.store.gating.driver_work import read_driver_identity, read_timed_workloads
from wavemill.store.queue.leases import Lease
from wavemill_workers.processes.fresh_copies import fresh_copies
from wavemill_workers.processes.installing import ToolchainError, install
from wavemill_workers.processes.supervisor import DriverSpec, Installed, Supervisor
from wavemill_workers.work.drive import ask_driver
from wavemill_workers.work.rounds import LeaseLostError, repeats_for

_SIDES = ("base", "head")


def time_drivers(lease: Lease, supervisor: Supervisor, lost: threading.Event, comparison: Comparison) -> Evidence:
    base, head = comparison.base, comparison.head
    if not (chips := [gpu for gpu in head.gpus if gpu in base.gpus and parse_gpu(gpu).kind == RADV]):
        return Evidence(doubts=["the drivers cannot be timed, since the runs have no chip in common"])
    try:
        return _DriverBench(lease, supervisor, lost, comparison, chips[0]).measure()
    except StartError as error:
        raise ToolchainError(str(error)) from error


class _DriverBench:
    """Sides are numbered: 0 is the base and 1 the head."""

    def __init__(
        self, lease: Lease, supervisor: Supervisor, lost: threading.Event, comparison: Comparison, gpu: str
    ) -> None:
        self._lease = lease
        self._supervisor = supervisor
        self._lost = lost
        self._comparison = comparison
        self._gpu = gpu
        self._all = read_timed_workloads(lease.database, comparison.head.id, gpu)
        room = min(len(self._all), comparison.policy.max_measured_shaders)
        # An even spread from quick to slow, which ends with the slowest.
        self._sample = [self._all[(place + 1) * len(self._all) // room - 1] for place in range(room)]
        self._untimed: dict[int, str] = {}

    def measure(self) -> Evidence:
        started = time.monotonic()
        keys = [timed.key for timed in self._sample]
        experiment = Experiment(keys, self._comparison.policy.time, by_phase=False)
        with self._original(self._comparison.base) as base, self._original(self._comparison.head) as head:
            while plan := experiment.plan():
                experiment.add_round(self._round([base, head], plan, experiment.rounds))
        untimed = [Untimed(shader=keys[at][0], target=keys[at][1], reason=why) for at, why in self._untimed.items()]
        measurement = Measurement(
            worker=self._lease.worker,
            finished_at=datetime.now(UTC),
            seconds=time.monotonic() - started,
            shaders=len(keys),
            rounds=experiment.rounds,
            timed=len(experiment.timed),
            untimed=untimed,
        )
        pipelines = f"{len(experiment.timed):,} of {counted(len(self._all), 'different pipeline')}"
        notes = [f"Times are of the two drivers, for {self._gpu}, on {pipelines}."]
        return replace(experiment.evidence(), notes=notes, measurement=measurement)

    @contextmanager
    def _original(self, run: Run) -> Iterator[Installed]:
        """The installed driver is laid out as a toolchain is, so that each round can copy it."""
        if toolchain := install(self._lease.database, run.driver_toolchain, allowed=self._supervisor.allow_toolchains):
            yield toolchain
            return
        driver = installed_drivers().get(RADV)
        if driver is None or driver.identity != read_driver_identity(self._lease.database, run.id, self._gpu):
            raise ToolchainError(f"run {run.id} had an installed RADV that this worker lacks; give it with --toolchain")
        with TemporaryDirectory() as folder:
            Path(folder, DRIVER_MEMBER).parent.mkdir()
            Path(folder, DRIVER_MEMBER).symlink_to(driver.library)
            yield Installed(RADV, "driver", Path(folder), [])

    def _round(self, drivers: Sequence[Installed], plan: Plan, number: int) -> dict[int, tuple[Times, Times]]:
        core = random.choice(list(os.sched_getaffinity(0)))
        order = (0, 1) if number % 2 else (1, 0)
        wanted = [place for place in plan.shaders if place not in self._untimed]
        repeats = repeats_for(sum(self._sample[place].seconds for place in wanted))
        pairs: dict[int, tuple[Times, Times]] = {}
        with ExitStack() as stack:
            copies = stack.enter_context(fresh_copies(drivers, order))
            specs = {side: DriverSpec(str(copies[side].folder / DRIVER_MEMBER), self._gpu) for side in order}
            sides = {
                side: stack.enter_context(self._supervisor.fresh(None, "compile", core, specs[side])) for side in order
            }
            for place in wanted:
                # A driver's first compile also pages its code in.
                warm_ups = int(place in plan.suspects or not pairs)
                if seconds := self._turns(sides, place, warm_ups + repeats):
                    base, head = (statistics.median(side[warm_ups:]) for side in seconds)
                    pairs[place] = {None: base}, {None: head}
        return pairs

    def _turns(self, sides: dict[int, Supervisor], place: int, count: int) -> list[list[float]] | None:
        work = self._sample[place].work
        with self._lease.database.read() as connection:
            blobs = get_blobs(connection, work.digests)
        seconds: list[list[float]] = [[], []]
        for turn in range(count):
            for side in (0, 1) if (place + turn) % 2 else (1, 0):
                if self._lost.is_set():
                    raise LeaseLostError
                record = ask_driver(sides[side], work, blobs, listings=False).record
                errors = [record.message] if isinstance(record, Failure) else [each.error for each in record.shaders]
                if isinstance(record, Failure) or any(errors):
                    self._untimed[place] = f"the {_SIDES[side]}'s driver fails on it: {next(filter(None, errors))}"
                    return None
                seconds[side].append(record.seconds)
        return seconds
