"""The id of a registered toolchain: its kind, and a hash of its archive and flags."""

import json
import re
from collections.abc import Sequence
from typing import cast

from wavemill.model.digests import digest_of
from wavemill.model.runs import ToolchainKind

_HASH_DIGITS = 24

is_toolchain_id = re.compile(f"(wavec|spirv-opt|driver|glslang|slang|dxc)-[0-9a-f]{{{_HASH_DIGITS}}}").fullmatch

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
    return f"{kind}-{digest_of(json.dumps([digest, *flags]).encode())[:_HASH_DIGITS]}"


def is_driver(toolchain: str | None) -> bool:
    return toolchain is not None and toolchain.startswith("driver-")


def front_end_of(toolchain: str | None) -> ToolchainKind | None:
    """The front end of which it is a build, if it is the id of one."""
    match = is_toolchain_id(toolchain or "")
    return cast(ToolchainKind, match[1]) if match and match[1] in FRONT_END_MEMBERS else None


def is_native(toolchain: str | None) -> bool:
    """Whether the compiler is an outside program, which a worker starts for each shader."""
    return toolchain is not None and toolchain.startswith(("spirv-opt-", "command-"))
