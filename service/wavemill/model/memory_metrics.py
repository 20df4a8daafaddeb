"""The metrics of a compiler's own memory."""

PEAK_BYTES, RESIDENT_BYTES, ALLOCATIONS = MEMORY = "peak_bytes", "resident_bytes", "allocations"
