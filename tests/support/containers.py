"""Write zip and tar archives and Fossilize databases, as bytes."""

import base64
import io
import json
import struct
import tarfile
import warnings
import zipfile
import zlib


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    """`members` are pairs of a name or a ZipInfo, and bytes."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return buffer.getvalue()


def tar_header(name, size=0, kind=tarfile.REGTYPE, style=tarfile.PAX_FORMAT):
    member = tarfile.TarInfo(name)
    member.size, member.type, member.linkname = size, kind, "a.spv" if kind in b"12" else ""
    return member.tobuf(style, "utf-8", "surrogateescape")


def tar_member(name, data=b"", **options):
    return tar_header(name, len(data), **options) + data + bytes(-len(data) % 512)


def tar_of(members, **options):
    return b"".join(tar_member(name, data, **options) for name, data in members) + bytes(1024)


def leb128(code):
    encoded = bytearray()
    for (word,) in struct.iter_unpack("<I", code):
        while word >= 0x80:
            encoded.append(word & 0x7F | 0x80)
            word >>= 7
        encoded.append(word)
    return bytes(encoded)


def foz_payload(key, code, as_base64=False, /, **changes):
    varints = b"" if as_base64 else b"\0" + leb128(code)
    where = (
        {"code": base64.b64encode(code).decode()} if as_base64 else {"varintOffset": 0, "varintSize": len(varints) - 1}
    )
    module = {"flags": 0, "codeSize": len(code), **where, **changes}
    return json.dumps({"version": 6, "shaderModules": {f"{key:016x}": module}}).encode() + varints


def foz_entry(key, payload, tag=4, flags=2, crc=None, raw_size=None):
    stored = zlib.compress(payload) if flags == 2 else payload
    sizes = (len(stored), flags, zlib.crc32(stored) if crc is None else crc, raw_size or len(payload))
    return f"{tag:024x}{key:016x}".encode() + struct.pack("<4I", *sizes) + stored


def foz_of(entries, version=6):
    return b"\x81FOSSILIZEDB\0\0\0" + bytes([version]) + b"".join(entries)
