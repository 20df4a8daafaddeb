"""Memory that earlier pipelines left in the child, which must not count towards the peak of the next."""

import ctypes
import mmap
import os
from contextlib import suppress

_WORTH_TRIMMING = 2 << 20


class KeptMemory:
    """Make it once the child is warm."""

    def __init__(self) -> None:
        self.size = 0
        self._sizes = os.open("/proc/self/statm", os.O_RDONLY)
        self._warm = self._settled = self._resident()

    def settle(self) -> None:
        """Gives free memory back, or a later pipeline would use it unseen. What stays then, the driver has leaked."""
        if (resident := self._resident()) > self._settled + _WORTH_TRIMMING:
            with suppress(AttributeError):  # Only glibc keeps free memory so, and has this.
                ctypes.CDLL(None).malloc_trim(0)
            resident = self._settled = self._resident()
        self._settled = min(self._settled, resident)
        self.size = max(0, resident - self._warm)

    def _resident(self) -> int:
        return int(os.pread(self._sizes, 64, 0).split()[1]) * mmap.PAGESIZE
