"""Gives numbers to the ids of assembly text."""

from __future__ import annotations

import re
from typing import Final, final

from wavec.text.tokens import TokenError, shown

_NAME: Final = re.compile(r"%[\w.-]+")
_NUMERIC: Final = re.compile(r"%(?:0|[1-9][0-9]{0,9})")
_LARGEST: Final = 0xFFFFFFFE  # The bound must fit in a word too.


@final
class IdNumbers:
    """Numbers ids from 1, in the order of their first use."""

    def __init__(self) -> None:
        self.bound = 1
        self._numbers: dict[str, int] = {}
        self._reserved: set[int] = set()
        self._latest = 0

    def reserve_numeric(self, tokens: list[str]) -> None:
        """Let `%12` be id 12. Named ids then fill the gaps."""
        for token in set(tokens):
            if _NUMERIC.fullmatch(token) is not None and int(token[1:]) <= _LARGEST:
                number = int(token[1:])
                self._numbers[token] = number
                self._reserved.add(number)
                self.bound = max(self.bound, number + 1)

    def number(self, token: str) -> int:
        known = self._numbers.get(token)
        if known is not None:
            return known
        if _NAME.fullmatch(token) is None:
            raise TokenError(f"expected an id such as %name, found {shown(token)}")
        self._latest += 1
        while self._latest in self._reserved:
            self._latest += 1
        self._numbers[token] = self._latest
        self.bound = max(self.bound, self._latest + 1)
        return self._latest
