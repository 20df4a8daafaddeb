"""Time two builds of an outside tool against each other, in rounds of fresh processes that take turns."""

import os
import random
import statistics
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from typing import Generic, Protocol, TypeVar

from wavemill.gate.timing import Experiment, Plan, Times
from wavemill.model.comparisons import Comparison, Evidence, Measurement, Untimed
from wavemill.model.figures import JobKey
from wavemill.model.runs import Run
from wavemill.store.queue.leases import Lease
from wavemill_workers.processes.fresh_copies import fresh_copies
from wavemill_workers.processes.supervisor import Installed, Supervisor
from wavemill_workers.work.rounds import LeaseLostError, repeats_for

_SIDES = ("base", "head")


class Timeable(Protocol):
    @property
    def key(self) -> JobKey: ...
    @property
    def seconds(self) -> float: ...


Item = TypeVar("Item", bound=Timeable)


class PairedBench(ABC, Generic[Item]):
    """Sides are numbered: 0 is the base and 1 the head."""

    tool: str
    phase: str | None = None
    always_warms_up = False

    def __init__(self, lease: Lease, supervisor: Supervisor, lost: threading.Event, comparison: Comparison) -> None:
        self._lease = lease
        self._supervisor = supervisor
        self._lost = lost
        self._comparison = comparison
        self._sample: list[Item] = []
        self._untimed: dict[int, str] = {}

    @abstractmethod
    def _original(self, run: Run) -> AbstractContextManager[Installed]:
        """An installed tool is laid out as a toolchain is, so that each round can copy it."""

    @abstractmethod
    def _start(self, copy: Installed, core: int) -> AbstractContextManager[Supervisor]: ...

    @abstractmethod
    def _time(self, side: Supervisor, item: Item) -> float | str:
        """Seconds, or why it failed."""

    @abstractmethod
    def _note(self, timed: int, of: int) -> str: ...

    def measure(self, items: Sequence[Item]) -> Evidence:
        """`items` go from quick to slow. The sample is an even spread, which ends with the slowest."""
        started = time.monotonic()
        room = min(len(items), self._comparison.policy.max_measured_shaders)
        self._sample = [items[(place + 1) * len(items) // room - 1] for place in range(room)]
        keys = [item.key for item in self._sample]
        experiment = Experiment(keys, self._comparison.policy.time, by_phase=self.phase is not None)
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
        notes = [self._note(len(experiment.timed), len(items))]
        return replace(experiment.evidence(), notes=notes, measurement=measurement)

    def _round(self, tools: Sequence[Installed], plan: Plan, number: int) -> dict[int, tuple[Times, Times]]:
        core = random.choice(list(os.sched_getaffinity(0)))
        order = (0, 1) if number % 2 else (1, 0)
        wanted = [place for place in plan.shaders if place not in self._untimed]
        repeats = repeats_for(sum(self._sample[place].seconds for place in wanted))
        pairs: dict[int, tuple[Times, Times]] = {}
        with ExitStack() as stack:
            copies = stack.enter_context(fresh_copies(tools, order))
            sides = {side: stack.enter_context(self._start(copies[side], core)) for side in order}
            for place in wanted:
                # A tool's first compile also pages its code in.
                warm_ups = int(self.always_warms_up or place in plan.suspects or not pairs)
                if seconds := self._turns(sides, place, warm_ups + repeats):
                    base, head = (statistics.median(side[warm_ups:]) for side in seconds)
                    pairs[place] = {None: base, self.phase: base}, {None: head, self.phase: head}
        return pairs

    def _turns(self, sides: dict[int, Supervisor], place: int, count: int) -> list[list[float]] | None:
        seconds: list[list[float]] = [[], []]
        for turn in range(count):
            for side in (0, 1) if (place + turn) % 2 else (1, 0):
                if self._lost.is_set():
                    raise LeaseLostError
                if isinstance(result := self._time(sides[side], self._sample[place]), str):
                    self._untimed[place] = f"the {_SIDES[side]}'s {self.tool} fails on it: {result}"
                    return None
                seconds[side].append(result)
        return seconds
