"""Finish a comparison: the figures that were measured again, and two compilers' paired times and allocation peaks."""

import os
import random
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import pairwise

from wavec.serve.interface import Compiled, Failure
from wavemill.gate.compilers import other_tools_to_time
from wavemill.gate.timing import Experiment, Plan, Times
from wavemill.model.comparisons import Comparison, Evidence, Measurement
from wavemill.model.system_files import UNKNOWN_OUTSIDE_FILES
from wavemill.model.toolchain_ids import is_native
from wavemill.model.wording import counted
from wavemill.operations.compare.comparisons import get_comparison, why_not_to_time
from wavemill.operations.compare.remeasuring import compare_stand_ins
from wavemill.store.gating.comparisons import commit_measurement
from wavemill.store.gating.figures import read_recorded
from wavemill.store.queue.leases import MAX_ATTEMPTS, Lease
from wavemill_workers.child.requests import REST_PHASE
from wavemill_workers.processes.fresh_copies import fresh_copies, originals
from wavemill_workers.processes.installing import ToolchainError, install
from wavemill_workers.processes.supervisor import Installed, Record, Reply, Supervisor
from wavemill_workers.work.compile import check_build, find_outside_files, greet, time_compile
from wavemill_workers.work.measure_memory import measure_memory
from wavemill_workers.work.rounds import LeaseLostError, repeats_for
from wavemill_workers.work.sample import Sample
from wavemill_workers.work.time_drivers import time_drivers
from wavemill_workers.work.time_front_ends import time_front_ends

_SPIRV_OPT_TICK = 0.01


def measure_comparison(lease: Lease, supervisor: Supervisor, lost: threading.Event) -> bool:
    """Whether this attempt's measurement was committed."""
    assert lease.comparison_id is not None
    if lease.is_hopeless:
        doubt = f"{MAX_ATTEMPTS} workers began to measure it, and none of them finished"
        return commit_measurement(lease, Evidence(doubts=[doubt]))
    comparison = get_comparison(lease.database, lease.comparison_id)
    evidence = compare_stand_ins(lease.database, comparison)
    try:
        if not why_not_to_time(lease.database, comparison.base, comparison.head, comparison.policy):
            evidence += _Bench(lease, supervisor, lost, comparison).measure()
        elif tools := other_tools_to_time(comparison.base, comparison.head, comparison.policy):
            evidence += (time_drivers if tools[0] == "drivers" else time_front_ends)(
                lease, supervisor, lost, comparison
            )
    except ToolchainError as error:
        evidence += Evidence(doubts=[f"time and memory cannot be measured: {error}"])
    except LeaseLostError:
        return False
    return commit_measurement(lease, evidence)


