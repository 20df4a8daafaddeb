"""Parse TOML that anyone may have written.

`tomllib` keeps about a kilobyte for each table or list that has a name, and a dotted key costs the square of its parts.
"""

import re
import tomllib
from typing import Any

from wavec.serve.interface import NOT_TEXT, UNDECODED, decode_text
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.limits import MAX_TABLE_KEYS, MAX_TEXT_LENGTH

_MAX_CONTAINERS = 150_000
_MAX_VALUES = 500_000
_MAX_KEY_PARTS = 8
# Each form also matches when it is not closed, so that no text is searched twice.
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]++|\\.?|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.?)*+"?'''
    r"""|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t\w-]*+){{{_MAX_KEY_PARTS}}}")
_LONG_WORD = re.compile(r"(?<![\w-])[\w-]{1001}")


def parse_toml(data: bytes) -> dict[str, Any]:
    text = decode_text(data)
    _check_size(_STRING_OR_COMMENT.sub(_left_out, text))
    document = tomllib.loads(text)
    pending: list[Any] = [document]
    for item in pending:
        if isinstance(item, dict):
            if len(item) > MAX_TABLE_KEYS or max(map(len, item), default=0) > MAX_TEXT_LENGTH:
                raise TooLargeError(f"a table has more than {MAX_TABLE_KEYS:,} keys, or one that is far too long")
            item = item.values()
        pending += (value for value in item if isinstance(value, dict | list))
    return document


def _left_out(string_or_comment: re.Match[str]) -> str:
    if UNDECODED in string_or_comment[0] and not string_or_comment[0].startswith("#"):
        line = string_or_comment.string.count("\n", 0, string_or_comment.start()) + 1
        raise RequestError(f"line {line}: {NOT_TEXT}")
    return ""


def _check_size(bare: str) -> None:
    if _LONG_KEY.search(bare):
        raise TooLargeError(f"a dotted key has more parts than the limit of {_MAX_KEY_PARTS}")
    if _LONG_WORD.search(bare):
        raise TooLargeError("a key or a number is longer than the limit of 1,000 characters")
    if sum(map(bare.count, "[{.")) - bare.count("[[shader]]") > _MAX_CONTAINERS:
        raise TooLargeError(f"it has more tables, lists and dots than the limit of {_MAX_CONTAINERS:,}")
    if sum(map(bare.count, "=,")) > _MAX_VALUES:
        raise TooLargeError(f"it has more values than the limit of {_MAX_VALUES:,}")
