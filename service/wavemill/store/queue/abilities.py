"""What a worker can do and what a chunk needs, as sets of the same words. A worker takes a chunk if it has them all.

An ability is a kind, such as `toolchains`, or a kind and its version, such as `build:3fa9...`. A need whose version
is empty is one that no worker could be named for yet. Nobody has it, so `stranded` takes it up.
"""

from collections.abc import Iterable

from wavemill.inputs.sources.front_end import MISSING

Abilities = frozenset[str]

BUILD = "build"
FRONT_END = "front-end"
TOOLCHAINS = "toolchains"

WHY_LACKING = {
    BUILD: "no live worker has the build of wavec that compiled it; give each commit's wheel with --toolchain",
    FRONT_END: MISSING,
    TOOLCHAINS: "no live worker may run an uploaded toolchain, since WAVEMILL_ALLOW_TOOLCHAINS is not set for it",
}


def versioned(kind: str, version: str | None) -> str:
    return f"{kind}:{version or ''}"


def kind_of(ability: str) -> str:
    return ability.partition(":")[0]


def version_in(abilities: Iterable[str], kind: str) -> str | None:
    return next((ability.partition(":")[2] or None for ability in abilities if kind_of(ability) == kind), None)


def worker_abilities(build: str, front_end: str | None, *, toolchains: bool) -> Abilities:
    return source_needs(build, front_end, is_text=front_end is not None) | compile_needs(build, toolchain=toolchains)


def compile_needs(build: str | None, *, toolchain: bool) -> Abilities:
    return frozenset([versioned(BUILD, build), *[TOOLCHAINS] * toolchain])


def source_needs(build: str | None, front_end: str | None, *, is_text: bool) -> Abilities:
    return frozenset([versioned(BUILD, build), *[versioned(FRONT_END, front_end)] * is_text])


def as_text(abilities: Iterable[str]) -> str:
    """As the database has them. Equal sets give equal text."""
    return "\n".join(sorted(abilities))


def from_text(text: str) -> Abilities:
    return frozenset(text.splitlines())
