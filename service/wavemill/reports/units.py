"""Figures with their units."""

from typing import Literal

Unit = Literal["seconds", "bytes", "count"]

SCALES: dict[Unit, tuple[tuple[float, str], ...]] = {
    "seconds": ((3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"), (1e-6, "µs")),
    "bytes": ((1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB"), (1, "B")),
    "count": ((1, ""),),
}


def spelt(value: float | None, unit: Unit = "count") -> str:
    if not value:
        return "" if value is None else "0"
    for size, name in SCALES[unit]:  # noqa: B007 (The last one serves for all that is smaller.)
        if abs(value) >= size:
            break
    scaled = value / size
    return (f"{scaled:,.0f} {name}" if abs(scaled) >= 100 else f"{scaled:.3g} {name}").rstrip()
