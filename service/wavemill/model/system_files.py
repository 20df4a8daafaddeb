"""What a toolchain may take from the machine, and how a result records any other files that it used."""

import re

NO_OUTSIDE_FILES = "none"
UNKNOWN_OUTSIDE_FILES = "unknown"

_RUNTIME = re.compile(
    r"(/usr)?/lib(32|64)?/(.*/)?"
    r"(ld-|lib(c|m|mvec|dl|rt|util|resolv|pthread|nss_\w+|stdc\+\+|gcc_s|tinfo)[-.])[^/]*"
)


def is_system_runtime(path: str) -> bool:
    """The system's C and C++ libraries, and those of its shell, belong to the machine as its kernel does."""
    return bool(_RUNTIME.fullmatch(path))
