"""Debian 12's libshaderc cannot be loaded alone: most of glslang is linked into the program `glslc`, which exports it.

That program is position-independent and has no thread-local data, so a copy in memory can be loaded as a library.
"""

import ctypes
import os
import struct

from wavemill.inputs.sources.shaderc_library import glslc_beside

_FLAGS_1, _NOW, _PIE = 0x6FFFFFFB, 1, 0x8000000
_PROGRAM_FLAGS = struct.pack("<qQ", _FLAGS_1, _NOW | _PIE)
_NEEDED = b"\0libshaderc.so.1\0"
_THREAD_LOCAL_SEGMENT = 7


def load_with_glslc(library: str) -> ctypes.CDLL:
    """Nothing of the program runs but its initialisers."""
    if not (program := glslc_beside(library)):
        raise OSError(f"{library} lacks glslang, which Debian 12 keeps in another package: `apt install glslc`")
    with open(program, "rb") as file:
        code = file.read()
    if code.count(_PROGRAM_FLAGS) != 1 or code.count(_NEEDED) != 1 or _has_thread_local_data(code):
        raise OSError(f"{library} lacks glslang, and {program} cannot supply it; install conda-forge's shaderc")
    # Both stay open, since the loader takes a name that it has seen for the same file.
    library_descriptor, copy = os.open(library, os.O_RDONLY), os.memfd_create("glslc")
    code = code.replace(_PROGRAM_FLAGS, struct.pack("<qQ", _FLAGS_1, _NOW))
    os.write(copy, code.replace(_NEEDED, f"\0/dev/fd/{library_descriptor}".encode().ljust(len(_NEEDED), b"\0")))
    ctypes.CDLL(f"/dev/fd/{copy}")
    return ctypes.CDLL(f"/dev/fd/{library_descriptor}")


def _has_thread_local_data(code: bytes) -> bool:
    """A program's would lie on top of the interpreter's."""
    start, size, count = struct.unpack_from("<Q14xHH", code, 32)
    return any(struct.unpack_from("<I", code, start + size * n)[0] == _THREAD_LOCAL_SEGMENT for n in range(count))
