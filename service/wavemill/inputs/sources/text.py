"""Shader text as editors save it, brought to one form that keeps every line's number."""

import re

_TOKENS = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"?', re.DOTALL)
_CONTINUED_LINES = re.compile(r"^(?:[^\n]*\\\n)++[^\n]*", re.MULTILINE)


def decode(data: bytes) -> str:
    """Anything but UTF-8 and UTF-16 is taken for Latin-1, which never fails: such bytes belong in comments."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", errors="replace")
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def clean(data: bytes) -> str:
    """With LF line ends, continued lines joined, and comments emptied."""
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    text = _CONTINUED_LINES.sub(lambda lines: lines[0].replace("\\\n", "") + "\n" * lines[0].count("\n"), text)
    return _TOKENS.sub(_without_comment, text) + "\n"


def _without_comment(match: re.Match[str]) -> str:
    token = match[0]
    if token.startswith('"'):
        return token
    if token.startswith("/*") and (len(token) < 4 or not token.endswith("*/")):
        return "/*"  # Left open, for the front end to report.
    # A comment over several lines stays one, since it does not end the directive that it is in.
    breaks = "\n" * token.count("\n")
    return f"/*{breaks}*/" if breaks else " "
