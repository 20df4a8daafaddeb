"""Fossilize databases, in which Vulkan state is captured from games. Modules and pipelines are taken."""

import base64
import io
import json
import re
import struct
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np

from wavemill.inputs.containers.destination import Destination
from wavemill.inputs.containers.fossilize_pipelines import (
    APPLICATION,
    MAX_DESCRIPTION_BYTES,
    PIPELINE_KINDS,
    SECTIONS,
    Description,
    features_of,
)
from wavemill.inputs.containers.members import PIECE_BYTES, DamagedError, MemberError, pieces
from wavemill.model.errors import RequestError, TooLargeError

_MAGIC = b"\x81FOSSILIZEDB\0\0\0"
_VERSIONS = (5, 6)
_ENTRY = struct.Struct("<8x16s16s4I")
_ENTRY_NAME = re.compile(rb"[0-9a-fA-F]{40}")
_LIKELY_ENTRY = re.compile(rb"0{23}[0-9a-fA-F]{17}.{4}[\1\2]\0\0\0", re.DOTALL)
_SHADER_MODULE = 4
_RAW, _ZLIB = 1, 2
_MAX_JSON_VALUES = 256
_MAX_JSON_BYTES = 4096
_MAX_WORD_BYTES = 5
_MAX_RECORD_BYTES = 32
"""VK_MAX_SHADER_MODULE_IDENTIFIER_SIZE_EXT."""
_NOTES_ON_PIPELINES = 5
_STATE_ENTRIES_PER_FILE = 4
_LEAST_COST_OF_A_READ = 256
_TEXT = re.compile(rb"[ -~]+")


class _Entry(NamedTuple):
    tag: bytes
    hash: bytes
    stored_size: int
    flags: int
    crc: int
    raw_size: int


def unpack_fossilize(file: IO[bytes], destination: Destination) -> None:
    header = file.read(len(_MAGIC) + 1)
    if header[:-1] != _MAGIC:
        raise RequestError("it is not a Fossilize database: the header is wrong")
    if header[-1] not in _VERSIONS:
        raise RequestError(f"it is a Fossilize database of version {header[-1]}, and only 5 and 6 are read")
    seen: set[bytes] = set()
    has_records = False
    state = _State(file, destination)
    for entry in _entries(file, destination):
        state.note(entry)
        # Of entries with one hash Fossilize takes the first, however the others are stored.
        if int(entry.tag, 16) != _SHADER_MODULE or (key := entry.hash.lower()) in seen:
            continue
        if _is_record(file, entry):
            has_records = True
        else:
            seen.add(key)
            destination.add(f"{key.decode()}.spv", _module(file, entry, destination))
    if not seen:
        only_records = ", only a whitelist, times of use or identifiers" if has_records else ""
        destination.notes.append(f"the database holds no shader module{only_records}")
    state.add_pipelines()


class _State:
    """The entries that make up pipelines. They are read after the modules, so that nothing in them can cost one."""

    def __init__(self, file: IO[bytes], destination: Destination) -> None:
        self._file, self._destination = file, destination
        self._places: dict[tuple[int, int], tuple[_Entry, int]] = {}
        self._is_cut_short = False
        self._room = 0

    def note(self, entry: _Entry) -> None:
        tag = int(entry.tag, 16)
        if (tag == APPLICATION or tag in SECTIONS) and not _is_record(self._file, entry):
            if len(self._places) < self._destination.max_files * _STATE_ENTRIES_PER_FILE:
                self._places.setdefault((tag, int(entry.hash, 16)), (entry, self._file.tell()))
            else:
                self._is_cut_short = True

    def add_pipelines(self) -> None:
        destination = self._destination
        self._room = destination.room // 2  # The rest is for the modules of an archive's other databases.
        faults, features = [], None
        for tag, key in [place for place in self._places if place[0] in PIPELINE_KINDS]:
            try:
                features = self._features() if features is None else features
                description = Description(self._read, tag, key, features)
                if not description.is_library:
                    self._spend(len(str(features)))
                    modules = [f"{module:016x}.spv" for module in description.modules]
                    destination.add_pipeline(f"{key:016x}", description.text, modules)
            except MemberError as error:
                faults.append(f"the pipeline {key:016x} is left out: {error}")
            except TooLargeError:
                self._is_cut_short = True
                break
        destination.notes += faults[:_NOTES_ON_PIPELINES]
        if len(faults) > _NOTES_ON_PIPELINES:
            destination.notes.append(f"{len(faults) - _NOTES_ON_PIPELINES:,} more pipelines are left out")
        if self._is_cut_short:
            destination.notes.append("it has more pipelines than fit the limits on an archive, so some are left out")

    def _features(self) -> list[str]:
        first = next((place for place in self._places if place[0] == APPLICATION), None)
        try:
            return features_of(self._read(*first) or b"") if first else []
        except MemberError as error:
            self._destination.notes.append(f"the game's features are unknown, as their entry is refused: {error}")
            return []

    def _read(self, tag: int, key: int) -> bytes | None:
        if (tag, key) not in self._places:
            return None
        entry, place = self._places[tag, key]
        if (size := max(entry.raw_size, entry.stored_size, _LEAST_COST_OF_A_READ)) > MAX_DESCRIPTION_BYTES:
            raise MemberError(f"an entry of it is past the limit of {MAX_DESCRIPTION_BYTES:,} bytes")
        self._spend(size)
        self._file.seek(place)
        return _checked(_stored(self._file, entry, size), entry)

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise TooLargeError("the pipelines have used up their room")
        self._destination.count_bytes(size)


