"""Run one job on the module on standard input under a cap, and print the time and memory that took.

Each run has its own process, because a warm one reuses memory and shows no growth.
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

ENV = "vulkan1.2"
MEMORY_CAP_GIB = 4

_EMPTY_SHADER = """
OpCapability Shader  OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid  %action = OpTypeFunction %void
%main = OpFunction %void None %action  %entry = OpLabel  OpReturn  OpFunctionEnd
"""


def _compile(spirv: bytes) -> None:
    for entry_point in wavec.compile(spirv, env=ENV).entry_points:
        if entry_point.stats is None:
            sys.exit(entry_point.stats_error)


def _optimize_by_peer(spirv: bytes) -> bytes:
    from support import tools  # Here, so that its memory does not count as ours.

    return tools.optimize(spirv, ENV)


_JOBS: dict[str, Callable[[bytes], object]] = {
    "optimize": lambda spirv: wavec.optimize(spirv, env=ENV),
    "compile": _compile,
    "peer": _optimize_by_peer,
}


def _megabytes(field: str) -> float:
    match = re.search(rf"{field}:\s+(\d+) kB", Path("/proc/self/status").read_text())
    assert match
    return int(match[1]) * 1024 / 1e6


def _seconds(job: Callable[[bytes], object], spirv: bytes) -> float:
    # With a CPU limit set, Linux advances the process's clock only on scheduler ticks. The thread's stays exact.
    start = time.thread_time()
    job(spirv)
    gc.collect()
    return time.thread_time() - start


def main(name: str, seconds_cap: int) -> None:
    spirv, job = sys.stdin.buffer.read(), _JOBS[name]
    job(wavec.assemble(_EMPTY_SHADER, env=ENV))  # Loads code and tables.
    gc.collect()
    gc.freeze()
    resident = _megabytes("VmRSS")
    print(time.process_time(), flush=True)  # If a cap ends the process, this much of its time was not the job's.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_GIB << 30, MEMORY_CAP_GIB << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds_cap, seconds_cap + 1))

    times = [_seconds(job, spirv)]
    peak = _megabytes("VmHWM")
    print(json.dumps({"times": times, "peak_megabytes": peak, "grown_megabytes": peak - resident}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
