"""Register a toolchain: a wheel that holds wavec, or a zip archive that holds spirv-opt, RADV or a front end."""

import io
import zipfile
from collections.abc import Sequence
from typing import cast

from wavemill.model.callers import Caller
from wavemill.model.errors import ForbiddenError, RequestError, TooLargeError
from wavemill.model.limits import MAX_UNPACKED_TOOLCHAIN_BYTES, MIB
from wavemill.model.options import check_pass_names
from wavemill.model.runs import RegisteredToolchain, ToolchainKind
from wavemill.model.text import check_label
from wavemill.model.toolchain_ids import DRIVER_MEMBER, FRONT_END_MEMBERS, OLDER_PROTOCOL, PROTOCOL_MEMBER
from wavemill.store.database import Database
from wavemill.store.registered_toolchains import add_toolchain

_KIND_BY_MEMBER: dict[str, ToolchainKind] = {
    "wavec/__init__.py": "wavec",
    "bin/spirv-opt": "spirv-opt",
    DRIVER_MEMBER: "driver",
    **{member: cast(ToolchainKind, name) for name, member in FRONT_END_MEMBERS.items()},
}


def require_registrar(caller: Caller) -> None:
    """On a server. Having no tokens does not make its callers its operator."""
    if not (caller.has_token and caller.may("admin") and caller.projects is None):
        raise ForbiddenError(
            "a toolchain sees all shaders, so this needs an admin token for all projects in WAVEMILL_TOKEN; "
            "the operator can set WAVEMILL_ADMIN_TOKEN, or use `wavemill token create`"
        )


def register_toolchain(database: Database, archive: bytes, name: str, flags: Sequence[str]) -> RegisteredToolchain:
    check_label("toolchain's name", name)
    kind = _kind_of(archive, name)
    _check_flags(kind, flags)
    return add_toolchain(database, kind, archive, name, flags)


def _kind_of(archive: bytes, name: str) -> ToolchainKind:
    try:
        members = zipfile.ZipFile(io.BytesIO(archive)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise RequestError(f"{name} is not a wheel or another zip archive: {error}") from error
    if sum(member.file_size for member in members) > MAX_UNPACKED_TOOLCHAIN_BYTES:
        raise TooLargeError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_TOOLCHAIN_BYTES // MIB} MiB")
    for member in members:
        if kind := _KIND_BY_MEMBER.get(member.filename):
            if kind == "wavec" and not any(other.filename == PROTOCOL_MEMBER for other in members):
                raise RequestError(f"{name} {OLDER_PROTOCOL}")
            return kind
    raise RequestError(f"{name} holds neither {' nor '.join(_KIND_BY_MEMBER)}")


def _check_flags(kind: ToolchainKind, flags: Sequence[str]) -> None:
    if kind == "wavec" and flags:
        raise RequestError("a wavec wheel takes no flags; choose its passes in the run")
    if kind == "driver" and flags:
        raise RequestError("a driver takes no flags; choose its chips with --gpu")
    if kind in FRONT_END_MEMBERS and flags:
        raise RequestError("a front end takes its flags from front_end_flags in wavemill.toml")
    check_pass_names(flags)
    for flag in flags:
        if not flag.startswith("-") or flag in ("-", "-o"):
            raise RequestError(f"the worker names the input and output of spirv-opt, so {flag!r} cannot be a flag")
