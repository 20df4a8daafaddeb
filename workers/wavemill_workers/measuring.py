"""Measure two compilers against each other, for a comparison: allocation peaks first, and then paired times."""

import math
import os
import random
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from wavemill.gate.exact import JobKey
from wavemill.gate.memory import Peaks, compare_peaks
from wavemill.gate.policy import PEAK_BYTES
from wavemill.gate.records import Comparison, Evidence, Measurement
from wavemill.gate.timing import Experiment, Plan, Times
from wavemill.gate.wording import counted, listed
from wavemill.records import Run
from wavemill.store.blobs import get_blobs
from wavemill.store.gating.comparisons import commit_measurement, get_comparison
from wavemill.store.gating.figures import Compiled, find_profiles, put_profiles, read_builds, read_compiled
from wavemill.store.queue.cache import Work
from wavemill.store.queue.leases import MAX_ATTEMPTS, Lease
from wavemill.toolchain_ids import is_spirv_opt
from wavemill_workers.jobs import compile_once, greet
from wavemill_workers.protocol import REST_PHASE, Role
from wavemill_workers.sandbox import Installed, Sandbox
from wavemill_workers.toolchains import ToolchainError, install

_SPIRV_OPT_TICK = 0.01
_MIN_ROUND_SECONDS = 0.3
"""A round of fewer shaders repeats them, since its processes cost about this much to start."""
_MAX_REPEATS = 9


class _LeaseLostError(Exception):
    pass


def measure_comparison(lease: Lease, sandbox: Sandbox, lost: threading.Event) -> bool:
    """Whether this attempt's measurement was committed."""
    assert lease.comparison_id is not None
    if lease.is_hopeless:
        doubt = f"{MAX_ATTEMPTS} workers began to measure it, and none of them finished"
        return commit_measurement(lease, Evidence(doubts=[doubt]))
    try:
        evidence = _Bench(lease, sandbox, lost, get_comparison(lease.database, lease.comparison_id)).measure()
    except ToolchainError as error:
        evidence = Evidence(doubts=[f"time and memory cannot be measured: {error}"])
    except _LeaseLostError:
        return False
    return commit_measurement(lease, evidence)


