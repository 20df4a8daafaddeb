"""From `--toolchain` to a registered toolchain, uploading it if the store lacks it."""

import io
import os
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

from wavemill.client.backend import Backend
from wavemill.model.digests import digest_of
from wavemill.model.errors import NotFoundError, RequestError, TooLargeError
from wavemill.model.runs import BUILT_IN_TOOLCHAIN, ToolchainKind
from wavemill.model.system_files import is_system_runtime
from wavemill.model.text import storable
from wavemill.model.toolchain_ids import DRIVER_MEMBER, is_toolchain_id, toolchain_id

_NAME_LENGTH = 60
_SYSTEM_FOLDERS = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")


def toolchain_for(backend: Backend, spelling: str | None) -> str | None:
    """Its id, or None for the worker's own wavec. One that is registered already needs no admin token."""
    if spelling is None or spelling == BUILT_IN_TOOLCHAIN:
        return None
    if is_toolchain_id(spelling):
        return backend.get_toolchain(spelling).id
    path, flags = _split(spelling)
    kind, archive = _archive(path)
    if len(archive) > backend.limits.request_bytes:
        raise TooLargeError(f"the toolchain {path} is past the limit of {backend.limits.request_mib} MiB")
    try:
        return backend.get_toolchain(toolchain_id(kind, digest_of(archive), flags)).id
    except NotFoundError:
        return backend.register_toolchain(archive, storable(" ".join([path.name, *flags]))[:_NAME_LENGTH], flags).id


def _split(spelling: str) -> tuple[Path, list[str]]:
    try:
        program, *flags = [spelling] if os.path.isfile(spelling) else shlex.split(spelling) or [""]
    except ValueError as error:
        raise RequestError(f"cannot read the toolchain {spelling!r}: {error}") from error
    program = os.path.expanduser(program)
    if not (path := program if os.path.isfile(program) else shutil.which(program)):
        raise RequestError(f"the toolchain {program!r} is no file, no program on PATH and no toolchain's id")
    return Path(path), flags


def _archive(path: Path) -> tuple[ToolchainKind, bytes]:
    """A program goes with its own libraries, which hold most of its code."""
    if path.suffix.lower() == ".whl":
        return "wavec", path.read_bytes()
    if path.suffix.lower() == ".zip":
        return "driver" if DRIVER_MEMBER.encode() in (data := path.read_bytes()) else "spirv-opt", data
    if ".so" in path.suffixes:
        # Those of the system, such as LLVM, are the worker's. A build may bring a newer libdrm.
        libraries = _libraries(path, {"LD_LIBRARY_PATH": str(path.resolve().parent)})
        own = {name: file for name, file in libraries.items() if not file.startswith(_SYSTEM_FOLDERS)}
        return "driver", _pack({DRIVER_MEMBER: str(path), **own})
    if not os.access(path, os.X_OK):
        raise RequestError(f"the toolchain {path} is no .whl file, no executable and no driver's .so file")
    own = {name: file for name, file in _libraries(path, {}).items() if not is_system_runtime(file)}
    return "spirv-opt", _pack({"bin/spirv-opt": str(path), **own})


def _libraries(path: Path, variables: dict[str, str]) -> dict[str, str]:
    """Their paths, by their names in the archive."""
    command, env = ["ldd", str(path.resolve())], os.environ | variables
    listing = subprocess.run(command, env=env, capture_output=True, text=True, errors="surrogateescape").stdout
    return {f"lib/{name}": file for name, file in re.findall(r"^\s*([^\s/]+) => (/.*) \(0x", listing, re.MULTILINE)}


def _pack(members: dict[str, str]) -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, file in members.items():
            archive.writestr(zipfile.ZipInfo(name), Path(file).read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()
