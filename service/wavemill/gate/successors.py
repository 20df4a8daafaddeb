"""Follow permutations across a change of their source's axes, which renames them all."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from wavemill.model.figures import JobKey, Permuted

Item = TypeVar("Item")


def successors(base: Sequence[Permuted], head: Sequence[Permuted]) -> Iterator[tuple[str, str]]:
    """The old and new names of one source's permutations. Each pair agrees in every axis that both runs have.

    Of several such, the successor is the one that also keeps the value which a new axis had as a define, or else
    the one with the same SPIR-V, or else the one with the first values of the new axes.
    """
    if not (base and head):
        return
    shared = [axis for axis in base[0].axes if axis in head[0].axes]
    others = [axis for axis in (*base[0].axes, *head[0].axes) if axis not in shared]
    likenesses: tuple[Callable[[Permuted], Hashable], ...] = (
        lambda job: tuple(job.values.get(axis) for axis in others),
        lambda job: job.input_digest,
        lambda job: None,
    )
    kept = {job.name for job in base} & {job.name for job in head}
    old, new = ({job.name: job for job in side if job.name not in kept} for side in (base, head))
    for likeness in likenesses:
        waiting = defaultdict(list)
        for job in reversed(new.values()):
            waiting[likeness(job), *map(job.values.get, shared)].append(job.name)
        for job in list(old.values()):
            if names := waiting.get((likeness(job), *map(job.values.get, shared))):
                yield old.pop(job.name).name, new.pop(names.pop()).name


def under_new_names(of_base: Mapping[JobKey, Item], renamed: Mapping[str, str]) -> dict[JobKey, Item]:
    return {(renamed.get(name, name), target): item for (name, target), item in of_base.items()}
