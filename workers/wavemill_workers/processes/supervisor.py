"""The worker's handle on a compile child: it starts one, holds it to its deadline, and replaces it when it dies."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from wavemill.model.errors import MachineError
from wavemill.model.limits import MIB, JobLimits
from wavemill_workers.child import protocol

_START_SECONDS = 120
_LOG_TAIL_BYTES = 2000
# The interpreter may need these to start. Nothing else is passed on: the worker's environment holds passwords.
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE")


class SandboxClosedError(Exception):
    """The worker is shutting down."""


class StartError(MachineError):
    """A child was started, and gave no greeting that this worker understands."""


class Installed(NamedTuple):
    """A registered toolchain, unpacked on this machine."""

    id: str
    kind: str
    folder: Path
    flags: list[str]


class Sandbox:
    """For one thread, except that any thread may call `abort`."""

    def __init__(
        self,
        limits: JobLimits,
        *,
        verify: bool = True,
        allow_toolchains: bool = False,
        toolchain: Installed | None = None,
        role: protocol.Role | None = None,
        core: int | None = None,
    ) -> None:
        """Starts a child for `role`, or else for jobs with or without `verify`. Others start on need.

        With a `core` it is for timing: its children stay on that core, and are not replaced for keeping memory.
        """
        self.limits = limits
        self.allow_toolchains = allow_toolchains
        self.toolchain = toolchain
        self._core = core
        self._guests: list[Sandbox] = []
        self._kept_guest: Sandbox | None = None
        self._aborted = False
        self._lock = threading.Lock()
        self.usual_role: protocol.Role = role or ("verify" if verify else "compile")
        self._children: dict[protocol.Role, _Child] = {}
        with suppress(MachineError):  # `hello` tries again, for work that can be handed back.
            self._children[self.usual_role] = _Child(limits, self.usual_role, toolchain, core)

    def for_toolchain(self, toolchain: Installed | None, *, verify: bool) -> "Sandbox":
        """The last registered toolchain stays warm, since the next chunk is likely of the same run."""
        if toolchain is None:
            return self
        if self._kept_guest is None or self._kept_guest.toolchain != toolchain:
            if self._kept_guest:
                self._dismiss(self._kept_guest)
            self._kept_guest = self._admit(Sandbox(self.limits, verify=verify, toolchain=toolchain))
        return self._kept_guest

    @contextmanager
    def fresh(self, toolchain: Installed | None, role: protocol.Role, core: int | None = None) -> Iterator["Sandbox"]:
        """A new sandbox, which `abort` reaches too."""
        guest = self._admit(Sandbox(self.limits, toolchain=toolchain, role=role, core=core))
        try:
            yield guest
        finally:
            self._dismiss(guest)

    def _admit(self, guest: "Sandbox") -> "Sandbox":
        with self._lock:
            self._guests.append(guest)
            if self._aborted:
                guest.abort()
        return guest

    def _dismiss(self, guest: "Sandbox") -> None:
        with self._lock:
            self._guests.remove(guest)
        guest.close()

    def hello(self, role: protocol.Role | None = None) -> dict[str, Any]:
        """Wait for a live child, and return what it said about its compiler."""
        role = role or self.usual_role
        with self._lock:
            if self._aborted:
                raise SandboxClosedError
            child = self._children.get(role)
            if child is None or (child.greeted and child.has_ended()):
                if child:
                    child.close()
                child = self._children[role] = _Child(self.limits, role, self.toolchain, self._core)
        try:
            return child.hello()
        except StartError:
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
        if self.toolchain and self.toolchain.kind == "spirv-opt":
            header = {**header, "spirv_opt": {"folder": str(self.toolchain.folder), "flags": self.toolchain.flags}}
        try:
            reply, output = child.exchange({**header, "seconds": seconds}, payload, seconds)
        except TimeoutError:
            reply, output = _failure("timeout", f"the compile passed its time limit of {seconds:g} s"), b""
        except (EOFError, ConnectionError):
            if self._aborted:
                raise SandboxClosedError from None
            reply, output = _failure("crashed", f"the compiler {child.cause_of_death()}"), b""
        failure = reply.get("failure")
        if failure and failure["kind"] == protocol.MACHINE_FAULT:
            child.kill()
            raise MachineError(failure["message"])
        damaged = failure is not None and failure["kind"] not in ("invalid", "rejected")
        if damaged or reply.get("spent"):
            child.kill()
        elif reply.get("bloated") and self._core is None:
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
            for guest in self._guests:
                guest.abort()

    def close(self) -> None:
        self.abort()
        for child in self._children.values():
            child.close()
        for guest in self._guests:
            guest.close()


def _failure(kind: str, message: str) -> dict[str, Any]:
    return {"failure": {"kind": kind, "message": message, "diagnostics": []}}


class _Child:
    def __init__(self, limits: JobLimits, role: protocol.Role, toolchain: Installed | None, core: int | None) -> None:
        self.greeted = False
        self.bloated_by = 0
        """The size of the largest module after which it kept much memory."""
        self._hello: dict[str, Any] = {}
        self._core = core
        try:
            with ExitStack() as resources:
                self._start(resources, limits, role, toolchain)
                self._resources = resources.pop_all()
        except OSError as error:
            raise MachineError(f"the compiler cannot start: {error}") from error

    def _start(self, resources: ExitStack, limits: JobLimits, role: protocol.Role, toolchain: Installed | None) -> None:
        self._channel, theirs = map(resources.enter_context, socket.socketpair())
        self._replies = resources.enter_context(self._channel.makefile("rb"))
        self._log = resources.enter_context(tempfile.TemporaryFile())
        self._phase_file = resources.enter_context(tempfile.TemporaryFile())
        try:  # Written, not just sized: on a full disk the child would die at its first touch.
            os.pwrite(self._phase_file.fileno(), bytes(protocol.PHASE_BYTES), 0)
        except OSError as error:
            raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from error
        descriptors = (theirs.fileno(), self._phase_file.fileno())
        arguments = map(str, (*descriptors, limits.memory_mib * MIB, role))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "wavemill_workers.child", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=descriptors,
                env=_scrubbed_environment(toolchain),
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
                raise StartError(f"the compiler cannot start: it {self.cause_of_death()}") from error
            if (version := self._hello.get("protocol")) != protocol.VERSION:
                self.kill()
                raise StartError(f"the compiler speaks protocol {version}, and this worker {protocol.VERSION}")
            if self._core is not None:  # Only now, so that the two sides of a pair can start on two cores.
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(self._process.pid, {self._core})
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
        self._resources.close()


def _scrubbed_environment(toolchain: Installed | None) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    path = list(sys.path)
    if toolchain and toolchain.kind == "wavec":
        path.insert(0, str(toolchain.folder))
        inherited.pop("PYTHONPYCACHEPREFIX", None)  # Its bytecode must go with it when it is copied.
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # A wheel has no bytecode, and timing starts many children.
    return {
        **inherited,
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, path)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
