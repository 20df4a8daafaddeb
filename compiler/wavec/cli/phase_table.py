"""The table of `--time-report` and `--profile-memory`."""

from collections.abc import Sequence

from wavec.records.results import Phase


def phase_table(phases: Sequence[Phase], seconds: float) -> str:
    """Tracing allocations distorts times, so phases that have peaks show those instead."""
    peaks = [phase.peak_bytes for phase in phases if phase.peak_bytes is not None]
    rows = [["phase", "peak bytes" if peaks else "CPU ms", "instructions in", "instructions out", "live blocks"]]
    for phase in phases:
        cost = str(phase.peak_bytes) if peaks else f"{phase.seconds * 1000:.3f}"
        rows.append([phase.name, cost, str(phase.instructions_in), str(phase.instructions_out), str(phase.live_blocks)])
    rows.append(["total", str(max(peaks)) if peaks else f"{seconds * 1000:.3f}"])
    name_width = max(len(row[0]) for row in rows)
    return "\n".join(name.ljust(name_width) + "".join(cell.rjust(18) for cell in cells) for name, *cells in rows)
