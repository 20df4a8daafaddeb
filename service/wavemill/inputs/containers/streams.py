"""Read and decompress a piece at a time, so that memory does not follow the size of the data."""

import bz2
import lzma
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Protocol

PIECE_BYTES = 1 << 16
_MAX_LZMA_MEMORY = 256 << 20
"""`xz -9` needs a quarter of this. A header may ask for 4 GiB."""


class MemberError(Exception):
    """Why one member is refused."""


class DamagedError(MemberError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"it is damaged: {cause}")


class CutOffError(MemberError):
    def __init__(self) -> None:
        super().__init__("it is cut off")


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


def gzip_decompressor() -> Decompressor:
    return zlib.decompressobj(16 + zlib.MAX_WBITS)


def bzip2_decompressor() -> Decompressor:
    return bz2.BZ2Decompressor()


def lzma_decompressor() -> Decompressor:
    return lzma.LZMADecompressor(memlimit=_MAX_LZMA_MEMORY)


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, PIECE_BYTES), b"")


def expand(source: Iterator[bytes], decompressor: Decompressor, data: bytes = b"") -> Iterator[bytes]:
    """Decompress one stream, which starts with `data` and goes on in `source`."""
    while not decompressor.eof:
        try:
            piece = decompressor.decompress(data, PIECE_BYTES)
        except (zlib.error, lzma.LZMAError, OSError) as error:
            raise DamagedError(error) from error
        data = getattr(decompressor, "unconsumed_tail", b"")  # zlib hands input back; the others keep it.
        if piece:
            yield piece
        elif not data and not decompressor.eof and not (data := next(source, b"")):
            raise CutOffError


def with_crc(source: Iterable[bytes], expected: int) -> Iterator[bytes]:
    crc = 0
    for piece in source:
        crc = zlib.crc32(piece, crc)
        yield piece
    if crc != expected:
        raise DamagedError("its CRC is wrong")


class Reader:
    """Takes exact amounts from a stream of pieces."""

    def __init__(self, source: Iterator[bytes]) -> None:
        self._source = source
        self._piece = b""
        self._offset = 0
        self.position = 0

    def at_end(self) -> bool:
        if self._offset == len(self._piece):
            self._piece, self._offset = next(self._source, b""), 0
        return not self._piece

    def take(self, size: int) -> Iterator[bytes]:
        while size > 0:
            if self.at_end():
                raise CutOffError
            piece = self._piece[self._offset : self._offset + size]
            self._offset += len(piece)
            self.position += len(piece)
            size -= len(piece)
            yield piece

    def read(self, size: int) -> bytes:
        return b"".join(self.take(size))

    def skip_to(self, position: int) -> None:
        for _ in self.take(position - self.position):
            pass
