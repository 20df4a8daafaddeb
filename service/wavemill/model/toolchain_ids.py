"""The id of a registered toolchain: its kind, and a hash of its archive and flags."""

import json
import re
from collections.abc import Sequence

from wavemill.model.digests import digest_of
from wavemill.model.runs import ToolchainKind

_HASH_DIGITS = 24

is_toolchain_id = re.compile(f"(wavec|spirv-opt)-[0-9a-f]{{{_HASH_DIGITS}}}").fullmatch


def toolchain_id(kind: ToolchainKind, digest: str, flags: Sequence[str]) -> str:
    return f"{kind}-{digest_of(json.dumps([digest, *flags]).encode())[:_HASH_DIGITS]}"


def is_spirv_opt(toolchain: str | None) -> bool:
    return toolchain is not None and toolchain.startswith("spirv-opt-")
