"""Shader text as editors save it, brought to one form that keeps every line's number."""

import re

from wavec.serve.interface import NOT_TEXT, UNDECODED, decode_text

_TOKENS = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"?', re.DOTALL)
_CONTINUED_LINES = re.compile(r"^(?:[^\n]*\\\n)++[^\n]*", re.MULTILINE)
_UNDECODED_LINE = re.compile(rf"^(?:\*/)?(?=[^\n{UNDECODED}]*+{UNDECODED})", re.MULTILINE)


def clean(data: bytes) -> str:
    """With LF line ends, continued lines joined, and comments emptied."""
    text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n")
    text = _CONTINUED_LINES.sub(lambda lines: lines[0].replace("\\\n", "") + "\n" * lines[0].count("\n"), text)
    text = _TOKENS.sub(_without_comment, text) + "\n"
    if UNDECODED in text:
        # Like an include that cannot be followed, such a line is an error only if the preprocessor reaches it.
        text = _UNDECODED_LINE.sub(rf'\g<0>#error "{NOT_TEXT}" ', text).replace(UNDECODED, "?")
    return text


def _without_comment(match: re.Match[str]) -> str:
    token = match[0]
    if token.startswith('"'):
        return token
    if token.startswith("/*") and (len(token) < 4 or not token.endswith("*/")):
        return "/*"  # Left open, for the front end to report.
    # A comment over several lines stays one, since it does not end the directive that it is in.
    breaks = "\n" * token.count("\n")
    return f"/*{breaks}*/" if breaks else " "
