"""How a worker talks to its compile child. docs/service.md describes the messages.

A frame is two little-endian 32-bit lengths, a JSON header and a binary payload. Both sides ignore header fields
that they do not know; `VERSION` changes only when that is not enough.
"""

import json
import struct
from io import BufferedIOBase
from typing import Any, Literal

VERSION = 1
PHASE_BYTES = 128
"""The size of the shared file in which the child keeps the name of its current phase."""

VERIFY_PHASE = "verify"
LINT_PHASE = "lint"
REST_PHASE = "other"
"""The time of a spirv-opt process that its report does not list, rounding included."""

MACHINE_FAULT = "machine"
"""The kind of a failure that is no result: the worker hands the work back."""

Role = Literal["compile", "verify", "profile"]
"""What a child is started for. Only one that verifies loads NumPy; one that profiles compiles only in forks."""

_LENGTHS = struct.Struct("<II")


def encode_frame(header: dict[str, Any], payload: bytes = b"") -> bytes:
    text = json.dumps(header, separators=(",", ":")).encode()
    return b"".join((_LENGTHS.pack(len(text), len(payload)), text, payload))


def read_frame(stream: BufferedIOBase) -> tuple[dict[str, Any], bytes]:
    """Raises `EOFError` if the other side has gone."""
    header_size, payload_size = _LENGTHS.unpack(_read(stream, _LENGTHS.size))
    return json.loads(_read(stream, header_size)), _read(stream, payload_size)


def _read(stream: BufferedIOBase, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data
