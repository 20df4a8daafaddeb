"""Vulkan lets a driver flush denormal floats to zero, and lavapipe does. The simulator keeps them, as the CPU does."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# The word of glibc's `fenv_t` that holds the control register, and its bits that flush.
_CONTROLS = {"x86_64": (7, 1 << 15 | 1 << 6), "aarch64": (0, 1 << 24)}
_Environment = ctypes.c_uint32 * 8


@contextmanager
def denormals_flushed() -> Iterator[None]:
    libm, saved, (word, bits) = ctypes.CDLL("libm.so.6"), _Environment(), _CONTROLS[platform.machine()]
    libm.fegetenv(saved)
    changed = _Environment(*saved)
    changed[word] |= bits
    libm.fesetenv(changed)
    try:
        yield
    finally:
        libm.fesetenv(saved)
