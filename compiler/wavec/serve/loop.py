"""A child's main loop: it answers one request at a time, under its limits, until its socket closes.

Arguments: the descriptor of its socket, that of its phase file, its address-space limit in bytes, and what messages
call it. Any more are the child's own.
"""

import gc
import mmap
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn, TypeVar

from wavec.errors import AssemblyError, Error, InvalidModuleError, UsageError
from wavec.records.diagnostic import Diagnostic
from wavec.serve import protocol
from wavec.serve.protocol import DetectedFault, FailedError, Failure, Frame, Hello, Mark
from wavec.serve.resident import MemoryMeter

ORPHAN_GRACE_SECONDS = 5

Request = TypeVar("Request")
EnterPhase = Callable[[str], None]
Answer = Callable[[Request, bytes, EnterPhase], tuple[object, bytes]]
"""From a request and its payload to the reply and its payload."""

_ANONYMOUS = Hello()


def serve(
    kinds: Sequence[type[Request]],
    answer: Answer[Request],
    hello: Hello = _ANONYMOUS,
    *,
    load_verifier: Callable[[], None] | None = None,
    in_forks: bool = False,
) -> NoReturn:
    """What `answer` raises becomes a failure. With `in_forks`, every request finds the process in the same state."""
    socket_fd, phase_fd, memory_limit = map(int, sys.argv[1:4])
    channel = socket.socket(fileno=socket_fd)
    phase_file = mmap.mmap(phase_fd, protocol.PHASE_BYTES)
    memory = MemoryMeter()
    if load_verifier:
        load_verifier()
        memory_limit += memory.verifier_loaded()  # A compile has the same room with and without the verifier.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The inherited limit is lower already, or the system has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (memory_limit, memory_limit))

    def enter_phase(name: str) -> None:
        phase_file[:] = name.encode().ljust(protocol.PHASE_BYTES)[: protocol.PHASE_BYTES]
        if name in (protocol.VERIFY_PHASE, protocol.LINT_PHASE):
            memory.end_compile()

    def reply_to(request: Frame[Request]) -> None:
        # The parent enforces the deadline. The alarm ends a hung child whose parent has been killed.
        signal.alarm(int(request.seconds) + ORPHAN_GRACE_SECONDS)
        memory.start_job()
        marks: list[Mark] = []
        record, payload = _or_failure(lambda: _answer_to(request, answer, enter_phase, marks), sys.argv[4])
        reply = Frame(record, payload, usage=replace(memory.end_job(), marks=tuple(marks)))
        signal.alarm(0)
        channel.sendall(protocol.encode_frame(reply))

    with suppress(EOFError, ConnectionError), channel.makefile("rb") as requests:
        channel.sendall(protocol.encode_frame(Frame(hello)))
        while True:
            request = protocol.read_frame(requests, kinds)
            if not in_forks:
                reply_to(request)
            elif fork := os.fork():
                _share_fate_of(fork)
            else:
                reply_to(request)
                break
    os._exit(0)


def _answer_to(
    request: Frame[Request], answer: Answer[Request], enter_phase: EnterPhase, marks: list[Mark]
) -> tuple[object, bytes]:
    """It adds to `marks` if the request is to be counted."""
    if not request.counting:
        return answer(request.record, request.payload, enter_phase)
    from wavec.serve.counting import Marker  # Brings in ctypes.

    if not request.counting.of_programs:
        answer(request.record, request.payload, enter_phase)
        gc.collect()  # Else a collection that earlier work made due would be counted.
    marker = Marker(request.counting)
    try:
        return answer(request.record, request.payload, marker.mark)
    finally:
        marks += marker.finish()


def _or_failure(answer: Callable[[], tuple[object, bytes]], name: str) -> tuple[object, bytes]:
    try:
        return answer()
    except MemoryError:
        pass  # Answered below, once the traceback has let go of the request's memory.
    except Exception as error:
        if not isinstance(error.__cause__, MemoryError):
            return _failure(error, name), b""
    gc.collect()
    return FailedError("out_of_memory", f"{name} ran out of memory").failure, b""


def _failure(error: Exception, name: str) -> Failure:
    match error:
        case FailedError():
            return error.failure
        case InvalidModuleError():
            return FailedError.invalid(error.diagnostics).failure
        case AssemblyError():
            diagnostic = Diagnostic(code="assembly", message=error.message, source_line=error.line)
            return FailedError("invalid", str(error), [diagnostic]).failure
        case UsageError():
            return FailedError("rejected", str(error)).failure
    if fault := next((cause for cause in (error, error.__cause__) if isinstance(cause, OSError)), None):
        return FailedError(protocol.MACHINE_FAULT, str(fault)).failure
    record = DetectedFault if isinstance(error, Error) else Failure
    message = f"a fault in {name}: {type(error).__name__}: {error}"
    return record(kind="internal", message=message, phase=None, diagnostics=[])


def _share_fate_of(fork: int) -> None:
    """If the fork dies, die likewise, so that the parent learns the cause."""
    status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
    if status < 0:
        os.kill(os.getpid(), -status)
    if status:
        os._exit(abs(status))
