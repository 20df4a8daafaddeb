"""The files that hold many shaders: zip and tar archives, and Fossilize databases."""

_SUFFIXES = (".zip", ".foz", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tbz", ".tar.xz", ".txz")
_SIGNATURES = (
    (0, b"\x81FOSSILIZEDB", ".foz"),
    (0, b"PK\x03\x04", ".zip"),
    (0, b"PK\x05\x06", ".zip"),
    (0, b"\x1f\x8b", ".tar.gz"),
    (0, b"\xfd7zXZ\0", ".tar.xz"),
    (257, b"ustar", ".tar"),  # Before bzip2, whose signature could start a member's name.
    (0, b"BZh", ".tar.bz2"),
)


def is_container(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def suffix_for(head: bytes) -> str | None:
    """The suffix of a container that starts with these 512 bytes."""
    return next((suffix for offset, magic, suffix in _SIGNATURES if head.startswith(magic, offset)), None)
