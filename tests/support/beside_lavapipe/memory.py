"""Reads the pages of a run."""

from array import array

import numpy as np

from wavec.simulator.engine import isa
from wavec.simulator.interface import Region


class Memory:
    """`contents` are the `data`, the `status` or the `supplied` bytes of the pages that have these `keys`."""

    def __init__(self, keys: bytes, contents: bytes) -> None:
        self._pages: dict[int, list[tuple[int, bytes]]] = {}
        for page, key in enumerate(array("Q", keys)):
            owner, offset = divmod(key << isa.PAGE_SHIFT, 1 << isa.ELEMENT_SHIFT)
            self._pages.setdefault(owner, []).append((offset, contents[page * isa.PAGE : (page + 1) * isa.PAGE]))

    def _of(self, region: Region, element: int) -> list[tuple[int, bytes]]:
        return self._pages.get(region.address >> isa.ELEMENT_SHIFT | element, [])

    def touched(self, region: Region, element: int) -> int:
        """Where its last page ends."""
        return max((offset + isa.PAGE for offset, _ in self._of(region, element)), default=0)

    def read(self, region: Region, element: int, untouched: bytes, start: int = 0) -> np.ndarray:
        found = bytearray(untouched)
        for offset, page in self._of(region, element):
            if 0 <= (at := offset - start) < len(found):
                found[at : at + isa.PAGE] = page[: len(found) - at]
        return np.frombuffer(found, np.uint8)
