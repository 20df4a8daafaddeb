"""Lists that are read a page at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class Page(Generic[Item]):
    """Part of a list. Pass `next_cursor` as `cursor` to get the rest; it is null on the last page."""

    items: list[Item]
    next_cursor: str | None


def all_items(read_page: Callable[[str | None], Page[Item]]) -> Iterator[Item]:
    page = read_page(None)
    yield from page.items
    while page.next_cursor is not None:
        page = read_page(page.next_cursor)
        yield from page.items
