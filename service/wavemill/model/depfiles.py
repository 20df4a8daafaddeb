"""Dependency files, in the part of Make's syntax that Ninja and CMake read too."""

import os
import re
from collections.abc import Iterable

_SEPARATOR = re.compile(r"(\\*)([ \t])")
_NO_PLAIN_TARGET = re.compile("[=%;]")


def escaped(path: str) -> str:
    if "\n" in path or "\r" in path:
        raise ValueError(f"a depfile cannot name {path!r}, since that has a line break")
    return _SEPARATOR.sub(r"\1\1\\\2", path).replace("#", r"\#").replace(":", r"\:").replace("$", "$$")


def rule(targets: str, paths: Iterable[str]) -> str:
    """`targets` are escaped already."""
    # Make takes an `=` in the first of them for an assignment, and no escape helps.
    words = sorted(map(escaped, paths), key=lambda word: "=" in word)
    lead = [os.devnull] if words and "=" in words[0] else []
    return " ".join([f"{targets}:", *lead, *words]) + "\n"


def empty_rules(paths: Iterable[str]) -> str:
    """With these, Make builds again when a file has been deleted, where it would stop for want of a rule."""
    return "".join(f"{escaped(path)}:\n" for path in paths if not _NO_PLAIN_TARGET.search(path))
