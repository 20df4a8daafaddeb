"""The resident size of this process.

`ru_maxrss` starts at the parent's and never falls, so in a warm child it says little about one job. Linux can
reset the peak, and it is the fallback only where that is not allowed.
"""

import os
import resource
import sys
from contextlib import suppress


class ResidentSize:
    def __init__(self) -> None:
        self._status = self._reset = None
        with suppress(OSError):
            self._status = os.open("/proc/self/status", os.O_RDONLY)
            self._reset = os.open("/proc/self/clear_refs", os.O_WRONLY)

    def reset_peak(self) -> None:
        if self._reset is not None:
            with suppress(OSError):
                os.write(self._reset, b"5")

    def read(self) -> tuple[int, int]:
        """The peak and the present size, in bytes."""
        status = b"" if self._status is None else os.pread(self._status, 8192, 0)
        if b"VmHWM:" in status:
            return _field(status, b"VmHWM:"), _field(status, b"VmRSS:")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return peak, peak


def _field(status: bytes, name: bytes) -> int:
    return int(status.partition(name)[2].split(maxsplit=1)[0]) * 1024
