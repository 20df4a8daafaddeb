"""The id of a registered toolchain: its kind, a command's program, and a hash of its archive and flags."""

import json
import re
from collections.abc import Sequence
from typing import cast

from wavemill.model.commands import SPIRV_OPT, program_name
from wavemill.model.digests import digest_of
from wavemill.model.runs import ToolchainKind

_HASH_DIGITS = 24
_NAME_LENGTH = 40

is_toolchain_id = re.compile(
    rf"(wavec|spirv-opt|command-[\w.+-]{{1,{_NAME_LENGTH}}}|driver|glslang|slang|dxc)-[0-9a-f]{{{_HASH_DIGITS}}}",
    re.ASCII,
).fullmatch

NATIVE_KINDS = (SPIRV_OPT, "command")
SPIRV_OPT_MEMBER = f"bin/{SPIRV_OPT}"
FILES_FOLDER = "files"
"""In the archive of a native toolchain: what it finds in its working folder."""
PROTOCOL_MEMBER = "wavec/serve/__main__.py"
"""What a worker runs of a wheel."""
DRIVER_MEMBER = "lib/libvulkan_radeon.so"
FRONT_END_MEMBERS: dict[str, str] = {
    "glslang": "lib/libshaderc.so",
    "slang": "lib/libslang-compiler.so",
    "dxc": "bin/dxc",
}
OLDER_PROTOCOL = (
    "is too old: its wavec has no `wavec.serve`, and speaks a protocol that workers no longer do; "
    "build the wheel from a later commit"
)


def toolchain_id(kind: ToolchainKind, digest: str, flags: Sequence[str]) -> str:
    name = (
        "-" + re.sub(r"[^\w.+-]", "_", program_name(flags), flags=re.ASCII)[:_NAME_LENGTH] if kind == "command" else ""
    )
    return f"{kind}{name}-{digest_of(json.dumps([digest, *flags]).encode())[:_HASH_DIGITS]}"


def is_driver(toolchain: str | None) -> bool:
    return toolchain is not None and toolchain.startswith("driver-")


def front_end_of(toolchain: str | None) -> ToolchainKind | None:
    """The front end of which it is a build, if it is the id of one."""
    match = is_toolchain_id(toolchain or "")
    return cast(ToolchainKind, match[1]) if match and match[1] in FRONT_END_MEMBERS else None


def is_native(toolchain: str | None) -> bool:
    """Whether the compiler is an outside program, which a worker starts for each shader."""
    return toolchain is not None and toolchain.startswith(("spirv-opt-", "command-"))


def family_of(toolchain: str | None) -> str:
    """What the builds of one compiler share. Only they are each other's baselines, or on one chart."""
    return toolchain.rpartition("-")[0] if toolchain and is_native(toolchain) else "wavec"


def program_of(toolchain: str | None) -> str:
    """For a native toolchain it is also the phase in which the program runs."""
    return family_of(toolchain).removeprefix("command-")
