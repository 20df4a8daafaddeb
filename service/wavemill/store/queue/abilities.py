"""What a worker can do and what a chunk needs, as sets of the same words. A worker takes a chunk if it has them all.

An ability is a kind, such as `toolchains`, or a kind and its version, such as `build:3fa9...`. A need whose version
is empty is one that no worker could be named for yet. Nobody has it, so `stranded` takes it up.
"""

from collections.abc import Iterable
from typing import NamedTuple

Abilities = frozenset[str]

BUILD = "build"
FRONT_END = "front-end"
TOOLCHAINS = "toolchains"


class Assignment(NamedTuple):
    """A run is for the workers that have this build and front end, and is cut up for their slots."""

    build: str | None
    front_end: str | None
    slots: int
    is_unanimous: bool = True
    """If not, the chosen workers may just have been killed, so only they may answer from the cache."""


def versioned(kind: str, version: str | None) -> str:
    return f"{kind}:{version or ''}"


def kind_of(ability: str) -> str:
    return ability.partition(":")[0]


def version_in(abilities: Iterable[str], kind: str) -> str | None:
    return next((ability.partition(":")[2] or None for ability in abilities if kind_of(ability) == kind), None)


def worker_abilities(build: str, front_end: str | None, *, toolchains: bool) -> Abilities:
    return source_needs(build, front_end, is_text=front_end is not None) | compile_needs(build, toolchain=toolchains)


def compile_needs(build: str | None, *, toolchain: bool) -> Abilities:
    return frozenset([versioned(BUILD, build), TOOLCHAINS] if toolchain else [versioned(BUILD, build)])


def source_needs(build: str | None, front_end: str | None, *, is_text: bool) -> Abilities:
    front_ends = [versioned(FRONT_END, front_end)] if is_text else []
    return frozenset([versioned(BUILD, build), *front_ends])


def as_text(abilities: Iterable[str]) -> str:
    """As the database has them. Equal sets give equal text."""
    return "\n".join(sorted(abilities))


def from_text(text: str) -> Abilities:
    return frozenset(text.splitlines())
