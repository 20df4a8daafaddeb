"""What the clock and the counters need of two builds of a tool. Sides are numbered: 0 is the base and 1 the head."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Generic, Protocol, TypeVar

from wavemill.gate.count_budget import seconds_to_count
from wavemill.gate.timing import Times
from wavemill.model.comparisons import SIDES, Comparison, Evidence, Untimed
from wavemill.model.figures import JobKey
from wavemill.model.runs import Run
from wavemill.store.database import Database
from wavemill.store.queue.leases import LeaseLostError
from wavemill_workers.processes.supervisor import Installed, Metering, Supervisor


class Subject(ABC):
    """Both sides get the head's shaders, which go by their place in `shaders`, from small to large."""

    shaders: list[JobKey]
    seconds: list[float]
    """What each is expected to take."""
    by_phase = False
    """Whether the sides' phases or passes can be compared."""
    tick = 0.0
    """The resolution of the phases' times, if it is coarse."""
    always_warms_up = False

    def __init__(
        self, database: Database, supervisor: Supervisor, lost: threading.Event, comparison: Comparison
    ) -> None:
        self.successions: set[tuple[str, str]] = set()
        """Phases of the head, each with one that came right after it."""
        self._database = database
        self._supervisor = supervisor
        self._lost = lost
        self._policy = comparison.policy
        self._runs = comparison.base, comparison.head

    @abstractmethod
    def tools(self) -> AbstractContextManager[Sequence[Installed]]:
        """Each is laid out as a toolchain is, so that it can be copied."""

    @abstractmethod
    def start(self, tool: Installed, metering: Metering) -> AbstractContextManager[Supervisor]: ...

    @abstractmethod
    def compile(self, child: Supervisor, side: int, shader: int) -> Times | None:
        """None if it fails. `untimed` then has the reason."""

    @abstractmethod
    def identity(self, side: int, shader: int) -> str | None:
        """Of all that decides what that compile executes, if that is known. Ask while the `tools` are open."""

    @abstractmethod
    def compiles(self, shader: int) -> bool:
        """As far as is known."""

    @abstractmethod
    def untimed(self) -> list[Untimed]: ...

    @abstractmethod
    def rest(self, timed: int) -> Evidence:
        """What else there is to measure or to say, once the clock has run."""

    def valgrind_seconds(self, shader: int) -> float | None:
        """What counting it is expected to cost the slower side. None if a compiler is known to fail on it."""
        return seconds_to_count(self.seconds[shader], is_program=False)

    def _check_lease(self) -> None:
        if self._lost.is_set():
            raise LeaseLostError


class Timeable(Protocol):
    @property
    def key(self) -> JobKey: ...
    @property
    def seconds(self) -> float: ...


Item = TypeVar("Item", bound=Timeable)


class Library(Subject, Generic[Item]):
    """A driver or a front end, which a child of the worker's own loads."""

    tool: str
    phase: str | None = None

    def _take(self, items: Sequence[Item]) -> None:
        """`items` go from quick to slow. The sample is an even spread, which ends with the slowest."""
        room = min(len(items), self._policy.max_measured_shaders)
        self._candidates = len(items)
        self._sample = [items[(place + 1) * len(items) // room - 1] for place in range(room)]
        self._reasons: dict[int, str] = {}
        self.shaders = [item.key for item in self._sample]
        self.seconds = [item.seconds for item in self._sample]

    @abstractmethod
    def _original(self, run: Run) -> AbstractContextManager[Installed]: ...

    @abstractmethod
    def _time(self, child: Supervisor, item: Item) -> float | str:
        """Seconds, or why it failed."""

    @abstractmethod
    def _input(self, item: Item) -> str: ...

    @contextmanager
    def tools(self) -> Iterator[Sequence[Installed]]:
        with self._original(self._runs[0]) as base, self._original(self._runs[1]) as head:
            self._ids = base.id, head.id
            yield base, head

    def compile(self, child: Supervisor, side: int, shader: int) -> Times | None:
        self._check_lease()
        if isinstance(result := self._time(child, self._sample[shader]), str):
            self._reasons[shader] = f"the {SIDES[side]}'s {self.tool} fails on it: {result}"
            return None
        return {None: result, self.phase: result}

    def identity(self, side: int, shader: int) -> str:
        return f"{self._supervisor.hello().build} {self._ids[side]} {self._input(self._sample[shader])}"

    def compiles(self, shader: int) -> bool:
        return shader not in self._reasons

    def untimed(self) -> list[Untimed]:
        reasons = ((*self.shaders[shader], reason) for shader, reason in self._reasons.items())
        return [Untimed(shader=name, target=target, reason=reason) for name, target, reason in reasons]
