"""Time two builds of a front end against each other, for a comparison. Both get the head's sources."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from wavec.serve.interface import Failure
from wavemill.config.children import StartError
from wavemill.inputs.sources.front_end import PHASE, find_front_end
from wavemill.inputs.toolchain_files import front_end_files
from wavemill.model.comparisons import Comparison, Evidence
from wavemill.model.errors import MachineError
from wavemill.model.runs import Run
from wavemill.model.text import storable
from wavemill.model.toolchain_ids import front_end_of
from wavemill.model.wording import counted
from wavemill.store.blobs import get_blobs
from wavemill.store.gating.front_end_work import TimedSource, read_timed_sources
from wavemill.store.gating.remeasuring import read_makers
from wavemill.store.queue.leases import Lease
from wavemill_workers.child.requests import FrontEndReply
from wavemill_workers.processes.installing import ToolchainError, install
from wavemill_workers.processes.supervisor import Installed, Supervisor
from wavemill_workers.work.paired_bench import PairedBench
from wavemill_workers.work.translate import front_end_in, request_for


def time_front_ends(lease: Lease, supervisor: Supervisor, lost: threading.Event, comparison: Comparison) -> Evidence:
    names = {front_end_of(run.front_end_toolchain) for run in (comparison.base, comparison.head)}
    name, *others = filter(None, names)
    if others:
        return Evidence(doubts=["the front ends cannot be timed, since they are not two builds of the same one"])
    sources = read_timed_sources(lease.database, comparison.head.id, name)
    try:
        return _FrontEndBench(lease, supervisor, lost, comparison, name).measure(sources)
    except StartError as error:
        raise ToolchainError(str(error)) from error


class _FrontEndBench(PairedBench[TimedSource]):
    tool = "front end"
    phase = PHASE
    always_warms_up = True  # It parses the built-in declarations of each stage and version on first use.

    def __init__(
        self, lease: Lease, supervisor: Supervisor, lost: threading.Event, comparison: Comparison, name: str
    ) -> None:
        super().__init__(lease, supervisor, lost, comparison)
        self._name = name

    @contextmanager
    def _original(self, run: Run) -> Iterator[Installed]:
        database = self._lease.database
        if toolchain := install(database, run.front_end_toolchain, allowed=self._supervisor.allow_toolchains):
            yield toolchain
            return
        lack = f"run {run.id} had an installed {self._name} that this worker lacks; give it with --toolchain"
        try:
            installed = find_front_end(self._name)
        except MachineError as error:
            raise ToolchainError(lack) from error
        if installed.version not in read_makers(database, run).front_ends.values():
            raise ToolchainError(lack)
        with TemporaryDirectory() as folder:
            for member, file in front_end_files(self._name, Path(installed.path)).items():
                Path(folder, member).parent.mkdir(exist_ok=True)
                Path(folder, member).symlink_to(file)
            yield Installed(installed.version, self._name, Path(folder), [])

    def _start(self, copy: Installed, core: int) -> AbstractContextManager[Supervisor]:
        return self._supervisor.fresh(copy, "compile", core)

    def _time(self, side: Supervisor, item: TimedSource) -> float | str:
        assert side.toolchain
        with self._lease.database.read() as connection:
            data = get_blobs(connection, item.unit.files.values())
        request = request_for(item.unit, data, item.defines, front_end_in(side.toolchain))
        request.env = item.env
        record = side.ask(request, b"".join(data.values()), FrontEndReply).record
        return (
            storable(record.message.partition("\n")[0]) if isinstance(record, Failure) else sum(record.phases.seconds)
        )

    def _note(self, timed: int, of: int) -> str:
        return f"Times are of the two builds of {self._name}, on {timed:,} of {counted(of, 'different source')}."
