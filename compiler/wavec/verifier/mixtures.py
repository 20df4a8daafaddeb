"""Sizes and strides of mixed magnitudes, for a shader that has several.

With all of them alike, or with a count so small that few invocations pass it, one can stand in for another unseen.
"""

from collections.abc import Callable
from random import Random
from typing import Final

from wavec.verifier.cases import Settings
from wavec.verifier.runs import Parameter, Run

_FEWEST: Final = 3
_SIZES_FOR_ANOTHER: Final = 4
_MOST: Final = 8
_BOUNDS: Final = (3, 6, 40, 100, 300, 1280, 2560)


class Mixtures:
    def __init__(self, run: Run, is_input: Callable[[Parameter], bool]) -> None:
        self._sizes = [each for each in run.parameters if is_input(each) and each.is_integer]
        self._compared = run.compared
        self.wanted = 0 if len(self._sizes) < 2 else min(_FEWEST + len(self._sizes) // _SIZES_FOR_ANOTHER, _MOST)

    def settings(self, random: Random) -> Settings:
        settings: Settings = {}
        for size in self._sizes:
            if size.value < 8:  # The first style gives 8, so this is an index, or had to be mended.
                continue
            if size.taint & self._compared and random.random() < 0.6:
                settings |= size.setting(random.choice(_BOUNDS))
            else:
                settings |= size.setting(random.randint(1, 5) if random.random() < 0.7 else random.randint(6, 999))
        return settings
