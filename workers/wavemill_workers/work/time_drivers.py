"""Time two builds of RADV against each other, for a comparison. Both get the head's pipelines."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from wavec.serve.interface import Failure
from wavemill.config.children import StartError
from wavemill.config.drivers import installed_drivers
from wavemill.model.comparisons import Comparison, Evidence
from wavemill.model.gpus import RADV, parse_gpu
from wavemill.model.runs import Run
from wavemill.model.toolchain_ids import DRIVER_MEMBER
from wavemill.model.wording import counted
from wavemill.store.blobs import get_blobs
from wavemill.store.gating.driver_work import TimedWorkload, read_driver_identity, read_timed_workloads
from wavemill.store.queue.leases import Lease
from wavemill_workers.processes.installing import ToolchainError, install
from wavemill_workers.processes.supervisor import DriverSpec, Installed, Supervisor
from wavemill_workers.work.drive import ask_driver
from wavemill_workers.work.paired_bench import PairedBench


def time_drivers(lease: Lease, supervisor: Supervisor, lost: threading.Event, comparison: Comparison) -> Evidence:
    base, head = comparison.base, comparison.head
    if not (chips := [gpu for gpu in head.gpus if gpu in base.gpus and parse_gpu(gpu).kind == RADV]):
        return Evidence(doubts=["the drivers cannot be timed, since the runs have no chip in common"])
    workloads = read_timed_workloads(lease.database, head.id, chips[0])
    try:
        return _DriverBench(lease, supervisor, lost, comparison, chips[0]).measure(workloads)
    except StartError as error:
        raise ToolchainError(str(error)) from error


class _DriverBench(PairedBench[TimedWorkload]):
    tool = "driver"

    def __init__(
        self, lease: Lease, supervisor: Supervisor, lost: threading.Event, comparison: Comparison, gpu: str
    ) -> None:
        super().__init__(lease, supervisor, lost, comparison)
        self._gpu = gpu

    @contextmanager
    def _original(self, run: Run) -> Iterator[Installed]:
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

    def _start(self, copy: Installed, core: int) -> AbstractContextManager[Supervisor]:
        return self._supervisor.fresh(None, "compile", core, DriverSpec(str(copy.folder / DRIVER_MEMBER), self._gpu))

    def _time(self, side: Supervisor, item: TimedWorkload) -> float | str:
        with self._lease.database.read() as connection:
            blobs = get_blobs(connection, item.work.digests)
        record = ask_driver(side, item.work, blobs, listings=False).record
        if isinstance(record, Failure):
            return record.message
        return next((shader.error for shader in record.shaders if shader.error), record.seconds)

    def _note(self, timed: int, of: int) -> str:
        return f"Times are of the two drivers, for {self._gpu}, on {timed:,} of {counted(of, 'different pipeline')}."
