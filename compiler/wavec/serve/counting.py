"""Marks between the phases of a request, at which executed instructions are counted."""

import ctypes
import os
import platform
import resource
import struct
from collections.abc import Sequence

from wavec.serve.protocol import Counting, Mark

_PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}
_ATTRIBUTES = struct.Struct("=IIQ16xQQ16x")
"""The first version of `perf_event_attr`: its type, size, config, read_format and flags."""
_WITH_TIMES = 1 | 2
_DISABLED, _INHERIT, _EXCLUDE_KERNEL, _EXCLUDE_HYPERVISOR, _ENABLE_ON_EXEC = 1, 1 << 1, 1 << 5, 1 << 6, 1 << 12
_CLOSE_ON_EXEC = 8
_READING = struct.Struct("=QQQ")


class EventCounter:
    """A counter of the kernel's for this thread and all that it starts, or only for the programs that it starts."""

    def __init__(self, event: Sequence[int], *, of_programs: bool = False) -> None:
        if platform.system() != "Linux" or platform.machine() not in _PERF_EVENT_OPEN:
            raise OSError("this system has no perf_event_open")
        flags = _INHERIT | _EXCLUDE_KERNEL | _EXCLUDE_HYPERVISOR | (_DISABLED | _ENABLE_ON_EXEC if of_programs else 0)
        attributes = _ATTRIBUTES.pack(event[0], _ATTRIBUTES.size, event[1], _WITH_TIMES, flags)
        number, *words = map(ctypes.c_long, (_PERF_EVENT_OPEN[platform.machine()], 0, -1, -1, _CLOSE_ON_EXEC))
        buffer = ctypes.create_string_buffer(attributes, _ATTRIBUTES.size)
        self._descriptor: int = ctypes.CDLL(None, use_errno=True).syscall(number, buffer, *words)
        if self._descriptor < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    def read(self) -> int | None:
        """None if it has not counted all the time, as when it shares the hardware or some cores lack the event."""
        value, enabled, running = _READING.unpack(os.read(self._descriptor, _READING.size))
        return int(value) if running == enabled else None

    def close(self) -> None:
        os.close(self._descriptor)


class Marker:
    """Its first mark is made at once, and has no phase."""

    def __init__(self, counting: Counting) -> None:
        self._counter = EventCounter(counting.event, of_programs=counting.of_programs) if counting.event else None
        self._children = _seconds_of_children()
        self._marks: list[tuple[str, int | None]] = []
        self.mark("")

    def mark(self, phase: str) -> None:
        os.getpgrp()  # Callgrind is told to write out its counts before each call of it, which nothing else makes.
        self._marks.append((phase, self._counter.read() if self._counter else 0))

    def finish(self) -> tuple[Mark, ...]:
        """Empty if some of the work went uncounted."""
        self.mark("")
        if self._counter:
            self._counter.close()
        elif _seconds_of_children() != self._children:
            return ()
        marks = tuple(Mark(phase, reading) for phase, reading in self._marks if reading is not None)
        return marks if len(marks) == len(self._marks) else ()


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
