"""Tar archives, plain or compressed. For the limited child only, since `tarfile` reads headers of any size."""

import bz2
import gzip
import lzma
import signal
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from itertools import islice
from typing import Any

from wavemill.inputs.containers.destination import Destination
from wavemill.inputs.containers.members import CutOffError, DamagedError, MemberError, pieces
from wavemill.model.errors import RequestError

# Unlike the modes of `tarfile.open`, these go on to the next stream of a parallel compressor.
_DECOMPRESSORS: dict[str, Any] = {".tar.gz": gzip.open, ".tar.bz2": bz2.open, ".tar.xz": lzma.open}
_FREE_HEADER_BYTES = 4096
_VOLUME_LABEL = b"V"


def unpack_tar(file: BufferedReader, suffix: str, destination: Destination) -> None:
    stream = _DECOMPRESSORS[suffix](file) if suffix in _DECOMPRESSORS else file
    complete = 0
    try:
        with _reading(), _one_second():
            archive = tarfile.TarFile(fileobj=stream)
        is_at_marker = True
        while True:
            with _reading(), _one_second():
                member = archive.next()
            if member is None:
                break
            _take(archive, member, destination, archive.offset - complete)
            with _reading():
                if stream.tell() < archive.offset:  # A plain file lets one seek past its end, so read the last byte.
                    stream.seek(archive.offset - 1)
                    if not stream.read(1):
                        raise CutOffError
                complete = archive.offset
                upcoming = stream.peek(1)[: tarfile.BLOCKSIZE]
            is_at_marker = upcoming != b"" and not any(upcoming)
        if not is_at_marker:  # `tarfile` takes a damaged header for the end.
            raise MemberError("a header is cut off or damaged")
        with _reading(), suppress(EOFError):  # Read on to the checksum. The first piece is free, as all are padded.
            for piece in islice(pieces(stream), 1, None):
                destination.count_bytes(len(piece))
    except MemberError as error:
        if not complete:
            raise RequestError(f"it is not a tar archive, or {error}") from error
        destination.refuse_rest(f"the archive cannot be read past byte {complete:,}: {error}")


def _take(archive: tarfile.TarFile, member: tarfile.TarInfo, destination: Destination, stored_size: int) -> None:
    if member.size < 0 or stored_size <= 0:
        raise DamagedError("a size is negative")
    destination.count_entries(1)
    is_file = not member.isdir() and member.type != _VOLUME_LABEL
    size = member.size if is_file else 0
    destination.count_bytes(max(stored_size - size - _FREE_HEADER_BYTES, 0))
    if is_file:
        destination.add(member.name, _content(archive, member), size)
    archive.members.clear()  # type: ignore[attr-defined]


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Iterator[bytes]:
    if member.issym() or member.islnk():
        raise MemberError("it is a link")
    if member.isdev():
        raise MemberError("it is a device or a pipe")
    if not member.isreg() or member.issparse() or not (content := archive.extractfile(member)):
        raise MemberError("it is sparse, or not a regular file")
    with _reading():
        yield from pieces(content)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise CutOffError from error
    except (OSError, zlib.error, lzma.LZMAError, tarfile.TarError, ValueError, IndexError, RecursionError) as error:
        # The checksum comes late, so any member so far may be wrong. `tarfile` hides some of zlib's errors in its own.
        if isinstance(error, OSError | zlib.error | lzma.LZMAError) or isinstance(error.__context__, zlib.error):
            raise RequestError(f"the archive cannot be decompressed: {error}") from error
        raise DamagedError(error) from error


@contextmanager
def _one_second() -> Iterator[None]:
    """Then the child dies. Some Python releases take quadratic time over an extended header, and run no handler."""
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
