"""Says what a file is when it is not the SPIR-V that its name promises."""

import re

from wavec.errors import InvalidModuleError, malformed

LFS_POINTER = "this is a Git LFS pointer, not the shader itself: run `git lfs pull`"
_LFS = rb"(?:\xef\xbb\xbf)?version https://(?:git-lfs|hawser)\.github\.com/spec/"
_SIGNATURES = (
    (b"BC\xc0\xde", "LLVM bitcode, such as bare DXIL or OpenCL's older SPIR"),
    (b"MTLB", "a Metal library"),
    (b"\x7fELF", "an ELF file of machine code"),
    (b"PK\x03\x04", "a zip archive"),
    (b"\x1f\x8b\x08", "gzip data"),
    (b"\x81FOSSILIZEDB", "a Fossilize database"),
    (b"\x00\x05\x16\x07", "the metadata that macOS keeps beside a file"),
)
_TEXTS = (
    (rb"\bOpCapability\s", "SPIR-V assembly text, not a binary: name it *.spvasm"),
    (rb"\b(?:__kernel|kernel\s+void)\s", "the source of an OpenCL kernel, not SPIR-V"),
    (rb"#\s*version\s+\d", "GLSL source, not SPIR-V: compile it first"),
    (rb"(?i):\s*SV_\w|\[numthreads", "HLSL source, not SPIR-V: compile it first"),
)
_HEAD_BYTES = 4096


def is_lfs_pointer(data: bytes) -> bool:
    return re.match(_LFS, data) is not None


def known_format(data: bytes) -> str | None:
    """The message for a file whose first bytes show that it is neither a SPIR-V binary nor assembly."""
    if is_lfs_pointer(data):
        return LFS_POINTER
    if data.startswith(b"DXBC"):
        if _has_dxil_part(data):
            return "this is DXIL, a Direct3D 12 shader, not SPIR-V: compile its HLSL with `dxc -spirv`"
        return "this is a DXBC container of Direct3D bytecode (DXBC or DXIL), not SPIR-V: compile with `dxc -spirv`"
    return next((f"this is {what}, not SPIR-V" for magic, what in _SIGNATURES if data.startswith(magic)), None)


def not_a_binary(data: bytes) -> InvalidModuleError:
    """The error for data that does not start with the magic number."""
    texts = (f"this is {what}" for pattern, what in _TEXTS if re.search(pattern, data[:_HEAD_BYTES]))
    unknown = f"not a SPIR-V binary: it starts with {data[:8]!r}, not the magic number"
    return malformed("binary.magic", 0, known_format(data) or next(texts, unknown))


def _has_dxil_part(container: bytes) -> bool:
    """After a 28-byte header come the number of parts and their offsets. A part starts with its name."""
    count = min(int.from_bytes(container[28:32], "little"), 64)
    offsets = (int.from_bytes(container[place : place + 4], "little") for place in range(32, 32 + 4 * count, 4))
    return any(container.startswith(b"DXIL", offset) for offset in offsets)
