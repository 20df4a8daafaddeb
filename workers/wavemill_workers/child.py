"""The compile child: a warm process that compiles one module at a time. It imports nothing of the service.

Arguments: the descriptor of its socket, the descriptor of its phase file, and its address-space limit in bytes.
"""

import gc
import mmap
import os
import resource
import signal
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import wavec
from wavec.build import build_id, is_compiled
from wavec.inputs import load_module
from wavemill_workers import protocol
from wavemill_workers.resident import ResidentSize

_DIAGNOSTIC_FIELDS = ("code", "message", "vuid", "offset", "instruction", "source_file", "source_line")
_MAX_DIAGNOSTICS = 20
_ORPHAN_GRACE_SECONDS = 5
_MAX_GROWTH_BYTES = 16 << 20

# An empty compute shader, one instruction to a line.
_WARM_UP_WORDS = (
    *(0x07230203, 0x10000, 0, 5, 0),
    *(0x20011, 1),
    *(0x3000E, 0, 1),
    *(0x5000F, 5, 1, int.from_bytes(b"main", "little"), 0),
    *(0x60010, 1, 17, 1, 1, 1),
    *(0x20013, 2),
    *(0x30021, 3, 2),
    *(0x50036, 2, 1, 0, 3),
    *(0x200F8, 4),
    0x100FD,
    0x10038,
)


def main() -> None:
    socket_fd, phase_fd, memory_limit = map(int, sys.argv[1:])
    channel = socket.socket(fileno=socket_fd)
    phase_file = mmap.mmap(phase_fd, protocol.PHASE_BYTES)

    def enter_phase(name: str) -> None:
        phase_file[:] = name.encode().ljust(protocol.PHASE_BYTES)[: protocol.PHASE_BYTES]

    _warm_up()
    _limit_resources(memory_limit)
    resident = ResidentSize()
    _, warm_size = resident.read()
    hello = {"protocol": protocol.VERSION, "build": build_id(), "version": wavec.__version__, "compiled": is_compiled()}

    def serve(request: dict[str, Any], data: bytes) -> None:
        # The worker enforces the deadline. The alarm ends a hung child whose worker has been killed.
        signal.alarm(int(request["seconds"]) + _ORPHAN_GRACE_SECONDS)
        resident.reset_peak()
        reply, output = _answer(request, data, enter_phase)
        reply["peak_resident_bytes"], size = resident.read()
        # Memory that the allocator keeps after a large job would count towards every later job's peak.
        reply["spent"] = size > warm_size + _MAX_GROWTH_BYTES
        signal.alarm(0)
        channel.sendall(protocol.encode_frame(reply, output))

    with suppress(EOFError, ConnectionError), channel.makefile("rb") as requests:
        channel.sendall(protocol.encode_frame(hello))
        while True:
            request, data = protocol.read_frame(requests)
            if not request["profile_memory"]:
                serve(request, data)
            elif fork := os.fork():
                _share_fate_of(fork)
            else:
                # What earlier compiles leave in caches moves allocation peaks, so each profile starts from one state.
                serve(request, data)
                break
    os._exit(0)


def _share_fate_of(fork: int) -> None:
    """If the fork dies, die likewise, so that the worker learns the cause."""
    status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
    if status < 0:
        os.kill(os.getpid(), -status)
    if status:
        os._exit(abs(status))


def _warm_up() -> None:
    """Load the passes and fill the compiler's tables, so that the first job is not charged for it."""
    with suppress(wavec.Error):
        wavec.compile(struct.pack(f"<{len(_WARM_UP_WORDS)}I", *_WARM_UP_WORDS))
    gc.freeze()


def _limit_resources(memory_limit: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The inherited limit is lower already, or the system has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))


def _answer(request: dict[str, Any], data: bytes, enter_phase: Callable[[str], None]) -> tuple[dict[str, Any], bytes]:
    try:
        return _compile(request, data, enter_phase)
    except wavec.InvalidModuleError as error:
        diagnostics = error.diagnostics[:_MAX_DIAGNOSTICS]
        return _failure("invalid", "\n".join(map(str, diagnostics)), diagnostics), b""
    except wavec.AssemblyError as error:
        diagnostic = wavec.Diagnostic(code="assembly", message=error.message, source_line=error.line)
        return _failure("invalid", str(error), [diagnostic]), b""
    except MemoryError:
        pass  # Answered below, once the traceback has let go of the compile's memory.
    except wavec.UsageError as error:
        return _failure("rejected", str(error), []), b""
    except Exception as error:
        if not isinstance(error.__cause__, MemoryError):
            return _failure("internal", f"a fault in the compiler: {type(error).__name__}: {error}", []), b""
    gc.collect()
    return _failure("out_of_memory", "the compiler ran out of memory", []), b""


def _compile(request: dict[str, Any], data: bytes, enter_phase: Callable[[str], None]) -> tuple[dict[str, Any], bytes]:
    env, profile_memory = request["env"], request["profile_memory"]
    if request["format"] == "spvasm":
        enter_phase("assemble")
        data = load_module("module.spvasm", data, env)
    if profile_memory:
        # Tables that the compiler fills on first use are not this module's cost.
        wavec.compile(data, env=env, passes=request["passes"], on_phase=enter_phase)
    result = wavec.compile(data, env=env, passes=request["passes"], profile_memory=profile_memory, on_phase=enter_phase)
    phases = result.phases
    if profile_memory:
        return {"phases": {"peak_bytes": [phase.peak_bytes for phase in phases]}}, result.spirv
    reply = {
        "seconds": round(result.seconds, 9),
        "entry_points": [{"name": entry.name, "stage": entry.stage} for entry in result.entry_points],
        "phases": {
            "name": [phase.name for phase in phases],
            "seconds": [round(phase.seconds, 9) for phase in phases],
            "instructions_in": [phase.instructions_in for phase in phases],
            "instructions_out": [phase.instructions_out for phase in phases],
            "live_blocks": [phase.live_blocks for phase in phases],
        },
    }
    return reply, result.spirv


def _failure(kind: str, message: str, diagnostics: list[wavec.Diagnostic]) -> dict[str, Any]:
    details = [{name: getattr(diagnostic, name) for name in _DIAGNOSTIC_FIELDS} for diagnostic in diagnostics]
    return {"failure": {"kind": kind, "message": message, "diagnostics": details}}


if __name__ == "__main__":
    main()
