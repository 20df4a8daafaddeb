"""The comments that stand for a module's header."""

import re
from typing import Final

from wavec.spirv.words import SPIRV_1_0, version_text
from wavec.targets.environment import parse_environment
from wavec.text.tokens import clean_text

_LEADING_COMMENTS: Final = re.compile(r"(?:\s++|;[^\n]*+)*+")
_VERSION: Final = re.compile(r";[ \t]*+version[ \t]*+:[ \t]*+1\.([0-6])(?![\w.])", re.IGNORECASE)
_BOUND: Final = re.compile(r"; Bound: (\d{1,9})\b")


def header_lines(words: list[int]) -> list[str]:
    return [
        "; SPIR-V",
        f"; Version: {version_text(words[1])}",
        f"; Generator: tool {words[2] >> 16}; {words[2] & 0xFFFF}",
        f"; Bound: {words[3]}",
        f"; Schema: {words[4]}",
    ]


def declared_version(text: str) -> int | None:
    """The version word that a `; Version: 1.3` comment before the first instruction names."""
    comments = _LEADING_COMMENTS.match(clean_text(text))
    match = None if comments is None else _VERSION.search(comments.group())
    return None if match is None else SPIRV_1_0 | int(match.group(1)) << 8


def declared_bound(text: str) -> int:
    """Likewise for `; Bound: 12`, and 0 without one."""
    comments = _LEADING_COMMENTS.match(clean_text(text))
    match = None if comments is None else _BOUND.search(comments.group())
    return 0 if match is None else int(match.group(1))


def version_to_assemble(text: str, env: str | None) -> int:
    """A named environment decides, as it does for spirv-as."""
    return (None if env else declared_version(text)) or parse_environment(env).spirv_version
