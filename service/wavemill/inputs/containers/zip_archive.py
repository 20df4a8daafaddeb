"""Zip archives. For the limited child only, since `zipfile` holds the whole index, and bounds no bzip2 or LZMA."""

import io
import lzma
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from wavemill.inputs.containers.destination import Destination
from wavemill.inputs.containers.members import DamagedError, MemberError, pieces
from wavemill.model.errors import RequestError
from wavemill.model.text import printable

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_FAULTS = (zipfile.BadZipFile, NotImplementedError, EOFError, ValueError, OverflowError, OSError, struct.error)
_UNREAD_METHODS = {9: "Deflate64", 93: "Zstandard", 95: "xz", 98: "PPMd"}


def unpack_zip(file: IO[bytes], destination: Destination) -> None:
    try:
        archive = zipfile.ZipFile(file)
    except _FAULTS as error:
        raise RequestError(f"it is not a zip archive, or its end is cut off or damaged ({error})") from error
    members = archive.infolist()
    destination.count_entries(len(members))
    # Members that share their stored bytes could make a small file take hours.
    if sum(member.compress_size for member in members) > 2 * file.seek(0, io.SEEK_END):
        raise RequestError("the zip archive is damaged: its members overlap or run past its end")
    for member in members:
        name = member.orig_filename
        if not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without the flag, so keep the bytes, as tar does.
            name = name.encode("cp437").decode(errors="surrogateescape")
        if not name.endswith(("/", "\\")) and not stat.S_ISDIR(member.external_attr >> 16):
            destination.add(name, _content(archive, member), member.file_size)


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    kind = stat.S_IFMT(member.external_attr >> 16)
    if kind == stat.S_IFLNK:
        raise MemberError("it is a link")
    if kind in (stat.S_IFCHR, stat.S_IFBLK):
        raise MemberError("it is a device")
    if member.flag_bits & _ENCRYPTED:
        raise MemberError("it is encrypted")
    if method := _UNREAD_METHODS.get(member.compress_type):
        raise MemberError(f"its compression method is {method}, and only deflate, bzip2 and LZMA are read")
    try:
        with archive.open(member) as content:
            yield from pieces(content)
    except (*_FAULTS, zlib.error, lzma.LZMAError) as error:
        raise DamagedError(printable(str(error)[:200]) or "it is cut off") from error
