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
from wavemill.model.toolchain_ids import is_toolchain_id, toolchain_id

_NAME_LENGTH = 60


def toolchain_for(backend: Backend, spelling: str | None) -> str | None:
    """Its id, or None for the worker's own wavec. One that is registered already needs no admin token."""
    if spelling is None or spelling == BUILT_IN_TOOLCHAIN:
        return None
    if is_toolchain_id(spelling):
        return backend.get_toolchain(spelling).id
    path, flags = _split(spelling)
    kind: ToolchainKind = "wavec" if path.suffix.lower() == ".whl" else "spirv-opt"
    archive = path.read_bytes() if path.suffix.lower() in (".whl", ".zip") else _pack_executable(path)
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


def _pack_executable(path: Path) -> bytes:
    """With its own libraries, which hold most of its code. The same files always give the same bytes."""
    if not os.access(path, os.X_OK):
        raise RequestError(f"the toolchain {path} is neither a .whl file nor an executable")
    members = {"bin/spirv-opt": path}
    listing = subprocess.run(["ldd", path.resolve()], capture_output=True, text=True, errors="surrogateescape").stdout
    for name, library in re.findall(r"^\s*([^\s/]+) => (/.*) \(0x", listing, re.MULTILINE):
        if not is_system_runtime(library):
            members[f"lib/{name}"] = Path(library)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, file in members.items():
            archive.writestr(zipfile.ZipInfo(name), file.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()