class _Bench:
    """Sides are numbered: 0 is the base and 1 the head. Both get the head's module, so only the compilers differ."""

    def __init__(self, lease: Lease, sandbox: Sandbox, lost: threading.Event, comparison: Comparison) -> None:
        self._lease = lease
        self._sandbox = sandbox
        self._lost = lost
        self._policy = comparison.policy
        self._runs = comparison.base, comparison.head
        self._own_build = sandbox.hello()["build"]
        self._toolchains = [self._install(run) for run in self._runs]
        base, head = (read_compiled(lease.database, run) for run in self._runs)
        shared = [key for key in head if key in base]
        self._shared_count = len(shared)
        self._shaders = _choose_shaders(shared, base, head, self._policy.max_measured_shaders)
        self._works = [head[key].work for key in self._shaders]
        self._recorded_seconds = [head[key].seconds for key in self._shaders]
        self._failures: dict[str, str] = {}

    def measure(self) -> Evidence:
        started = time.monotonic()
        notes = []
        if len(self._shaders) < self._shared_count:
            notes.append(f"Time and memory are of {len(self._shaders):,} of {self._shared_count:,} shaders.")
        memory, times, rounds = Evidence(), Evidence(), 0
        if any(is_spirv_opt(run.toolchain) for run in self._runs):
            notes.append("spirv-opt has no allocation peaks, and its times include starting its process.")
        elif self._policy.threshold(PEAK_BYTES) and not all(run.profile_memory for run in self._runs):
            memory = self._profile()
        if self._policy.time.enabled:
            experiment = self._time()
            times, rounds = experiment.evidence(), experiment.rounds
        if self._failures:
            cause = next(iter(self._failures.values()))
            times.doubts.append(f"{listed(list(self._failures))} failed while being measured: {cause}")
        measurement = Measurement(
            worker=self._lease.worker,
            finished_at=datetime.now(UTC),
            seconds=time.monotonic() - started,
            shaders=len(self._shaders),
            rounds=rounds,
        )
        regressions = memory.regressions + times.regressions
        return replace(times, regressions=regressions, metrics=memory.metrics, notes=notes, measurement=measurement)

    def _install(self, run: Run) -> Installed | None:
        database = self._lease.database
        if run.toolchain is None and (others := read_builds(database, run) - {self._own_build}):
            raise ToolchainError(
                f"run {run.id} was compiled by {counted(len(others), 'build')} of wavec that this worker lacks; "
                "give each commit's wheel with --toolchain"
            )
        return install(database, run.toolchain, allowed=self._sandbox.allow_toolchains)

    def _work(self, side: int, shader: int) -> Work:
        run = self._runs[side]
        return self._works[shader]._replace(
            passes=None if run.passes is None else tuple(run.passes), toolchain=run.toolchain
        )

    def _module(self, shader: int) -> bytes:
        digest = self._works[shader].digest
        with self._lease.database.read() as connection:
            return get_blobs(connection, [digest])[digest]

    def _compile(self, sandbox: Sandbox, role: Role, side: int, shader: int, data: bytes) -> dict[str, Any] | None:
        if self._lost.is_set():
            raise _LeaseLostError
        reply, _ = compile_once(sandbox, role, self._work(side, shader), data, lint=False, only_time=True)
        if not (failure := reply.get("failure")):
            if "name" not in reply.get("phases", ()):
                raise ToolchainError(f"the compiler of run {self._runs[side].id} does not name its phases")
            return reply
        if side or failure["kind"] not in ("invalid", "rejected"):  # An edited shader may be too new for the base.
            self._failures[self._shaders[shader][0]] = failure["message"].partition("\n")[0]
        return None

    def _profile(self) -> Evidence:
        with ThreadPoolExecutor(2) as pool:  # Peaks are exact, so the sides cannot disturb each other.
            base, head = pool.map(self._peaks, (0, 1))
        pairs = {self._shaders[shader]: (base[shader], head[shader]) for shader in head if shader in base}
        return compare_peaks(pairs, self._policy)

    def _peaks(self, side: int) -> dict[int, Peaks]:
        keys = [self._work(side, shader).profile_key(self._own_build) for shader in range(len(self._shaders))]
        known = find_profiles(self._lease.database, keys)
        if wanted := {key: shader for shader, key in enumerate(keys) if key not in known}:
            fresh = {}
            with self._sandbox.fresh(self._toolchains[side], "profile") as profiler:
                greet(profiler)
                for key, shader in wanted.items():
                    if reply := self._compile(profiler, "profile", side, shader, self._module(shader)):
                        fresh[key] = list(zip(reply["phases"]["name"], reply["phases"]["peak_bytes"], strict=True))
            put_profiles(self._lease.database, fresh)
            known.update(fresh)
        return {shader: known[key] for shader, key in enumerate(keys) if key in known}

    def _time(self) -> Experiment:
        are_tools = {is_spirv_opt(run.toolchain) for run in self._runs}
        tick = _SPIRV_OPT_TICK if True in are_tools else 0
        experiment = Experiment(self._shaders, self._policy.time, by_phase=len(are_tools) == 1, tick=tick)
        while plan := experiment.plan():
            experiment.add_round(self._round(plan, experiment.rounds))
        return experiment

    def _round(self, plan: Plan, number: int) -> dict[int, tuple[Times, Times]]:
        core = random.choice(list(os.sched_getaffinity(0)))
        cost = sum(self._recorded_seconds[shader] for shader in plan.shaders)
        repeats = min(_MAX_REPEATS, math.ceil(_MIN_ROUND_SECONDS / max(cost, 1e-6)))
        pairs = {}
        with ExitStack() as stack:
            order = (0, 1) if number % 2 else (1, 0)
            sides = {
                side: stack.enter_context(self._sandbox.fresh(self._toolchains[side], "compile", core))
                for side in order
            }
            for sandbox in sides.values():
                greet(sandbox)
            for shader in plan.shaders:
                data = self._module(shader)
                # What a process loads on first use would otherwise be charged to a suspect in every round.
                warm_ups = int(shader in plan.suspects or repeats > 2)
                samples: tuple[list[Times], list[Times]] = [], []
                for turn in range(warm_ups + repeats):
                    for side in order if (shader + turn) % 2 else reversed(order):
                        if reply := self._compile(sides[side], "compile", side, shader, data):
                            samples[side].append(_times(reply))
                    if any(len(taken) <= turn for taken in samples):
                        break
                else:
                    pairs[shader] = _medians(samples[0][warm_ups:]), _medians(samples[1][warm_ups:])
        return pairs


def _choose_shaders(
    shared: Sequence[JobKey], base: Mapping[JobKey, Compiled], head: Mapping[JobKey, Compiled], limit: int
) -> list[JobKey]:
    """From small to large. Past the limit: the largest, those whose recorded time rose most, and an even spread."""
    by_size = sorted(shared, key=lambda key: (head[key].size, key[0], key[1] or ""))
    if len(by_size) <= limit:
        return by_size
    chosen = set(by_size[-(limit // 4) :])
    rest = [key for key in by_size if key not in chosen]
    chosen.update(sorted(rest, key=lambda key: base[key].seconds - head[key].seconds)[: limit // 4])
    rest = [key for key in rest if key not in chosen]
    room = limit - len(chosen)
    chosen.update(rest[place * len(rest) // room] for place in range(room))
    return [key for key in by_size if key in chosen]


def _times(reply: dict[str, Any]) -> Times:
    times: dict[str | None, float] = defaultdict(float, {None: reply["seconds"]})
    for name, seconds in zip(reply["phases"]["name"], reply["phases"]["seconds"], strict=True):
        if name != REST_PHASE:
            times[name] += seconds
    return times


def _medians(samples: Sequence[Times]) -> Times:
    if len(samples) == 1:
        return samples[0]
    return {phase: statistics.median(sample.get(phase, 0) for sample in samples) for phase in samples[0]}
