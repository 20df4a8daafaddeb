"""glslang fills 50 MB with its built-in functions before it compiles, and a fifth of that time goes on page faults."""

import ctypes
import sys

_BYTES = 48 << 20
_HUGE_PAGE = 2 << 20
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4
_MADV_HUGEPAGE = 14


def ask_for_huge_pages() -> None:
    """For the next part of glibc's heap. It is only advice, so nothing depends on whether it is taken."""
    libc = ctypes.CDLL(None)
    if sys.platform != "linux" or not hasattr(libc, "mallopt"):
        return
    # The block must come from the heap itself, and stay part of it once it is free.
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, 4 * _BYTES)
    libc.malloc.restype = ctypes.c_void_p
    if block := libc.malloc(ctypes.c_size_t(_BYTES)):
        start = block + -block % _HUGE_PAGE
        libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(_BYTES - _HUGE_PAGE), _MADV_HUGEPAGE)
        libc.free(ctypes.c_void_p(block))
