"""Lay out a differential flame graph."""

from collections.abc import Sequence
from typing import NamedTuple

from wavemill.model.counts import FlameFrame
from wavemill.model.policy import EXECUTED
from wavemill.model.wording import movement, percent

_FULL_HEAT = 55
"""In percent of the colour. Text must stay readable on it."""
_HOTTEST_CHANGE = 0.25
_LEAST_CHANGE = 0.005


class Box(NamedTuple):
    """`left` and `width` are in percent of the whole. `heat` is negative for a function that shrank."""

    depth: int
    left: float
    width: float
    heat: int
    label: str
    title: str


def flame_boxes(frames: Sequence[FlameFrame]) -> list[Box]:
    """A function that the head lacks has no width, and so no box."""
    boxes = []
    free = {0: 0.0}
    for frame in frames:
        left, width = free[frame.depth], 100 * frame.head / frames[0].head
        free[frame.depth], free[frame.depth + 1] = left + width, left
        change = (frame.head - frame.base) / max(frame.head, frame.base)
        heat = round(_FULL_HEAT * max(-1, min(1, change / _HOTTEST_CHANGE)))
        label = "::".join(frame.name.split("::")[-2:])
        if abs(change) >= _LEAST_CHANGE:
            label += f" {percent(frame.base, frame.head)}"
        title = f"{frame.name}: {movement(EXECUTED, frame.base, frame.head)}"
        if frame.head:
            boxes.append(Box(frame.depth, round(left, 3), round(width, 3), heat, label, title))
    return boxes
