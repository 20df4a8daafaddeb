"""The real buffers and push constants that a project gives a shader, for verification to run it on."""

import re
from collections.abc import Mapping, Sequence

from wavec.serve.interface import PUSH_CONSTANTS
from wavemill.model.errors import RequestError, TooLargeError

MAX_BUFFER_MIB = 16
"""Of all those of one shader."""
MAX_BUFFERS = 256

Buffers = dict[str, list[str]]
"""Paths or digests, one for each element of a descriptor array, under `SET.BINDING` or `PUSH_CONSTANTS`."""

_BINDING = re.compile(r"\s*(?:([0-9]{1,10})[.:])?([0-9]{1,10})\s*")  # As `wavec verify --buffer` reads it.


def canonical_buffers(buffers: Mapping[str, str | Sequence[str]] | None, push_constants: str | None) -> Buffers:
    found: Buffers = {} if push_constants is None else {PUSH_CONSTANTS: [push_constants]}
    for spelling, files in (buffers or {}).items():
        if (match := _BINDING.fullmatch(spelling)) is None:
            raise RequestError(f'buffers: {spelling[:80]!r} is not a set and a binding, such as "0.1"')
        binding = f"{int(match[1] or 0)}.{int(match[2])}"
        if binding in found:
            raise RequestError(f"buffers: the binding {binding} is given twice")
        if not files:
            raise RequestError(f"buffers: the binding {binding} has no file")
        found[binding] = [files] if isinstance(files, str) else list(files)
    if (count := len(files_of(found))) > MAX_BUFFERS:
        raise TooLargeError(f"{count:,} buffers are more than the limit of {MAX_BUFFERS} for a shader")
    return found


def files_of(buffers: Buffers | None) -> list[str]:
    return [file for files in (buffers or {}).values() for file in files]
