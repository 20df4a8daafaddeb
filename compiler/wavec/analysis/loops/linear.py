"""Sums of a constant and multiples of unknown integers, modulo a power of two."""

from __future__ import annotations

from typing import final

from wavec.analysis.loops.components import Component
from wavec.ir.arithmetic import to_signed


def wrapped(value: int, width: int) -> int:
    """The number nearest to zero that has the same low bits."""
    return to_signed(value & ((1 << width) - 1), width)


@final
class Linear:
    """Never changed once made. No coefficient is zero."""

    def __init__(self, width: int, constant: int, terms: dict[Component, int]) -> None:
        self.width = width
        self.constant = wrapped(constant, width)
        self.terms = terms

    def plus(self, other: Linear, factor: int = 1) -> Linear:
        """This, plus `factor` times `other`."""
        terms = dict(self.terms)
        for symbol, coefficient in other.terms.items():
            terms[symbol] = wrapped(terms.get(symbol, 0) + factor * coefficient, self.width)
            if not terms[symbol]:
                del terms[symbol]
        return Linear(self.width, self.constant + factor * other.constant, terms)

    def times(self, factor: int) -> Linear:
        return Linear(self.width, 0, {}).plus(self, factor)

    def shifted(self, amount: int) -> Linear:
        return Linear(self.width, self.constant + amount, self.terms)
