"""Shader text as editors save it, brought to one form that keeps every line's number."""

import codecs
import re

from wavec.serve.interface import decode_text

_TOKENS = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"?', re.DOTALL)
_CONTINUED_LINES = re.compile(r"^(?:[^\n]*\\\n)++[^\n]*", re.MULTILINE)


def as_compiled(data: bytes) -> bytes:
    """What a front end gets: UTF-8 for UTF-16, no byte order mark, and LF line ends. All other bytes stay."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode_text(data).encode(errors="replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def clean(data: bytes) -> str:
    """For finding directives: with LF line ends, continued lines joined, and comments emptied."""
    text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n")
    return _TOKENS.sub(_without_comment, joined_lines(text)) + "\n"


def joined_lines(text: str) -> str:
    """Empty lines follow each that was continued."""
    return _CONTINUED_LINES.sub(lambda lines: lines[0].replace("\\\n", "") + "\n" * lines[0].count("\n"), text)


def _without_comment(match: re.Match[str]) -> str:
    token = match[0]
    if token.startswith('"'):
        return token
    if token.startswith("/*") and (len(token) < 4 or not token.endswith("*/")):
        return "/*"  # Left open, for the front end to report.
    # A comment over several lines stays one, since it does not end the directive that it is in.
    breaks = "\n" * token.count("\n")
    return f"/*{breaks}*/" if breaks else " "
