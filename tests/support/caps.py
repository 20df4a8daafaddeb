"""Hold a refusal to a cap on this process's CPU time and allocations. A compile child has the limits of its job."""

import time
import tracemalloc
from contextlib import contextmanager

MIB = 1 << 20


@contextmanager
def capped(memory=16 * MIB, seconds=5):
    started = time.process_time()
    tracemalloc.start()
    try:
        yield
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < memory
        assert time.process_time() - started < seconds


def capped_with_imports():
    """For a whole test, which may be the first to load a package."""
    return capped(64 * MIB, 20)
