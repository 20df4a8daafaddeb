"""Optimise the module on standard input under a cap, and print the time and memory that took.

Each measurement has its own process, because a warm one reuses memory and shows no growth.
"""

import gc
import json
import re
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import wavec
from benchmarks.shapes import ENV
from support import tools

_MEMORY_CAP = 4 << 30
_MOST_RUNS = 5
_ENOUGH_SECONDS = 1


def _megabytes(field: str) -> float:
    match = re.search(rf"{field}:\s+(\d+) kB", Path("/proc/self/status").read_text())
    assert match
    return int(match[1]) * 1024 / 1e6


def _seconds(job: Callable[[], object]) -> float:
    # With a CPU limit set, Linux advances the process's clock only on scheduler ticks. The thread's stays exact.
    start = time.thread_time()
    job()
    gc.collect()
    return time.thread_time() - start


def main(side: str, seconds_cap: int) -> None:
    spirv = sys.stdin.buffer.read()
    optimize = tools.reference(ENV, optimizer=True).optimize if side == "peer" else _optimize
    optimize(tools.glslang("#version 460\nvoid main() {}", env=ENV))  # Loads code and tables.
    gc.collect()
    gc.freeze()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds_cap, seconds_cap + 1))

    resident = _megabytes("VmRSS")
    times = [_seconds(lambda: optimize(spirv))]
    peak = _megabytes("VmHWM")
    while len(times) < _MOST_RUNS and sum(times) < _ENOUGH_SECONDS:
        times.append(_seconds(lambda: optimize(spirv)))
    print(json.dumps({"seconds": min(times), "peak_megabytes": peak, "grown_megabytes": peak - resident}))


def _optimize(spirv: bytes) -> bytes:
    return wavec.optimize(spirv, env=ENV)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
