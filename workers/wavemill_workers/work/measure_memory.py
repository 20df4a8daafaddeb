"""The memory that two compilers take for each shader of a sample. It is stored, so a baseline is measured once."""

import platform
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from wavec.serve.interface import Failure
from wavemill.gate.memory import compare_footprints, compare_peaks
from wavemill.model.comparisons import Evidence
from wavemill.model.figures import Peaks
from wavemill.model.memory_metrics import MEMORY, PEAK_BYTES, RESIDENT_BYTES
from wavemill.model.policy import Policy
from wavemill.model.system_files import NO_OUTSIDE_FILES
from wavemill.model.toolchain_ids import is_native
from wavemill.model.wording import counted
from wavemill.store.database import Database
from wavemill.store.gating.figures import find_profiles, put_profiles, read_recorded
from wavemill.store.queue.leases import LeaseLostError
from wavemill_workers.child.requests import ToolReply
from wavemill_workers.processes.supervisor import Installed, Record, Reply, Supervisor
from wavemill_workers.work.compile import (
    check_build,
    count_heap,
    find_outside_files,
    greet,
    profile_compile,
    time_compile,
)
from wavemill_workers.work.sample import Sample

_SIDES = (0, 1)

Result = TypeVar("Result")


def measure_memory(
    database: Database,
    supervisor: Supervisor,
    lost: threading.Event,
    sample: Sample,
    toolchains: Sequence[Installed | None],
    policy: Policy,
) -> Evidence:
    """`toolchains` are the base's and the head's."""
    profiler = _Profiler(database, supervisor, lost, sample, toolchains)
    natives = [is_native(run.toolchain) for run in sample.runs]
    if all(natives):
        return profiler.of_programs(policy) if any(map(policy.threshold, MEMORY)) else Evidence()
    if any(natives):
        return Evidence(
            notes=["Only one side is wavec, so memory is not compared, and only the other starts a process."]
        )
    is_wanted = policy.threshold(PEAK_BYTES) and not all(run.profile_memory for run in sample.runs)
    return profiler.of_wavec(policy) if is_wanted else Evidence()


class _Profiler:
    def __init__(
        self,
        database: Database,
        supervisor: Supervisor,
        lost: threading.Event,
        sample: Sample,
        toolchains: Sequence[Installed | None],
    ) -> None:
        self._database = database
        self._supervisor = supervisor
        self._lost = lost
        self._sample = sample
        self._toolchains = toolchains
        self._own_build = supervisor.hello().build
        self._shaders = [shader for shader in range(len(sample.shaders)) if sample.compiles(shader)]

    def of_wavec(self, policy: Policy) -> Evidence:
        def peaks(side: int) -> dict[int, Peaks]:
            return self._stored(side, self._own_build, lambda wanted: self._phases(side, wanted))

        base, head = _on_both_sides(peaks)
        names = self._sample.shaders
        return compare_peaks({names[shader]: (base[shader], head[shader]) for shader in head if shader in base}, policy)

    def of_programs(self, policy: Policy) -> Evidence:
        outside = _on_both_sides(self._outside_files)
        if None in outside:
            return Evidence(notes=["Memory is not compared, since a toolchain uses files that may have changed."])

        def footprints(side: int) -> dict[int, Peaks]:
            if outside[side] != NO_OUTSIDE_FILES:
                return self._footprints(side, self._shaders)
            # The C library and the kernel have a say in both figures.
            return self._stored(side, platform.platform(), lambda wanted: self._footprints(side, wanted))

        base, head = _on_both_sides(footprints)
        pairs = {shader: (dict(base[shader]), dict(head[shader])) for shader in head if shader in base}
        if limit := policy.threshold(RESIDENT_BYTES):
            sizes = {shader: [side[RESIDENT_BYTES] for side in pair] for shader, pair in pairs.items()}
            suspects = [shader for shader, (old, new) in sizes.items() if limit.is_passed(old, new - old)]
            # Resident sizes are not exact, so a rise counts only as far as a second pair of runs has it too.
            again = _on_both_sides(lambda side: self._footprints(side, suspects, with_heap=False)) if suspects else []
            for side, measured in enumerate(again):
                for shader, ((_, size),) in measured.items():
                    pairs[shader][side][RESIDENT_BYTES] = (min if side else max)(size, sizes[shader][side])
        evidence = compare_footprints({self._sample.shaders[shader]: pair for shader, pair in pairs.items()}, policy)
        if uncounted := sum(any(PEAK_BYTES not in side for side in pair) for pair in pairs.values()):
            evidence.notes.append(
                f"Only the resident size is compared for {counted(uncounted, 'shader')}: the heap is counted by "
                "glibc's libmemusage.so, which is missing or does not see this program's, as with a static one."
            )
        return evidence

    def _stored(self, side: int, maker: str, measure: Callable[[Iterable[int]], dict[int, Peaks]]) -> dict[int, Peaks]:
        keys = {shader: self._sample.work(side, shader).profile_key(maker) for shader in self._shaders}
        known = find_profiles(self._database, keys.values())
        if wanted := {key: shader for shader, key in keys.items() if key not in known}:
            fresh = {keys[shader]: peaks for shader, peaks in measure(wanted.values()).items()}
            put_profiles(self._database, fresh)
            known.update(fresh)
        return {shader: known[key] for shader, key in keys.items() if key in known}

    def _phases(self, side: int, shaders: Iterable[int]) -> dict[int, Peaks]:
        found: dict[int, Peaks] = {}
        with self._supervisor.fresh(self._toolchains[side], "profile") as child:
            greet(child)
            for shader in shaders:
                reply = profile_compile(child, self._sample.work(side, shader), self._sample.data(shader))
                if phases := self._record(reply, side, shader):
                    check_build(None if self._toolchains[side] else self._own_build, reply.compiler.build)
                    found[shader] = list(zip(phases.name, phases.peak_bytes, strict=True))
        return found

    def _footprints(self, side: int, shaders: Iterable[int], *, with_heap: bool = True) -> dict[int, Peaks]:
        """A metric stands where wavec has a phase."""
        found: dict[int, Peaks] = {}
        with self._supervisor.fresh(self._toolchains[side], "compile") as child:
            greet(child)
            for shader in shaders:
                work, data = self._sample.work(side, shader), self._sample.data(shader)
                if isinstance(plain := self._record(time_compile(child, work, data), side, shader), ToolReply):
                    # A program that fails only under the counter is not to blame.
                    heap = count_heap(child, work, data).record if with_heap else None
                    found[shader] = [*(plain.memory | (heap.memory if isinstance(heap, ToolReply) else {})).items()]
        return found

    def _outside_files(self, side: int) -> str | None:
        """Their digest, if they are still as the run saw them."""
        recorded = read_recorded(self._database, self._sample.runs[side])
        if recorded.outside_files == {NO_OUTSIDE_FILES}:
            return NO_OUTSIDE_FILES
        with self._supervisor.fresh(self._toolchains[side], "compile") as child:
            greet(child)
            found = find_outside_files(child).record
        return None if isinstance(found, Failure) or not recorded.had_outside_files(found.digest) else found.digest

    def _record(self, reply: Reply[Record], side: int, shader: int) -> Record | None:
        if self._lost.is_set():
            raise LeaseLostError
        if isinstance(reply.record, Failure):
            self._sample.note_failure(side, shader, reply.record, while_profiling=True)
            return None
        return reply.record


def _on_both_sides(measure: Callable[[int], Result]) -> list[Result]:
    """At once, since neither disturbs the other's memory."""
    with ThreadPoolExecutor(len(_SIDES)) as pool:
        return list(pool.map(measure, _SIDES))
