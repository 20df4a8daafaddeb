"""From `--toolchain` to a registered toolchain, uploading it if the store lacks it."""

import io
import os
import re
import shlex
import shutil
import zipfile
from pathlib import Path

from wavemill.client.backend import Backend
from wavemill.inputs.toolchain_files import front_end_files, linked_libraries, own_libraries
from wavemill.model.digests import digest_of
from wavemill.model.errors import NotFoundError, RequestError, TooLargeError
from wavemill.model.runs import BUILT_IN_TOOLCHAIN, ToolchainKind
from wavemill.model.text import storable
from wavemill.model.toolchain_ids import DRIVER_MEMBER, FRONT_END_MEMBERS, is_toolchain_id, toolchain_id

_NAME_LENGTH = 60
_FRONT_END_NAMES: dict[ToolchainKind, re.Pattern[str]] = {
    "glslang": re.compile(r"libshaderc.*\.so"),
    "slang": re.compile(r"libslang.*\.so"),
    "dxc": re.compile(r"dxc(-[\d.]+)?$"),
}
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
        data = path.read_bytes()
        members: dict[ToolchainKind, str] = {kind: FRONT_END_MEMBERS[kind] for kind in _FRONT_END_NAMES}
        members["driver"] = DRIVER_MEMBER
        return next((kind for kind, member in members.items() if member.encode() in data), "spirv-opt"), data
    for kind, name in _FRONT_END_NAMES.items():
        if name.match(path.name):
            return kind, _pack(front_end_files(kind, path))
    if ".so" in path.suffixes:
        # Those of the system, such as LLVM, are the worker's. A build may bring a newer libdrm.
        libraries = linked_libraries(path, {"LD_LIBRARY_PATH": str(path.resolve().parent)})
        own = {name: file for name, file in libraries.items() if not file.startswith(_SYSTEM_FOLDERS)}
        return "driver", _pack({DRIVER_MEMBER: str(path), **own})
    if not os.access(path, os.X_OK):
        raise RequestError(f"the toolchain {path} is no .whl file, no executable and no driver's .so file")
    return "spirv-opt", _pack({"bin/spirv-opt": str(path), **own_libraries(path)})


def _pack(members: dict[str, str]) -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, file in members.items():
            archive.writestr(zipfile.ZipInfo(name), Path(file).read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()
