"""A handle on a child process that works under limits of time and memory, and may die without harm.

The child is a module that calls `wavec.serve.interface.serve`. Requests and replies are dataclasses:

    with closing(Child("my.module", "the unpacker", memory_mib=512)) as child:
        reply = child.ask(Unpack(folder), archive, Unpacked, seconds=60)
        if isinstance(reply.record, Failure): ...
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from wavec.serve.interface import (
    MACHINE_FAULT,
    PHASE_BYTES,
    VERSION,
    Counting,
    DetectedFault,
    FailedError,
    Failure,
    Frame,
    Hello,
    encode_frame,
    read_frame,
)
from wavemill.model.errors import MachineError
from wavemill.model.limits import MIB

_START_SECONDS = 120
_LOG_TAIL_BYTES = 2000
# The interpreter and scripts may need these. Nothing else is passed on: the parent's environment holds passwords.
_INHERITED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE")

Reply = TypeVar("Reply")


class StartError(MachineError):
    """A child was started, and gave no greeting that this process understands."""


class Child:
    """For one thread, except that any thread may call `kill`. It works in `/`, so give it absolute paths."""

    def __init__(
        self,
        module: str,
        name: str,
        memory_mib: int,
        arguments: Sequence[str] = (),
        wheel: Path | None = None,
        libraries: Path | None = None,
        launcher: Sequence[str] = (),
    ) -> None:
        """Starts it without waiting. `name` is for messages. An unpacked `wheel` goes first on its path, and the
        folder `libraries` on that of the dynamic loader. `launcher` is a command that starts the interpreter."""
        self.greeted = False
        self._name = name
        self._launcher = launcher
        self._memory_mib = memory_mib
        self._hello = Hello()
        try:
            with ExitStack() as resources:
                self._start(resources, module, arguments, _scrubbed_environment(wheel, libraries))
                self._resources = resources.pop_all()
        except OSError as error:
            raise MachineError(f"{name} cannot start: {error}") from error

    def _start(self, resources: ExitStack, module: str, arguments: Sequence[str], env: dict[str, str]) -> None:
        self._channel, theirs = map(resources.enter_context, socket.socketpair())
        self._replies = resources.enter_context(self._channel.makefile("rb"))
        self._log = resources.enter_context(tempfile.TemporaryFile(buffering=0))
        self._phase_file = resources.enter_context(tempfile.TemporaryFile())
        try:  # Written, not just sized: on a full disk the child would die at its first touch.
            os.pwrite(self._phase_file.fileno(), bytes(PHASE_BYTES), 0)
        except OSError as error:
            raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from error
        descriptors = (theirs.fileno(), self._phase_file.fileno())
        numbers = map(str, (*descriptors, self._memory_mib * MIB))
        with theirs:
            self._process = subprocess.Popen(
                [*self._launcher, sys.executable, "-P", "-m", module, *numbers, self._name, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=descriptors,
                env=env,
                cwd="/",
                start_new_session=True,
            )
        self.pid = self._process.pid

    def hello(self) -> Hello:
        """Waits until it is ready."""
        if not self.greeted:
            self.greeted = True
            self._channel.settimeout(_START_SECONDS)
            try:
                self._hello = read_frame(self._replies, [Hello]).record
            except (EOFError, OSError) as error:
                raise StartError(f"{self._name} cannot start: it {self._cause_of_death()}") from error
            except ValueError as error:
                self.kill()
                raise StartError(f"{self._name} does not speak protocol {VERSION}: {error}") from error
            if self._hello.protocol != VERSION:
                self.kill()
                raise StartError(f"{self._name} speaks protocol {self._hello.protocol}, and this Wavemill {VERSION}")
        return self._hello

    def ask(
        self, request: object, payload: bytes, expected: type[Reply], seconds: float, counting: Counting | None = None
    ) -> Frame[Reply | Failure]:
        """A fault of the machine is raised. After a failure other than `invalid` or `rejected`, the child has ended."""
        self.hello()
        reply = self._exchange(Frame(request, payload, seconds, counting=counting), expected)
        if isinstance(reply.record, Failure):
            reply = reply._replace(record=self._explained(reply.record))
        if reply.usage.spent:
            self.kill()
        return reply

    def _exchange(self, request: Frame[object], expected: type[Reply]) -> Frame[Reply | Failure]:
        os.pwrite(self._phase_file.fileno(), bytes(PHASE_BYTES), 0)
        if self._log.seek(0, os.SEEK_END):  # What it said earlier does not explain a crash on this request.
            self._log.truncate(self._log.seek(0))
        self._channel.settimeout(request.seconds)
        kinds: list[type[Reply | Failure]] = [expected, Failure, DetectedFault]
        data = encode_frame(request)
        try:
            self._channel.sendall(data)
            return read_frame(self._replies, kinds)
        except TimeoutError:
            kind, cause = "timeout", f"passed its time limit of {request.seconds:g} s"
        except (EOFError, ConnectionError):
            kind, cause = "crashed", self._cause_of_death()
            if cause.endswith("bad_alloc"):  # From a library in C++.
                kind, cause = "out_of_memory", "ran out of memory"
        except ValueError as error:
            kind, cause = "toolchain", f"gave a reply that cannot be read: {error}"
        return Frame(FailedError(kind, f"{self._name} {cause}").failure)

    def _explained(self, failure: Failure) -> Failure:
        is_damaged = failure.kind not in ("invalid", "rejected")
        if is_damaged:
            self.kill()
        if failure.kind == MACHINE_FAULT:
            raise MachineError(failure.message)
        phase = os.pread(self._phase_file.fileno(), PHASE_BYTES, 0).strip(b"\0 ").decode(errors="replace")
        message = failure.message
        if failure.kind == "out_of_memory":
            message += f" at its limit of {self._memory_mib} MiB"
        if is_damaged and phase:
            message += f" (in phase {phase})"
        return replace(failure, message=message, phase=phase or None)

    def has_ended(self) -> bool:
        """One that died as it started counts only once `hello` has said why."""
        return self.greeted and self._process.poll() is not None

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):  # Its socket closes a moment before it has a status.
            self._process.wait(1)
        self.kill()
        status = self._process.returncode
        cause = f"exited with status {status}"
        if status < 0:
            cause = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        last_line = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"{cause}: {last_line}" if last_line else cause

    def kill(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)  # Its group holds any fork that it has made.
        self._process.wait()

    def close(self) -> None:
        self.kill()
        self._resources.close()


def _scrubbed_environment(wheel: Path | None, libraries: Path | None) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    if libraries:
        inherited["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, [str(libraries), inherited.get("LD_LIBRARY_PATH")]))
    path = list(sys.path)
    if wheel:
        path.insert(0, str(wheel))
        inherited.pop("PYTHONPYCACHEPREFIX", None)  # Its bytecode must go with it when it is copied.
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # A wheel has no bytecode, and timing starts many children.
    return {
        **inherited,
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, path)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
