"""What the reference's run lets us demand of a driver."""

from collections.abc import Iterator, Sequence

import numpy as np

from wavec.simulator.engine import isa

Contents = dict[str, np.ndarray]

_TOLERANCES = {2: 4e-3, 4: 2e-4, 8: 2e-4}
"""By the size of the float: a share of its magnitude, or of 1 if that is more."""
_MARGIN = 8


class Expectation:
    """`noisy` are the results of runs that rounded in other ways. What those move is not judged.

    A shader that `has_halves` gets their tolerance throughout, since rounding to one turns a small error into a step.
    """

    def __init__(self, data: Contents, states: Contents, noisy: Sequence[Contents], has_halves: bool) -> None:
        self._tolerances = dict.fromkeys(_TOLERANCES, _TOLERANCES[2]) if has_halves else _TOLERANCES
        self.data = data
        self._states = states
        self._judged = {name: state & isa.DEFINED != 0 for name, state in states.items()}
        for other in noisy:
            for name, judged in self._judged.items():
                is_comparable = len(other[name]) == len(judged)
                judged &= is_comparable and ~self._differs(name, data[name], other[name], 1 / _MARGIN)

    @property
    def judged_share(self) -> float:
        """Of the bytes that the shader wrote."""
        judged = [self._judged[name][state & isa.WRITTEN != 0] for name, state in self._states.items()]
        return sum(map(np.count_nonzero, judged)) / max(sum(map(len, judged)), 1)

    def differences(self, expected: Contents, actual: Contents) -> Iterator[str]:
        for name, judged in self._judged.items():
            first, second = expected[name][: len(judged)], actual[name][: len(judged)]
            if (places := np.flatnonzero(judged & self._differs(name, first, second, 1))).size:
                size = int(self._states[name][places[0]]) >> isa.FLOAT_SIZE_SHIFT & 15
                form = np.dtype(f"<f{size}" if size in _TOLERANCES else "<u4" if len(judged) % 4 == 0 else "u1")
                index = places[0] // form.itemsize
                wanted, found = (
                    each[index * form.itemsize :][: form.itemsize].view(form)[0] for each in (first, second)
                )
                yield f"{name}, byte {index * form.itemsize}, is {found} and not {wanted} ({places.size} bytes differ)"

    def _differs(self, name: str, first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
        """For each byte. All those of a float count together."""
        differs, sizes = first != second, self._states[name] >> isa.FLOAT_SIZE_SHIFT & 15
        for size, tolerance in self._tolerances.items() if differs.any() else ():
            end = len(first) // size * size
            with np.errstate(all="ignore"):
                wanted, found = (each[:end].view(f"<f{size}").astype(float) for each in (first, second))
                is_near = np.abs(found - wanted) <= share * tolerance * np.maximum(np.abs(wanted), 1)
            # Unless a shader asks for it, Vulkan need keep neither infinities nor NaNs.
            is_far = ~is_near & np.isfinite(wanted)
            differs[:end] = np.where(sizes[:end] == size, np.repeat(is_far, size), differs[:end])
        return differs
