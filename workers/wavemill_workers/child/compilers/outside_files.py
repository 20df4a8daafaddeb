"""In the compile child: a digest of the files that a toolchain depends on and does not hold."""

import hashlib
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path

from wavemill.model.system_files import NO_OUTSIDE_FILES, UNKNOWN_OUTSIDE_FILES, is_system_runtime
from wavemill_workers.child.compilers.tracing import TracingRefusedError, trace
from wavemill_workers.child.requests import OutsideFiles

_MACHINE = re.compile(
    r"/(proc|sys|dev|usr/lib/locale|usr/share/(locale|zoneinfo))/|/usr/lib.*/gconv/"
    r"|/etc/(ld\.so\.cache|localtime|passwd|group|nsswitch\.conf|locale\.alias)$"
)
_SHELLS = re.compile(r"(/usr)?/bin/(sh|dash|bash|env)$")


def find_outside_files(
    folder: str, command: Sequence[str], environment: Mapping[str, str], module: bytes
) -> OutsideFiles:
    """Those that `command` runs or reads when it is given `module`."""
    try:
        seen = trace(command, environment, module)
        if seen.connects:
            return OutsideFiles(UNKNOWN_OUTSIDE_FILES, "talks to another process through a socket")
        files = set(map(_source_of, seen.read - seen.written))
    except TracingRefusedError:
        if not _is_spirv_opt_itself(command):
            return OutsideFiles(UNKNOWN_OUTSIDE_FILES, "may run any other program, and this worker may not use ptrace")
        listing = subprocess.run(command[:1], env={**environment, "LD_TRACE_LOADED_OBJECTS": "1"}, capture_output=True)
        files = {os.path.realpath(os.fsdecode(path)) for path in re.findall(rb"(/.*) \(0x", listing.stdout)}
    inside = os.path.realpath(folder) + "/"
    paths = sorted(
        path
        for path in files
        if not (path.startswith(inside) or _MACHINE.match(path) or is_system_runtime(path)) and os.path.isfile(path)
    )
    if not paths:
        return OutsideFiles(NO_OUTSIDE_FILES, "")
    # A shell shows that it is a script, but an update of the shell is no new compiler.
    paths = [path for path in paths if not _SHELLS.match(path)]
    contents = sorted(_digest_of(path, _version_of(path)) for path in paths)
    return OutsideFiles(hashlib.sha256(b"".join(contents)).hexdigest(), f"uses {', '.join(paths[:3]) or 'a shell'}")


def _is_spirv_opt_itself(command: Sequence[str]) -> bool:
    program = Path(command[0]).read_bytes()
    reads_flags = any(flag.startswith("-Oconfig") for flag in command)
    return program.startswith(b"\x7fELF") and b"--time-report" in program and not reads_flags


def _source_of(path: str) -> str:
    """Python reads a module's source on one run, and its bytecode on the next."""
    return source_from_cache(path) if re.search(r"/__pycache__/[^/.]+\.[^/.]+\.pyc$", path) else path


def _version_of(path: str) -> tuple[int, ...]:
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_ctime_ns


@cache
def _digest_of(path: str, version: tuple[int, ...]) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
