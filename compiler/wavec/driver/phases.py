"""Measures the phases of a compile."""

import gc
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wavec.records.results import Phase


class PhaseRecorder:
    """Each phase starts at the instant the one before it ended, so no time goes unreported."""

    def __init__(self, profile_memory: bool, on_phase: Callable[[str], None] | None) -> None:
        self.phases: list[Phase] = []
        self._on_phase = on_phase
        self._profile_memory = profile_memory
        self._name = ""
        self._instructions = 0
        self._base_bytes = tracemalloc.get_traced_memory()[0]
        self._base_blocks = sys.getallocatedblocks()
        self._started = self._clock = time.thread_time()

    def begin(self, name: str) -> None:
        self._name = name
        if self._on_phase is not None:
            self._on_phase(name)
        if self._profile_memory:
            tracemalloc.reset_peak()

    def end(self, instructions: int | None = None) -> None:
        """`instructions` is None when the phase left their number as it was."""
        peak = tracemalloc.get_traced_memory()[1] - self._base_bytes if self._profile_memory else None
        live_blocks = sys.getallocatedblocks() - self._base_blocks
        before = self._instructions
        if instructions is not None:
            self._instructions = instructions
        now = time.thread_time()
        self.phases.append(
            Phase(
                name=self._name,
                seconds=now - self._clock,
                instructions_in=before,
                instructions_out=self._instructions,
                live_blocks=live_blocks,
                peak_bytes=peak,
            )
        )
        self._clock = now

    def seconds(self) -> float:
        return time.thread_time() - self._started


@contextmanager
def tracing_allocations(wanted: bool) -> Iterator[None]:
    starts = wanted and not tracemalloc.is_tracing()
    if wanted:
        gc.collect()  # Empties the free lists, whose state would otherwise show in the peaks.
    if starts:
        tracemalloc.start()
    try:
        yield
    finally:
        if starts:
            tracemalloc.stop()
