"""What a misspelt word was likely meant to be."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message, or nothing."""
    spellings = {name.lower(): name for name in known}
    close = get_close_matches(word[:200].lower(), spellings, n=1, cutoff=0.5)
    return f"; did you mean {spellings[close[0]]}?" if close else ""
