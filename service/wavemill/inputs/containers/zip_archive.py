"""Zip archives. `zipfile` finds each member's stored bytes; it would expand bzip2 and LZMA without a bound."""

import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from wavemill.inputs.containers import streams
from wavemill.inputs.containers.destination import Destination
from wavemill.inputs.containers.streams import DamagedError, MemberError
from wavemill.model.errors import RequestError

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH_FIELD = 0x7075
_FAULTS = (zipfile.BadZipFile, NotImplementedError, EOFError, ValueError, OverflowError, OSError, struct.error)


class _IndexGuard(io.FileIO):
    """`zipfile` reads the index in one piece and makes an object of each entry, whatever count the archive states."""

    destination: Destination | None = None

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if self.destination and data.count(b"PK\x01\x02") > self.destination.max_entries:
            raise self.destination.too_many()
        return data


def unpack_zip(file: IO[bytes], destination: Destination) -> None:
    guard = _IndexGuard(file.fileno(), closefd=False)
    guard.destination = destination
    try:
        archive = zipfile.ZipFile(guard)
    except _FAULTS as error:
        raise RequestError(f"it is not a zip archive, or its end is cut off or damaged ({error})") from error
    guard.destination = None
    # Members that share their stored bytes could make a small file take hours.
    if sum(member.compress_size for member in archive.infolist()) > 2 * file.seek(0, io.SEEK_END):
        raise RequestError("the zip archive is damaged: its members overlap or run past its end")
    for member in archive.infolist():
        name = _name(member)
        if not name.endswith(("/", "\\")) and not stat.S_ISDIR(member.external_attr >> 16):
            destination.add(name, _content(archive, member), member.file_size)


def _name(member: zipfile.ZipInfo) -> str:
    """Windows tools put UTF-8 in an extra field, and Unix tools write it without setting the flag."""
    if member.flag_bits & _UTF8_NAME or member.orig_filename.isascii():
        return member.orig_filename
    stored = member.orig_filename.encode("cp437")
    offset = 0
    while offset + 4 <= len(member.extra):
        field, size = struct.unpack_from("<HH", member.extra, offset)
        value = member.extra[offset + 4 : offset + 4 + size]
        if field == _UNICODE_PATH_FIELD and value[1:5] == struct.pack("<I", zlib.crc32(stored)):
            stored = value[5:]
        offset += 4 + size
    with suppress(UnicodeDecodeError):
        return stored.decode()
    return member.orig_filename


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    kind = stat.S_IFMT(member.external_attr >> 16)
    if kind == stat.S_IFLNK:
        raise MemberError("it is a link")
    if kind in (stat.S_IFCHR, stat.S_IFBLK):
        raise MemberError("it is a device")
    if member.flag_bits & _ENCRYPTED:
        raise MemberError("it is encrypted")
    as_stored = zipfile.ZipInfo(member.orig_filename)
    as_stored.header_offset = member.header_offset
    as_stored.compress_size = as_stored.file_size = member.compress_size
    try:
        with archive.open(as_stored) as stored:
            yield from streams.with_crc(_expanded(stored, member), member.CRC)
    except _FAULTS as error:
        raise DamagedError(error) from error


def _expanded(stored: IO[bytes], member: zipfile.ZipInfo) -> Iterator[bytes]:
    source = streams.pieces(stored)
    if member.compress_type == zipfile.ZIP_STORED or not member.compress_size:
        return source
    if member.compress_type == zipfile.ZIP_DEFLATED:
        return streams.expand(source, zlib.decompressobj(-zlib.MAX_WBITS))
    if member.compress_type == zipfile.ZIP_BZIP2:
        return streams.expand(source, streams.bzip2_decompressor())
    if member.compress_type == zipfile.ZIP_LZMA:
        has_end_marker = member.flag_bits & 0x2
        lzma_header = stored.read(9)[4:] + (b"\xff" * 8 if has_end_marker else struct.pack("<Q", member.file_size))
        return streams.expand(source, streams.lzma_decompressor(), lzma_header)
    method = {9: "Deflate64", 93: "Zstandard", 95: "xz", 98: "PPMd"}.get(member.compress_type, member.compress_type)
    raise MemberError(f"its compression method is {method}, and only deflate, bzip2 and LZMA are read")