class _Bench:
    """Sides are numbered: 0 is the base and 1 the head. Both get the head's module, so only the compilers differ."""

    def __init__(self, lease: Lease, supervisor: Supervisor, lost: threading.Event, comparison: Comparison) -> None:
        self._lease = lease
        self._supervisor = supervisor
        self._lost = lost
        self._policy = comparison.policy
        self._runs = comparison.base, comparison.head
        self._own_build = supervisor.hello().build
        self._recorded = [read_recorded(lease.database, run) for run in self._runs]
        self._toolchains = [self._install(side) for side in (0, 1)]
        self._sample = Sample(self._runs, lease.database, self._policy.max_measured_shaders)
        self._shaders = self._sample.shaders
        self._successions: set[tuple[str, str]] = set()

    def measure(self) -> Evidence:
        started = time.monotonic()
        times, rounds, timed = Evidence(), 0, 0
        if self._policy.time.enabled:
            with self._with_outside_files_unchanged():
                experiment = self._time()
            times, rounds, timed = experiment.evidence(), experiment.rounds, len(experiment.timed)
        memory = measure_memory(
            self._lease.database, self._supervisor, self._lost, self._sample, self._toolchains, self._policy
        )
        measurement = Measurement(
            worker=self._lease.worker,
            finished_at=datetime.now(UTC),
            seconds=time.monotonic() - started,
            shaders=len(self._shaders),
            rounds=rounds,
            timed=timed,
            untimed=self._sample.untimed(),
        )
        return Evidence(
            regressions=memory.regressions + times.regressions,
            metrics=memory.metrics,
            times=times.times,
            notes=[*self._sample.notes(), *memory.notes],
            doubts=[*self._sample.doubts(), *times.doubts, *memory.doubts],
            measurement=measurement,
        )

    def _install(self, side: int) -> Installed | None:
        run, builds = self._runs[side], self._recorded[side].builds
        if run.toolchain is None and builds != {self._own_build}:
            others = builds - {self._own_build}
            compiler = f"{counted(len(others), 'build')} of wavec that this worker lacks"
            raise ToolchainError(
                f"run {run.id} was compiled by {compiler if all(others) and others else 'an unknown build of wavec'}; "
                "give each commit's wheel with --toolchain"
            )
        return install(self._lease.database, run.toolchain, allowed=self._supervisor.allow_toolchains)

    @contextmanager
    def _with_outside_files_unchanged(self) -> Iterator[None]:
        """Else a script would time today's program on both sides, and find no difference."""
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

    def _result(self, reply: Reply[Record], side: int, shader: int) -> Record | None:
        if self._lost.is_set():
            raise LeaseLostError
        if isinstance(reply.record, Failure):
            self._sample.note_failure(side, shader, reply.record, while_profiling=False)
            return None
        check_build(None if self._toolchains[side] else self._own_build, reply.compiler.build)
        return reply.record

    def _time_once(self, supervisor: Supervisor, side: int, shader: int, data: bytes) -> Times | None:
        result = self._result(time_compile(supervisor, self._sample.work(side, shader), data), side, shader)
        if result and side:
            self._successions.update(pairwise(result.phases.name))
        return _times(result) if result else None

    def _time(self) -> Experiment:
        are_tools = {is_native(run.toolchain) for run in self._runs}
        tick = _SPIRV_OPT_TICK if True in are_tools else 0
        experiment = Experiment(self._shaders, self._policy.time, by_phase=len(are_tools) == 1, tick=tick)
        with originals(self._toolchains) as toolchains:
            while plan := experiment.plan():
                experiment.add_round(self._round(toolchains, plan, experiment.rounds), self._successions)
        return experiment

    def _round(self, toolchains: Sequence[Installed], plan: Plan, number: int) -> dict[int, tuple[Times, Times]]:
        core = random.choice(list(os.sched_getaffinity(0)))
        shaders = [shader for shader in plan.shaders if self._sample.compiles(shader)]
        repeats = repeats_for(sum(self._sample.seconds[shader] for shader in shaders))
        pairs = {}
        with ExitStack() as stack:
            order = (0, 1) if number % 2 else (1, 0)
            copies = stack.enter_context(fresh_copies(toolchains, order))
            sides = {side: stack.enter_context(self._supervisor.fresh(copies[side], "compile", core)) for side in order}
            for supervisor in sides.values():
                greet(supervisor)
            for shader in shaders:
                data = self._sample.data(shader)
                # What a process loads on first use would otherwise be charged to a suspect in every round.
                warm_ups = int(shader in plan.suspects or repeats > 2)
                samples: tuple[list[Times], list[Times]] = [], []
                for turn in range(warm_ups + repeats):
                    for side in order if (shader + turn) % 2 else reversed(order):
                        if times := self._time_once(sides[side], side, shader, data):
                            samples[side].append(times)
                    if any(len(taken) <= turn for taken in samples):
                        break
                else:
                    pairs[shader] = _medians(samples[0][warm_ups:]), _medians(samples[1][warm_ups:])
                    self._sample.seconds[shader] = min(side[None] for side in pairs[shader])
        return pairs


def _times(result: Compiled) -> Times:
    times: dict[str | None, float] = defaultdict(float, {None: result.seconds})
    for name, seconds in zip(result.phases.name, result.phases.seconds, strict=True):
        if name != REST_PHASE:
            times[name] += seconds
    return times


def _medians(samples: Sequence[Times]) -> Times:
    if len(samples) == 1:
        return samples[0]
    return {phase: statistics.median(sample.get(phase, 0) for sample in samples) for phase in samples[0]}
