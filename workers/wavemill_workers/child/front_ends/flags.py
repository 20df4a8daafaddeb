"""Check `front_end_flags` against what a compiler may be given. Its other flags could open files or load code."""

import re
from collections.abc import Mapping, Sequence

from wavemill.model.errors import RequestError

NUMBER = r"[0-9]{1,9}"
NAME = r"\w[\w.,+-]*"
Flag = tuple[str, ...]
"""With its values."""
Known = Mapping[str, Sequence[str]]
"""From a pattern for flags to one for each of their values."""


def switches(names: str) -> Known:
    return dict.fromkeys(names.split(), ())


def checked_flags(words: Sequence[str], known: Known, compiler: str) -> list[Flag]:
    flags = []
    position = 0
    while position < len(words):
        word = words[position]
        patterns = next((values for flag, values in known.items() if re.fullmatch(flag, word, re.ASCII)), None)
        if patterns is None:
            advice = "; give each word as a string of its own" if " " in word else ""
            raise RequestError(f"front_end_flags: {word[:80]!r} is not among the flags taken for {compiler}{advice}")
        values = words[position + 1 : position + 1 + len(patterns)]
        if len(values) < len(patterns):
            raise RequestError(f"front_end_flags: {word} takes {len(patterns)} value{'s' * (len(patterns) > 1)}")
        for pattern, value in zip(patterns, values, strict=True):
            if not re.fullmatch(pattern, value, re.ASCII):
                raise RequestError(f"front_end_flags: {word} cannot take the value {value[:80]!r}")
        flags.append((word, *values))
        position += 1 + len(values)
    return flags


def words_of(flags: Sequence[Flag]) -> list[str]:
    return [word for flag in flags for word in flag]
