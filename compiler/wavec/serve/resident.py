"""The memory that a child uses, with the verifier's share kept apart.

`ru_maxrss` starts at the parent's and never falls, so in a warm child it says little about one job. Linux can
reset the peak, and it is the fallback only where that is not allowed.
"""

import os
import resource
import sys
from contextlib import suppress
from typing import NamedTuple

from wavec.serve.protocol import Usage

_BLOATED_BYTES = 6 << 20
_SPENT_BYTES = 160 << 20


class Sizes(NamedTuple):
    peak: int
    resident: int
    address_space: int


class MemoryMeter:
    """Make it once the compiler is warm, and call `verifier_loaded` once the verifier is, if there is one."""

    def __init__(self) -> None:
        self._status = self._reset = None
        with suppress(OSError):
            self._status = os.open("/proc/self/status", os.O_RDONLY)
            self._reset = os.open("/proc/self/clear_refs", os.O_WRONLY)
        self._warm = self._read()
        self._compiled: Sizes | None = None
        self._verifier_loaded = self._verifier_kept = 0

    def verifier_loaded(self) -> int:
        """Returns the address space that loading it took."""
        now = self._read()
        self._verifier_loaded = now.resident - self._warm.resident
        return now.address_space - self._warm.address_space

    def start_job(self) -> None:
        self._compiled = None
        if self._reset is not None:
            with suppress(OSError):
                os.write(self._reset, b"5")

    def end_compile(self) -> None:
        """What follows, verification or the lint, counts as the verifier's."""
        self._compiled = self._compiled or self._read()

    def end_job(self) -> Usage:
        """Memory that the allocator keeps would count towards the peaks of later jobs."""
        now = self._read()
        compiled = self._compiled or now
        verifier = self._verifier_loaded + self._verifier_kept
        self._verifier_kept = max(0, self._verifier_kept + now.resident - compiled.resident)
        compiler_kept = now.resident - self._verifier_loaded - self._verifier_kept - self._warm.resident
        return Usage(
            peak_resident_bytes=max(compiled.peak - verifier, self._warm.resident),
            bloated=compiler_kept > _BLOATED_BYTES,
            spent=compiler_kept + self._verifier_kept > _SPENT_BYTES,
        )

    def _read(self) -> Sizes:
        status = b"" if self._status is None else os.pread(self._status, 8192, 0)
        if b"VmHWM:" in status:
            return Sizes(_field(status, b"VmHWM:"), _field(status, b"VmRSS:"), _field(status, b"VmSize:"))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Sizes(peak, peak, 0)


def _field(status: bytes, name: bytes) -> int:
    return int(status.partition(name)[2].split(maxsplit=1)[0]) * 1024