def _is_record(file: IO[bytes], entry: _Entry) -> bool:
    """Whether it is about an object, and not one itself. Fossilize files both under the same tag.

    A whitelist's entry is empty, a time of use has 8 bytes and a driver's identifier up to 32, too few for an object's
    JSON. They are written raw, and are compressed only if the database is converted.
    """
    if entry.raw_size > _MAX_RECORD_BYTES or entry.stored_size > 4 * _MAX_RECORD_BYTES:
        return False
    data = file.read(entry.stored_size)
    file.seek(-len(data), io.SEEK_CUR)
    if entry.flags not in (_RAW, _ZLIB) or entry.crc not in (0, zlib.crc32(data)):
        return False
    try:
        data = data if entry.flags == _RAW else zlib.decompress(data)
    except zlib.error:
        return False
    is_scrap_of_json = _TEXT.fullmatch(data) and (entry.flags == _ZLIB or data.startswith(b"{"))
    return len(data) == entry.raw_size and not is_scrap_of_json


def _entries(file: IO[bytes], destination: Destination) -> Iterator[_Entry]:
    """Leaves the file at the payload of each."""
    start = file.tell()
    size = file.seek(0, io.SEEK_END)
    while start < size:
        file.seek(start)
        header = file.read(_ENTRY.size)
        if len(header) < _ENTRY.size:
            break
        if not _ENTRY_NAME.match(header):
            # A crash can leave zeros where the last entry was going.
            if header.strip(b"\0") or any(piece.strip(b"\0") for piece in pieces(file)):
                destination.refuse_rest(f"the database cannot be read past byte {start:,}: an entry is damaged")
                return
            break
        entry = _Entry(*_ENTRY.unpack(header))
        if start + _ENTRY.size + entry.stored_size > size:
            if _has_another_entry(file):
                destination.refuse_rest(f"the database cannot be read past byte {start:,}: an entry's size is damaged")
                return
            break
        yield entry
        start += _ENTRY.size + entry.stored_size
    if start < size:
        destination.notes.append(f"the last entry is truncated, so the last {size - start:,} bytes are left out")


def _has_another_entry(file: IO[bytes]) -> bool:
    """An entry that runs past the end was cut off only if it is the last."""
    window = b""
    for piece in pieces(file):
        if _LIKELY_ENTRY.search(window := window[-_ENTRY.size :] + piece):
            return True
    return False


def _module(file: IO[bytes], entry: _Entry, destination: Destination) -> Iterator[bytes]:
    payload = _payload(file, entry, destination)
    text, _, varints = payload.partition(b"\0")
    if sum(map(text.count, b",[{")) > _MAX_JSON_VALUES:
        raise DamagedError("its JSON is too complex for a shader module")
    try:
        modules = {int(key, 16): value for key, value in json.loads(text)["shaderModules"].items()}
        size, code = _code(modules[int(entry.hash, 16)], varints)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedError(f"its JSON does not describe this shader module ({error!r})") from error
    destination.check_size(size)
    destination.count_bytes(-min(len(payload), size))  # The module takes the place of its encoding.
    for piece in code:
        size -= len(piece)
        yield piece
    if size:
        raise DamagedError("its code is not of the size that it states")


def _payload(file: IO[bytes], entry: _Entry, destination: Destination) -> bytes:
    longest = destination.max_file_bytes * 4 // 3 + _MAX_JSON_BYTES  # Base64 is the longer of the two encodings.
    payload = _stored(file, entry, longest)
    destination.count_bytes(len(payload))
    if max(len(payload), entry.stored_size) > longest:
        destination.check_size(longest)
    return _checked(payload, entry)


def _stored(file: IO[bytes], entry: _Entry, longest: int) -> bytes:
    """Of a longer payload, one byte more than `longest`."""
    if entry.flags not in (_RAW, _ZLIB):
        raise MemberError(f"it is stored in an unknown way (flags {entry.flags})")
    payload = file.read(min(entry.stored_size, longest + 1))
    if len(payload) == entry.stored_size and entry.crc not in (0, zlib.crc32(payload)):
        raise DamagedError("its CRC is wrong")
    if entry.flags == _ZLIB:
        try:
            payload = zlib.decompressobj().decompress(payload, longest + 1)
        except zlib.error as error:
            raise DamagedError(error) from error
    return payload


def _checked(payload: bytes, entry: _Entry) -> bytes:
    if len(payload) != entry.raw_size:
        raise DamagedError("its payload is not of the size that it states")
    return payload


def _code(module: dict[str, Any], varints: bytes) -> tuple[int, Iterator[bytes]]:
    """The size that the module states, and its code."""
    if "varintOffset" not in module:
        code = base64.b64decode(module["code"], validate=True)
        return _size(module.get("codeSize", len(code))), iter([code])
    offset = _size(module["varintOffset"])
    return _size(module["codeSize"]), _words(memoryview(varints)[offset : offset + _size(module["varintSize"])])


def _size(value: object) -> int:
    if not isinstance(value, int) or value < 0:
        raise ValueError("a size is not a whole number")
    return value


def _words(varints: memoryview) -> Iterator[bytes]:
    """Decode LEB128: seven bits to a byte, lowest first, with the top bit set on all but the last."""
    while varints:
        data = np.frombuffer(varints[:PIECE_BYTES], np.uint8)
        ends = np.flatnonzero(data < 0x80)
        lengths = np.diff(ends, prepend=-1)
        if not len(ends) or lengths.max() > _MAX_WORD_BYTES or (data[ends[lengths == _MAX_WORD_BYTES]] > 0xF).any():
            raise DamagedError("its code is not a list of 32-bit words")
        words = data[ends].astype("<u4")
        for back in range(1, _MAX_WORD_BYTES):
            longer = np.flatnonzero(lengths > back)
            words[longer] = words[longer] << 7 | data[ends[longer] - back] & 0x7F
        yield words.tobytes()
        varints = varints[int(ends[-1]) + 1 :]
