"""Why one member of a container is refused, and how one is read without holding all of it."""

from collections.abc import Iterator
from functools import partial
from typing import IO

PIECE_BYTES = 1 << 16


class MemberError(Exception):
    """The other members go on."""


class DamagedError(MemberError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"it is damaged: {cause}")


class CutOffError(MemberError):
    def __init__(self) -> None:
        super().__init__("it is cut off")


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, PIECE_BYTES), b"")
