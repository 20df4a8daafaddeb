"""The compile child: a warm process that compiles one module at a time.

It imports nothing of the service until it meets a source, and then only code that needs no library.

Arguments: the descriptor of its socket, that of its phase file, its address-space limit in bytes, and its role.
"""

import gc
import mmap
import os
import resource
import signal
import socket
import struct
import sys
from contextlib import suppress
from typing import Any, cast

import wavec
from wavec.build import build_id, is_compiled
from wavemill_workers.child import protocol
from wavemill_workers.child.answers import answer
from wavemill_workers.child.resident import MemoryMeter

_ORPHAN_GRACE_SECONDS = 5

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
    socket_fd, phase_fd, memory_limit = map(int, sys.argv[1:4])
    role = cast(protocol.Role, sys.argv[4])
    channel = socket.socket(fileno=socket_fd)
    phase_file = mmap.mmap(phase_fd, protocol.PHASE_BYTES)
    _warm_up(verify=False)
    memory = MemoryMeter()
    if role == "verify":
        _warm_up(verify=True)
        memory_limit += memory.verifier_loaded()  # A compile has the same room with and without NumPy.
    _limit_resources(memory_limit)
    hello = {"protocol": protocol.VERSION, "build": build_id(), "version": wavec.__version__, "compiled": is_compiled()}

    def enter_phase(name: str) -> None:
        phase_file[:] = name.encode().ljust(protocol.PHASE_BYTES)[: protocol.PHASE_BYTES]
        if name in (protocol.VERIFY_PHASE, protocol.LINT_PHASE):
            memory.end_compile()

    def serve(request: dict[str, Any], data: bytes) -> None:
        # The worker enforces the deadline. The alarm ends a hung child whose worker has been killed.
        signal.alarm(int(request["seconds"]) + _ORPHAN_GRACE_SECONDS)
        memory.start_job()
        reply, output = answer(role, request, data, enter_phase)
        reply = memory.end_job() | reply
        signal.alarm(0)
        channel.sendall(protocol.encode_frame(reply, output))

    with suppress(EOFError, ConnectionError), channel.makefile("rb") as requests:
        channel.sendall(protocol.encode_frame(hello))
        while True:
            request, data = protocol.read_frame(requests)
            if role != "profile":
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


def _warm_up(*, verify: bool) -> None:
    """Load the code and fill its tables, so that the first job is not charged for it."""
    with suppress(wavec.Error):
        wavec.compile(struct.pack(f"<{len(_WARM_UP_WORDS)}I", *_WARM_UP_WORDS), verify=verify, lint=True)
    gc.freeze()


def _limit_resources(memory_limit: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The inherited limit is lower already, or the system has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))


if __name__ == "__main__":
    main()
