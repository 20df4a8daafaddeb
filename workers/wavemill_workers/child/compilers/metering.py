"""In the compile child: run a program, and learn the CPU time and the memory that it took."""

import ctypes
import os
import re
import subprocess
from typing import NamedTuple

from wavemill.config.programs import Call, Ended
from wavemill.model.memory_metrics import ALLOCATIONS, PEAK_BYTES, RESIDENT_BYTES

# A process starts with the peak resident size of the one that forked it, and ours would hide a small program's. So a
# shell forks it and exits, which makes it our child. It starts only then, lest the shell collect its status first.
_FORK = """i=$1 o=$2 e=$3; shift 3; exec 3<&0
{ read go <&3; exec "$@" <"$i" >>"$o" 2>>"$e" 3<&-; } &
echo $!"""
_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl

_HEAP_COUNTER = "libmemusage.so"
"""Part of glibc. Each process that loads it prints a summary as it exits."""
_HEAP_PEAK = re.compile(r"Memory usage summary:.* heap peak: (\d+)")
_HEAP_CALLS = re.compile(r"(?: malloc|realloc| calloc)\|\x1b\[0m +(\d+)")


class Metered(NamedTuple):
    ended: Ended
    seconds: float
    memory: dict[str, int]


def run_metered(call: Call, *, count_heap: bool = False) -> Metered:
    """It inherits the child's limits and core, and dies with the child's process group.

    Of a program that starts others, times and counts are sums, and peaks are those of the largest.
    """
    shell = ["/bin/sh", "-c", _FORK, "sh", str(call.stdin), str(call.stdout), str(call.stderr), *call.words]
    variables = call.variables | ({"LD_PRELOAD": _HEAP_COUNTER} if count_heap else {})
    _adopt_orphans(True)
    try:
        forker = subprocess.Popen(shell, cwd=call.folder, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        forker.wait()
    finally:
        _adopt_orphans(False)
    with forker:
        assert forker.stdout
        if not (pid := forker.stdout.readline()):
            raise OSError(f"the shell cannot start {call.words[0]}")
    _, status, usage = os.wait4(int(pid), 0)
    ended = call.ended(os.waitstatus_to_exitcode(status))
    memory = _heap_in(ended.log) if count_heap else {RESIDENT_BYTES: usage.ru_maxrss * 1024}
    return Metered(ended, usage.ru_utime + usage.ru_stime, memory)


def _adopt_orphans(wanted: bool) -> None:
    _prctl(_SET_CHILD_SUBREAPER, ctypes.c_ulong(wanted), 0, 0, 0)


def _heap_in(log: str) -> dict[str, int]:
    """A static program prints nothing, and one with an allocator of its own may show no call."""
    peaks, calls = [*map(int, _HEAP_PEAK.findall(log))], sum(map(int, _HEAP_CALLS.findall(log)))
    return {PEAK_BYTES: max(peaks), ALLOCATIONS: calls} if peaks and calls else {}
