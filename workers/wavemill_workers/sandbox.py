"""The worker's handle on a compile child: it starts one, holds it to its deadline, and replaces it when it dies."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import Any

from wavemill.errors import UnavailableError
from wavemill.limits import MIB, JobLimits
from wavemill_workers import protocol

_START_SECONDS = 120
_LOG_TAIL_BYTES = 2000
# The interpreter may need these to start. Nothing else is passed on: the worker's environment holds passwords.
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE")


class SandboxClosedError(Exception):
    """The worker is shutting down."""


class Sandbox:
    """For one thread, except that any thread may call `abort`."""

    def __init__(self, limits: JobLimits, *, verify: bool = True) -> None:
        """Starts a child for jobs with or without `verify`, which warms up in the background. Others start on need."""
        self.limits = limits
        self._aborted = False
        self._lock = threading.Lock()
        self._usual_role: protocol.Role = "verify" if verify else "compile"
        self._children: dict[protocol.Role, _Child] = {self._usual_role: _Child(limits, self._usual_role)}

    def hello(self, role: protocol.Role | None = None) -> dict[str, Any]:
        """Wait for a live child, and return what it said about its compiler."""
        role = role or self._usual_role
        with self._lock:
            if self._aborted:
                raise SandboxClosedError
            child = self._children.get(role)
            if child is None or (child.greeted and child.has_ended()):
                if child:
                    child.close()
                child = self._children[role] = _Child(self.limits, role)
        try:
            return child.hello()
        except UnavailableError:
            if self._aborted:
                raise SandboxClosedError from None
            raise

    def request(
        self, role: protocol.Role, header: dict[str, Any], payload: bytes, seconds: float
    ) -> tuple[dict[str, Any], bytes]:
        """The child's reply, or a failure of the same form if it gave none. `compiler` in it is the child's hello."""
        # A module of like size needs the memory that a child has kept, and a new child costs as much as a large job.
        if (child := self._children.get(role)) and len(payload) * 2 < child.bloated_by:
            child.kill()
        compiler = self.hello(role)
        child = self._children[role]
        try:
            reply, output = child.exchange({**header, "seconds": seconds}, payload, seconds)
        except TimeoutError:
            reply, output = _failure("timeout", f"the compile passed its time limit of {seconds:g} s"), b""
        except (EOFError, ConnectionError):
            if self._aborted:
                raise SandboxClosedError from None
            reply, output = _failure("crashed", f"the compiler {child.cause_of_death()}"), b""
        failure = reply.get("failure")
        damaged = failure is not None and failure["kind"] not in ("invalid", "rejected")
        if damaged or reply.get("spent"):
            child.kill()
        elif reply.get("bloated"):
            child.bloated_by = max(child.bloated_by, len(payload))
        if failure:
            failure["phase"] = child.phase()
            if failure["kind"] == "out_of_memory":
                failure["message"] += f" at its limit of {self.limits.memory_mib} MiB"
            if damaged and failure["phase"]:
                failure["message"] += f" (in phase {failure['phase']})"
        return {**reply, "compiler": compiler}, output

    def abort(self) -> None:
        """Kill the children for good. A request in progress raises `SandboxClosedError`."""
        with self._lock:
            self._aborted = True
            for child in self._children.values():
                child.kill()

    def close(self) -> None:
        self.abort()
        for child in self._children.values():
            child.close()


def _failure(kind: str, message: str) -> dict[str, Any]:
    return {"failure": {"kind": kind, "message": message, "diagnostics": []}}


class _Child:
    def __init__(self, limits: JobLimits, role: protocol.Role) -> None:
        self.greeted = False
        self.bloated_by = 0
        """The size of the largest module after which it kept much memory."""
        self._hello: dict[str, Any] = {}
        self._channel, theirs = socket.socketpair()
        self._replies = self._channel.makefile("rb")
        self._log = tempfile.TemporaryFile()
        self._phase_file = tempfile.TemporaryFile()
        self._phase_file.truncate(protocol.PHASE_BYTES)
        descriptors = (theirs.fileno(), self._phase_file.fileno())
        arguments = map(str, (*descriptors, limits.memory_mib * MIB, role))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "wavemill_workers.child", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=descriptors,
                env=_scrubbed_environment(),
                cwd="/",
                start_new_session=True,
            )

    def hello(self) -> dict[str, Any]:
        if not self.greeted:
            self.greeted = True
            self._channel.settimeout(_START_SECONDS)
            try:
                self._hello, _ = protocol.read_frame(self._replies)
            except (EOFError, OSError) as error:
                raise UnavailableError(f"the compiler cannot start: it {self.cause_of_death()}") from error
            if (version := self._hello.get("protocol")) != protocol.VERSION:
                self.kill()
                raise UnavailableError(f"the compiler speaks protocol {version}, and this worker {protocol.VERSION}")
        return self._hello

    def exchange(self, header: dict[str, Any], payload: bytes, seconds: float) -> tuple[dict[str, Any], bytes]:
        os.pwrite(self._phase_file.fileno(), bytes(protocol.PHASE_BYTES), 0)
        self._channel.settimeout(seconds)
        self._channel.sendall(protocol.encode_frame(header, payload))
        return protocol.read_frame(self._replies)

    def phase(self) -> str | None:
        return (
            os.pread(self._phase_file.fileno(), protocol.PHASE_BYTES, 0).strip(b"\0 ").decode(errors="replace") or None
        )

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def cause_of_death(self) -> str:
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
                os.killpg(self._process.pid, signal.SIGKILL)  # Its group holds any fork that it has made.
        self._process.wait()

    def close(self) -> None:
        self.kill()
        for resource in (self._replies, self._channel, self._log, self._phase_file):
            resource.close()


def _scrubbed_environment() -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
