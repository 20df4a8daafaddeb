"""Choose the one compiler build, front end and version of each driver that a run gets."""

from collections.abc import Sequence

from wavec.serve.interface import build_id
from wavemill.config.drivers import installed_drivers
from wavemill.inputs.sources.front_end import front_end_version
from wavemill.store.queue.abilities import FRONT_END, Assignment, drivers_in, kind_of, version_in
from wavemill.store.queue.workers import Worker

_FEWEST_SLOTS = 8
"""More workers may yet come."""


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
        drivers={name: each for worker in reversed(crew) for name, each in drivers_in(worker.abilities).items()},
    )


def assign_here(wanted: set[str], slots: int) -> Assignment:
    """To local workers, which have this process's own compiler, front end and drivers."""
    front_end = front_end_version() if FRONT_END in wanted else None
    return Assignment(build_id(), front_end, slots, drivers=driver_identities())


def driver_identities() -> dict[str, str]:
    return {provider: driver.identity for provider, driver in installed_drivers().items()}
