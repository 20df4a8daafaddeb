"""The id of a registered toolchain: its kind, and a hash of its archive and flags."""

import json
import re
from collections.abc import Sequence

from wavemill.model.digests import digest_of
from wavemill.model.runs import ToolchainKind

_HASH_DIGITS = 24

is_toolchain_id = re.compile(f"(wavec|spirv-opt|driver)-[0-9a-f]{{{_HASH_DIGITS}}}").fullmatch

PROTOCOL_MEMBER = "wavec/serve/__main__.py"
"""What a worker runs of a wheel."""
DRIVER_MEMBER = "lib/libvulkan_radeon.so"
OLDER_PROTOCOL = (
    "is too old: its wavec has no `wavec.serve`, and speaks a protocol that workers no longer do; "
    "build the wheel from a later commit"
)


def toolchain_id(kind: ToolchainKind, digest: str, flags: Sequence[str]) -> str:
    return f"{kind}-{digest_of(json.dumps([digest, *flags]).encode())[:_HASH_DIGITS]}"


def is_driver(toolchain: str | None) -> bool:
    return toolchain is not None and toolchain.startswith("driver-")


def is_spirv_opt(toolchain: str | None) -> bool:
    return toolchain is not None and toolchain.startswith("spirv-opt-")
