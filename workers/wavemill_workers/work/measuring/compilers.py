"""Two compilers as the subject of a comparison: wavec, or native programs."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import pairwise

from wavec.serve.interface import Compiled, Failure
from wavemill.gate.count_budget import seconds_to_count
from wavemill.gate.timing import Times
from wavemill.model.comparisons import Comparison, Evidence, Untimed
from wavemill.model.system_files import UNKNOWN_OUTSIDE_FILES
from wavemill.model.toolchain_ids import is_native
from wavemill.model.wording import counted
from wavemill.store.database import Database
from wavemill.store.gating.figures import read_recorded
from wavemill_workers.child.requests import REST_PHASE
from wavemill_workers.processes.fresh_copies import originals
from wavemill_workers.processes.installing import ToolchainError, install
from wavemill_workers.processes.supervisor import Installed, Metering, Supervisor
from wavemill_workers.work.compile import check_build, find_outside_files, greet, time_compile
from wavemill_workers.work.measure_memory import measure_memory
from wavemill_workers.work.measuring.subject import Subject
from wavemill_workers.work.sample import Sample

_SPIRV_OPT_TICK = 0.01


class Compilers(Subject):
    def __init__(
        self, database: Database, supervisor: Supervisor, lost: threading.Event, comparison: Comparison
    ) -> None:
        super().__init__(database, supervisor, lost, comparison)
        self._own_build = supervisor.hello().build
        self._recorded = [read_recorded(database, run) for run in self._runs]
        self._toolchains = [self._install(side) for side in (0, 1)]
        self._outside_files = ["", ""]
        self._sample = Sample(self._runs, database, self._policy.max_measured_shaders)
        self.shaders, self.seconds = self._sample.shaders, self._sample.seconds
        are_native = {is_native(run.toolchain) for run in self._runs}
        self.by_phase = len(are_native) == 1
        self.tick = _SPIRV_OPT_TICK if True in are_native else 0

    @contextmanager
    def tools(self) -> Iterator[Sequence[Installed]]:
        with self._with_outside_files_unchanged(), originals(self._toolchains) as tools:
            yield tools

    def start(self, tool: Installed, metering: Metering) -> AbstractContextManager[Supervisor]:
        return self._supervisor.fresh(tool, "compile", metering)

    def compile(self, child: Supervisor, side: int, shader: int) -> Times | None:
        greet(child)
        reply = time_compile(child, self._sample.work(side, shader), self._sample.data(shader), child.metering.launcher)
        self._check_lease()
        if isinstance(reply.record, Failure):
            self._sample.note_failure(side, shader, reply.record, while_profiling=False)
            return None
        check_build(None if self._toolchains[side] else self._own_build, reply.compiler.build)
        if side:
            self.successions.update(pairwise(reply.record.phases.name))
        return _times(reply.record)

    def identity(self, side: int, shader: int) -> str | None:
        if self._outside_files[side] == UNKNOWN_OUTSIDE_FILES:
            return None
        return self._sample.work(side, shader).profile_key(self._own_build) + self._outside_files[side]

    def compiles(self, shader: int) -> bool:
        return self._sample.compiles(shader)

    def untimed(self) -> list[Untimed]:
        return self._sample.untimed()

    def valgrind_seconds(self, shader: int) -> float | None:
        costs = []
        for run, seconds in zip(self._runs, self._sample.recorded_seconds(shader), strict=True):
            if seconds is None:
                return None
            costs.append(seconds_to_count(seconds, is_program=is_native(run.toolchain)))
        return max(costs)

    def rest(self, timed: int) -> Evidence:
        sample = self._sample
        memory = measure_memory(self._database, self._supervisor, self._lost, sample, self._toolchains, self._policy)
        return Evidence(notes=list(sample.notes()), doubts=list(sample.doubts())) + memory

    def _install(self, side: int) -> Installed | None:
        run, builds = self._runs[side], self._recorded[side].builds
        if run.toolchain is None and builds != {self._own_build}:
            others = builds - {self._own_build}
            compiler = f"{counted(len(others), 'build')} of wavec that this worker lacks"
            raise ToolchainError(
                f"run {run.id} was compiled by {compiler if all(others) and others else 'an unknown build of wavec'}; "
                "give each commit's wheel with --toolchain"
            )
        return install(self._database, run.toolchain, allowed=self._supervisor.allow_toolchains)

    @contextmanager
    def _with_outside_files_unchanged(self) -> Iterator[None]:
        """Else a script would measure today's program on both sides, and find no difference."""
        with ExitStack() as stack:
            tools = {
                side: stack.enter_context(self._supervisor.fresh(self._toolchains[side], "compile"))
                for side, run in enumerate(self._runs)
                if is_native(run.toolchain)
            }
            for side, supervisor in tools.items():
                self._check_outside_files(side, supervisor)
            yield
            for side, supervisor in tools.items():
                self._check_outside_files(side, supervisor)

    def _check_outside_files(self, side: int, supervisor: Supervisor) -> None:
        greet(supervisor)
        found = find_outside_files(supervisor).record
        if isinstance(found, Failure):
            raise ToolchainError(found.message)
        recorded, digest = self._recorded[side], found.digest
        if not recorded.had_outside_files(digest):
            does = found.description or "used files that it does not hold"
            change = "has" if digest != UNKNOWN_OUTSIDE_FILES and any(recorded.outside_files) else "may have"
            raise ToolchainError(f"the toolchain of run {self._runs[side].id} {does}, and {change} changed since then")
        self._outside_files[side] = digest


def _times(result: Compiled) -> Times:
    times: dict[str | None, float] = defaultdict(float, {None: result.seconds})
    for name, seconds in zip(result.phases.name, result.phases.seconds, strict=True):
        if name != REST_PHASE:
            times[name] += seconds
    return times
