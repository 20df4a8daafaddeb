"""In the compile child: run a program under ptrace, to see which files it and its descendants run or read."""

import ctypes
import errno
import os
import platform
import signal
import stat
import struct
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field

from wavemill.config.programs import Call

_TRACE_ME, _TO_NEXT_CALL, _SET_OPTIONS, _GET_CALL_INFO = 0, 24, 0x4200, 0x420E
_OPTIONS = 0x10001F
"""Mark the stops at system calls, follow forks, threads and execs, and kill them all if the tracer dies."""
_CALL_STOP = signal.SIGTRAP | 0x80
_ANY_THREAD = 0x40000000
_CALL_INFO = struct.Struct("=B23xq")
"""Of `ptrace_syscall_info`: the kind of stop, and the call's number on entry or its result on exit."""
_ENTRY, _EXIT = 1, 2
_CONNECT = 42 if platform.machine() == "x86_64" else 203

_ptrace = ctypes.CDLL(None, use_errno=True).ptrace
_ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]
_ptrace.restype = ctypes.c_long


class TracingRefusedError(Exception):
    """This machine does not let a process trace its own child."""


@dataclass
class Trace:
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    connects: bool = False
    """Whether it reached another process through a socket, whose files cannot be seen."""


def trace(call: Call) -> Trace:
    """The caller has no other child."""
    try:
        with call.stdin.open("rb") as stdin:
            process = subprocess.Popen(
                call.words,
                cwd=call.folder,
                env=call.variables,
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                preexec_fn=lambda: _request(_TRACE_ME, 0),
            )
    except subprocess.SubprocessError as error:
        raise TracingRefusedError from error
    living = {process.pid: 0}
    try:
        return _follow(process.pid, living)
    finally:
        for pid in living:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                pid, status = os.waitpid(-1, _ANY_THREAD)
                if os.WIFSTOPPED(status):  # It was started at the last moment.
                    os.kill(pid, signal.SIGKILL)
        process.wait()


def _follow(first: int, living: dict[int, int]) -> Trace:
    """Until `first` ends. `living` has the system call that each thread last entered."""
    seen = Trace()
    while first in living:
        pid, status = os.waitpid(-1, _ANY_THREAD)
        if not os.WIFSTOPPED(status):
            living.pop(pid, None)
            continue
        living.setdefault(pid, 0)
        stop = os.WSTOPSIG(status)
        with suppress(ProcessLookupError, FileNotFoundError):  # Another of them has killed it.
            if stop == _CALL_STOP:
                _note_call(pid, living, seen)
            elif stop == signal.SIGTRAP:
                _request(_SET_OPTIONS, pid, 0, _OPTIONS)
                seen.read.add(os.readlink(f"/proc/{pid}/exe"))
            _request(_TO_NEXT_CALL, pid, 0, 0 if stop in (_CALL_STOP, signal.SIGTRAP, signal.SIGSTOP) else stop)
    return seen


def _note_call(pid: int, living: dict[int, int], seen: Trace) -> None:
    info = ctypes.create_string_buffer(_CALL_INFO.size)
    _request(_GET_CALL_INFO, pid, _CALL_INFO.size, ctypes.addressof(info))
    kind, value = _CALL_INFO.unpack(info.raw)
    if kind == _ENTRY:
        living[pid] = value
    elif kind == _EXIT and living[pid] == _CONNECT:
        seen.connects |= value in (0, -errno.EINPROGRESS)
    elif kind == _EXIT and value >= 0:  # Any result may be a descriptor, which spares a list of the calls that open.
        if os.path.isfile(link := f"/proc/{pid}/fd/{value}"):
            (seen.written if os.lstat(link).st_mode & stat.S_IWUSR else seen.read).add(os.readlink(link))


def _request(request: int, pid: int, address: int = 0, data: int = 0) -> None:
    if _ptrace(request, pid, address, data) < 0:
        raise ProcessLookupError if ctypes.get_errno() == errno.ESRCH else TracingRefusedError
