"""Choose the one compiler build, and the one front end, that a run gets."""

from collections.abc import Sequence
from typing import NamedTuple

from wavemill.store.queue.abilities import FRONT_END, TOOLCHAINS, kind_of, version_in
from wavemill.store.queue.workers import Worker

_FEWEST_SLOTS = 8
"""More workers may yet come."""


class Assignment(NamedTuple):
    build: str | None
    front_end: str | None
    slots: int
    is_unanimous: bool = True
    """If not, the chosen workers may just have been killed, so only they may answer from the cache."""


def wanted_kinds(*, sources: bool, toolchain: bool) -> set[str]:
    return {*[FRONT_END] * sources, *[TOOLCHAINS] * toolchain}


def kinds_with_build(workers: Sequence[Worker], build: str | None) -> set[str]:
    return {kind_of(ability) for worker in workers if worker.build == build for ability in worker.abilities}


def assign(live: Sequence[Worker], wanted: set[str]) -> Assignment:
    """The build whose workers can do most of what is `wanted`, and of several that of the worker that started last."""
    if not live:
        return Assignment(None, None, _FEWEST_SLOTS)
    newest_first = sorted(live, key=lambda worker: worker.running_seconds)
    builds = dict.fromkeys(worker.build for worker in newest_first)
    build = max(builds, key=lambda build: len(wanted & kinds_with_build(live, build)))
    crew = [worker for worker in newest_first if worker.build == build]
    front_ends = dict.fromkeys(filter(None, (version_in(worker.abilities, FRONT_END) for worker in crew)))
    return Assignment(
        build,
        next(iter(front_ends), None),
        max(_FEWEST_SLOTS, sum(worker.slots for worker in crew)),
        is_unanimous=len(builds) == 1 and (len(front_ends) <= 1 or FRONT_END not in wanted),
    )
