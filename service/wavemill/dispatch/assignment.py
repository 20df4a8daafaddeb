"""Choose the one compiler build, and version of each front end and driver, that a run gets."""

from collections.abc import Sequence

from wavec.serve.interface import build_id
from wavemill.config.drivers import installed_drivers
from wavemill.inputs.sources.front_end import CHOICES, front_end_versions
from wavemill.store.queue.abilities import DRIVER, FRONT_END, Assignment, kind_of, versions_in
from wavemill.store.queue.workers import Worker

_FEWEST_SLOTS = 8
"""More workers may yet come."""


def kinds_with_build(workers: Sequence[Worker], build: str | None) -> set[str]:
    return {kind_of(ability) for worker in workers if worker.build == build for ability in worker.abilities}


def assign(live: Sequence[Worker], wanted: set[str]) -> Assignment:
    """The build whose workers can do most of what is `wanted`, and of several that of the worker that started last."""
    if not live:
        return Assignment(None, {}, _FEWEST_SLOTS)
    newest_first = sorted(live, key=lambda worker: worker.running_seconds)
    builds = dict.fromkeys(worker.build for worker in newest_first)
    build = max(builds, key=lambda build: len(wanted & kinds_with_build(live, build)))
    crew = [worker for worker in newest_first if worker.build == build]
    offers = {
        each for worker in crew for each in worker.abilities if each.startswith(FRONT_END) and kind_of(each) in wanted
    }
    return Assignment(
        build,
        _newest(crew, FRONT_END),
        max(_FEWEST_SLOTS, sum(worker.slots for worker in crew)),
        is_unanimous=len(builds) == 1 and len(offers) == len(set(map(kind_of, offers))),
        drivers=_newest(crew, DRIVER),
    )


def _newest(crew: Sequence[Worker], family: str) -> dict[str, str]:
    return {name: each for worker in reversed(crew) for name, each in versions_in(worker.abilities, family).items()}


def assign_here(wanted: set[str], slots: int) -> Assignment:
    """To local workers, which have this process's own compiler, front end and drivers."""
    front_ends = front_end_versions(choice for choice in CHOICES if FRONT_END + choice in wanted)
    return Assignment(build_id(), front_ends, slots, drivers=driver_identities())


def driver_identities() -> dict[str, str]:
    return {provider: driver.identity for provider, driver in installed_drivers().items()}
