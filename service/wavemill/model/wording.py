"""Figures and names, as reports spell them."""

import re
from collections.abc import Sequence

from wavemill.model.memory_metrics import RESIDENT_BYTES
from wavemill.model.policy import EXECUTED, PEAK_BYTES, TIME

_NAMES_SHOWN = 5


def percent(base: float, head: float) -> str:
    if not base:
        return "from 0" if head else "+0.0%"
    return f"{head / base - 1:+,.1%}"


def amount(metric: str, value: float) -> str:
    if metric == EXECUTED:
        return f"{value / 1e6:,.2f} M"
    if metric == TIME:
        return f"{value * 1000:,.2f} ms"
    return f"{value / 1024:,.0f} KiB" if metric in (PEAK_BYTES, RESIDENT_BYTES) else f"{value:,.0f}"


def movement(metric: str, base: float, head: float) -> str:
    return f"{amount(metric, base)} -> {amount(metric, head)} ({percent(base, head)})"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")


def short_commit(commit: str) -> str:
    return commit[:10] if re.fullmatch("[0-9a-f]{40,64}", commit) else commit
