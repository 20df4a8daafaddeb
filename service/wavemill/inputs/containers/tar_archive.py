"""Tar archives, plain or compressed.

`tarfile` only decodes single headers here. Its own loop reads extended headers of any size, in quadratic time on
some Python releases, and takes a damaged header for the end of the archive.
"""

import re
import tarfile
from collections.abc import Callable, Iterator
from typing import IO

from wavemill.inputs.containers import streams
from wavemill.inputs.containers.destination import Destination
from wavemill.inputs.containers.streams import CutOffError, DamagedError, MemberError, Reader
from wavemill.model.errors import RequestError, TooLargeError

_BLOCK = tarfile.BLOCKSIZE
_MAX_EXTENDED_BYTES = 1 << 20
_MAX_EXTENDED_HEADERS = 4
_DECOMPRESSORS = {
    ".tar.gz": (b"\x1f", streams.gzip_decompressor),
    ".tar.bz2": (b"B", streams.bzip2_decompressor),
    ".tar.xz": (b"\xfd", streams.lzma_decompressor),
}
_PAX_TYPES = (tarfile.XHDTYPE, tarfile.SOLARIS_XHDTYPE)
_EXTENDED_TYPES = (*_PAX_TYPES, tarfile.XGLTYPE, tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK)
_VOLUME_LABEL = b"V"


def unpack_tar(file: IO[bytes], suffix: str, destination: Destination) -> None:
    source = streams.pieces(file)
    if suffix in _DECOMPRESSORS:
        source = _decompressed(source, *_DECOMPRESSORS[suffix], destination)
    reader = Reader(source)
    complete = 0
    try:
        while member := _next_member(reader, destination):
            destination.count_entry()
            has_data = not (member.isdir() or member.issym() or member.islnk() or member.isdev())
            size = member.size if has_data else 0
            end = reader.position + _padded(size)
            if member.isdir() or member.type == _VOLUME_LABEL:
                destination.count_bytes(size)
            else:
                destination.add(member.name, _content(reader, member), size)
            reader.skip_to(end)
            complete = end
        _check_padding(source, destination)
    except MemberError as error:
        if not complete:
            raise RequestError(f"it is not a tar archive, or {error}") from error
        destination.refuse_rest(f"the archive cannot be read past byte {complete:,}: {error}")


def _decompressed(
    source: Iterator[bytes], first_byte: bytes, start: Callable[[], streams.Decompressor], destination: Destination
) -> Iterator[bytes]:
    """Parallel compressors write one stream after another."""
    data = next(source, b"")
    while data.startswith(first_byte):
        destination.count_entry()
        decompressor = start()
        try:
            yield from streams.expand(source, decompressor, data)
        except DamagedError as error:
            # The checksum comes late, so any member so far may be wrong.
            raise RequestError(f"the archive cannot be decompressed: {error}") from error
        except CutOffError:
            return
        data = decompressor.unused_data.lstrip(b"\0") or next(source, b"").lstrip(b"\0")


def _padded(size: int) -> int:
    return size + -size % _BLOCK


def _next_member(reader: Reader, destination: Destination) -> tarfile.TarInfo | None:
    """The next header, with the extended headers before it applied. None at the end marker."""
    records = b""
    long_name = None
    for _ in range(_MAX_EXTENDED_HEADERS + 1):
        block = reader.read(_BLOCK)
        if not block.strip(b"\0"):
            return None
        try:
            member = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        except tarfile.HeaderError as error:
            raise DamagedError(f"{error} in a header") from error
        if member.size < 0:
            raise DamagedError("a size is negative")
        if member.type not in _EXTENDED_TYPES:
            if name := _record(records, rb"GNU\.sparse\.name") or _record(records, b"path") or long_name:
                member.name = name.decode(errors="surrogateescape")
            if (size := _record(records, b"size")[:20]).isdigit():
                member.size = int(size)
            more_sparse_blocks = member.type == tarfile.GNUTYPE_SPARSE and block[482]
            while more_sparse_blocks:
                destination.count_entry()
                more_sparse_blocks = reader.read(_BLOCK)[504]
            if b" GNU.sparse." in records:
                member.type = tarfile.GNUTYPE_SPARSE
            return member
        if member.size > _MAX_EXTENDED_BYTES:
            raise TooLargeError(f"it has an extended header larger than the limit of {_MAX_EXTENDED_BYTES:,} bytes")
        destination.count_bytes(member.size)
        data = reader.read(_padded(member.size))
        if member.type in _PAX_TYPES:
            records = b"\n" + data
        elif member.type == tarfile.GNUTYPE_LONGNAME:
            long_name = data.partition(b"\0")[0]
    raise DamagedError("a member has too many extended headers")


def _record(records: bytes, key: bytes) -> bytes:
    """A pax record is `LENGTH KEY=VALUE` and a line feed."""
    found = re.search(rb"\n(\d{1,7}) " + key + b"=", records)
    return records[found.end() : found.start() + int(found[1])] if found else b""


def _content(reader: Reader, member: tarfile.TarInfo) -> Iterator[bytes]:
    if member.issym() or member.islnk():
        raise MemberError("it is a link")
    if member.isdev():
        raise MemberError("it is a device or a pipe")
    if not member.isreg() or member.type == tarfile.GNUTYPE_SPARSE:
        raise MemberError("it is sparse, or not a regular file")
    yield from reader.take(member.size)


def _check_padding(source: Iterator[bytes], destination: Destination) -> None:
    """Read on to the compressor's checksum. The first piece is free, since every archive is padded."""
    next(source, b"")
    for piece in source:
        destination.count_bytes(len(piece))
