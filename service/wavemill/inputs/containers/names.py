"""What a member is called: on disk if it is written, and in the report if it is refused."""

import re
import unicodedata

from wavemill.inputs.containers.members import MemberError
from wavemill.model.limits import MAX_NAME_BYTES
from wavemill.model.text import printable, storable

MAX_DEPTH = 64
_MAX_PART_BYTES = 255
_ROOT = re.compile(r"[/\\]|[A-Za-z]:[/\\]")


def _parts(spelling: str) -> list[str]:
    """macOS archives accents decomposed, while `#include` lines and git have them composed."""
    composed = unicodedata.normalize("NFC", spelling[: 2 * MAX_NAME_BYTES])
    return [part for part in composed.replace("\\", "/").split("/") if part not in ("", ".")]


def is_macos_metadata(spelling: str) -> bool:
    parts = _parts(spelling)
    return bool(parts) and ("__MACOSX" in parts or parts[-1].startswith("._") or parts[-1] == ".DS_Store")


def relative_path(spelling: str) -> str:
    parts = _parts(spelling)
    if _ROOT.match(spelling):
        raise MemberError("its path is absolute")
    if ".." in parts:
        raise MemberError("its path has a '..' part, which could lead out of the archive")
    if not parts or "\0" in spelling:
        raise MemberError("its name is empty or holds a NUL")
    if len(storable(spelling).encode()) > MAX_NAME_BYTES:
        raise MemberError(f"its path is longer than the limit of {MAX_NAME_BYTES} bytes")
    if any(len(part.encode(errors="surrogateescape")) > _MAX_PART_BYTES for part in parts):
        raise MemberError(f"a part of its path is longer than the limit of {_MAX_PART_BYTES} bytes")
    if len(parts) > MAX_DEPTH:
        raise MemberError(f"its path has more parts than the limit of {MAX_DEPTH}")
    return "/".join(parts)


def quoted(spelling: str) -> str:
    return f"'{printable(spelling[:200])}{'...' if len(spelling) > 200 else ''}'"


def stand_in(spelling: str) -> str:
    """A valid module name that ends as the spelling does, with room for `numbered`."""
    tail = storable(spelling[-MAX_NAME_BYTES:]).encode()[32 - MAX_NAME_BYTES :].decode(errors="ignore")
    parts = tail.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "unnamed"


def numbered(name: str, number: int) -> str:
    """`a/b.frag.glsl` becomes `a/b (2).frag.glsl`."""
    folder, slash, base = name.rpartition("/")
    stem, dot, suffixes = base.partition(".")
    return f"{folder}{slash}{stem} ({number}){dot}{suffixes}"
