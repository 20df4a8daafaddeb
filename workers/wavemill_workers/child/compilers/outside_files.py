"""In the compile child: a digest of the files that a toolchain depends on and does not hold."""

import hashlib
import os
import re
import subprocess
from collections.abc import Sequence
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path

from wavemill.config.programs import Program
from wavemill.inputs.toolchain_files import is_spirv_opt
from wavemill.model.commands import Shader
from wavemill.model.system_files import NO_OUTSIDE_FILES, UNKNOWN_OUTSIDE_FILES, is_system_runtime
from wavemill_workers.child.compilers.tracing import Trace, TracingRefusedError, trace
from wavemill_workers.child.requests import OutsideFiles

_MACHINE = re.compile(
    r"/(proc|sys|dev|usr/lib/locale|usr/share/(locale|zoneinfo))/|/usr/lib.*/gconv/"
    r"|/etc/(ld\.so\.cache|localtime|passwd|group|nsswitch\.conf|locale\.alias)$"
)
_SHELLS = re.compile(r"(/usr)?/bin/(sh|dash|bash|env)$")


def find_outside_files(program: Program, shaders: Sequence[Shader]) -> OutsideFiles:
    """Those that it runs or reads when it is given these shaders."""
    files: set[str] = set()
    for shader in shaders:
        with program.call(shader) as call:
            try:
                seen = trace(call)
            except TracingRefusedError:
                if not _is_spirv_opt_itself(call.words):
                    return OutsideFiles(
                        UNKNOWN_OUTSIDE_FILES, "may run any other program, and this worker may not use ptrace"
                    )
                variables = call.variables | {"LD_TRACE_LOADED_OBJECTS": "1"}
                listing = subprocess.run(call.words[:1], env=variables, capture_output=True).stdout
                seen = Trace({os.path.realpath(os.fsdecode(path)) for path in re.findall(rb"(/.*) \(0x", listing)})
        if seen.connects:
            return OutsideFiles(UNKNOWN_OUTSIDE_FILES, "talks to another process through a socket")
        files.update(map(_source_of, seen.read - seen.written))
    inside = os.path.realpath(program.folder) + "/"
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


def _is_spirv_opt_itself(words: Sequence[str]) -> bool:
    reads_other_flags = any(word.startswith("-Oconfig=/") for word in words)
    return os.path.isabs(words[0]) and is_spirv_opt(Path(words[0])) and not reads_other_flags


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
