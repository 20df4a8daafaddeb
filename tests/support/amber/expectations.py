"""Compares buffers with what a script expects, within Amber's own tolerances."""

from collections.abc import Sequence

import numpy as np

from support.amber.data import Buffer, DataType, ExpectationError, number

_NUMBER_TOLERANCE = "0.000001%"
_TEXEL_TOLERANCE = "0.002"
_TEXEL_ROUNDING = 1e-7  # Ours are single floats.


def _compare(actual: np.ndarray, expected: np.ndarray, tolerances: Sequence[str], what: str, slack: float = 0) -> None:
    for index, wanted in enumerate(expected):
        text, found = tolerances[index % len(tolerances)], actual[..., index]
        allowed = float(text[:-1]) / 100 * abs(wanted) if text.endswith("%") else float(text)
        if not (is_near := np.abs(found - wanted) <= allowed + slack).all():
            raise ExpectationError(f"number {index} of {what} is {found[~is_near].flat[0]:g} and should be {wanted:g}")


def expect_numbers(
    buffer: Buffer, start: int, texts: Sequence[str], tolerances: Sequence[str], data_type: DataType | None = None
) -> None:
    wanted = Buffer(data_type or buffer.type)
    wanted.write([number(text) for text in texts])
    expected, actual = wanted.read(0, len(texts)), buffer.read(start, len(texts), data_type)
    _compare(actual, expected, tolerances or [_NUMBER_TOLERANCE], f"those from byte {start}")


def expect_colour(buffer: Buffer, area: Sequence[int], colour: Sequence[float], tolerances: Sequence[str]) -> None:
    (x, y, width, height), (columns, rows, _) = area, buffer.extent
    if x + width > columns or y + height > rows:
        raise ExpectationError(f"the area {area} is not inside the image")
    pixels = buffer.texels().reshape(-1, rows, columns, 4)[0, y : y + height, x : x + width]
    _compare(
        pixels.astype(float), np.array(colour), tolerances or [_TEXEL_TOLERANCE], f"a colour in {area}", _TEXEL_ROUNDING
    )
