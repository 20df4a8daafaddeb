"""Register a toolchain: a wheel that holds wavec, or a zip archive that holds a program, RADV or a front end."""

import io
import zipfile
from collections.abc import Sequence
from typing import cast

from wavemill.model.callers import Caller
from wavemill.model.commands import IN, SPIRV_OPT, mentions
from wavemill.model.errors import ForbiddenError, RequestError, TooLargeError
from wavemill.model.limits import MAX_PASSES, MAX_UNPACKED_TOOLCHAIN_BYTES, MIB
from wavemill.model.runs import RegisteredToolchain, ToolchainKind, Trial
from wavemill.model.text import check_label
from wavemill.model.toolchain_ids import (
    DRIVER_MEMBER,
    FRONT_END_MEMBERS,
    OLDER_PROTOCOL,
    PROTOCOL_MEMBER,
    SPIRV_OPT_MEMBER,
)
from wavemill.store.database import Database
from wavemill.store.registered_toolchains import add_toolchain

_KIND_BY_MEMBER: dict[str, ToolchainKind] = {
    "wavec/__init__.py": "wavec",
    SPIRV_OPT_MEMBER: "spirv-opt",
    DRIVER_MEMBER: "driver",
    **{member: cast(ToolchainKind, name) for name, member in FRONT_END_MEMBERS.items()},
}
_UNTRIED = Trial()
_MAX_WORD_BYTES = 4000


def require_registrar(caller: Caller) -> None:
    """On a server. Having no tokens does not make its callers its operator."""
    if not (caller.has_token and caller.may("admin") and caller.projects is None):
        raise ForbiddenError(
            "a toolchain sees all shaders, so this needs an admin token for all projects in WAVEMILL_TOKEN; "
            "the operator can set WAVEMILL_ADMIN_TOKEN, or use `wavemill token create`"
        )


def register_toolchain(
    database: Database, archive: bytes, name: str, flags: Sequence[str], trial: Trial = _UNTRIED
) -> RegisteredToolchain:
    """Nothing is run here, so `trial` is the sender's word."""
    check_label("toolchain's name", name)
    if trial.version is not None:
        check_label("toolchain's version", trial.version)
    kind = _kind_of(archive, name, flags)
    _check_flags(kind, flags)
    if trial.takes_source and kind != "command":
        raise RequestError("only a command can take source")
    return add_toolchain(database, kind, archive, name, flags, trial)


def _kind_of(archive: bytes, name: str, flags: Sequence[str]) -> ToolchainKind:
    try:
        members = zipfile.ZipFile(io.BytesIO(archive)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise RequestError(f"{name} is not a wheel or another zip archive: {error}") from error
    if sum(member.file_size for member in members) > MAX_UNPACKED_TOOLCHAIN_BYTES:
        raise TooLargeError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_TOOLCHAIN_BYTES // MIB} MiB")
    has_spirv_opt = any(member.filename == SPIRV_OPT_MEMBER for member in members)
    if mentions(flags, IN) and (flags[0] == SPIRV_OPT or not has_spirv_opt):
        return "command"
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
    if len(flags) > MAX_PASSES:
        raise TooLargeError(f"{len(flags):,} words are more than the limit of {MAX_PASSES}")
    for flag in filter(None, flags):
        check_label("toolchain's word", flag, _MAX_WORD_BYTES)
    for flag in flags if kind == SPIRV_OPT and not mentions(flags, IN) else ():
        if not flag.startswith("-") or flag in ("-", "-o"):
            raise RequestError(
                f"the worker names the input and output of spirv-opt, so {flag!r} cannot be a flag; or use {IN}"
            )
    if kind == "command" and (not flags[0] or flags[0].startswith("-") or IN in flags[0]):
        raise RequestError("the first word of a command must be its program")
