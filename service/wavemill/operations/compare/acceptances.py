"""Regressions that were accepted with a reason.

An acceptance belongs to its commit and those after it. It ends once the baseline has the regression, so that the same
loss again is a new one. A shader that keeps failing is a regression in every gate, so there it ends with the mending.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from wavemill.gate.acceptance import Identity, identities, identity, is_no_worse, picks
from wavemill.model.comparisons import Regression
from wavemill.model.policy import Policy
from wavemill.model.runs import Run
from wavemill.operations.compare.commit_order import CommitOrder, Sighting, point_of
from wavemill.store.database import Database
from wavemill.store.gating.acceptances import Acceptance, read_acceptances, reduce_acceptances


class _Cover(NamedTuple):
    found: Regression
    acceptance: Acceptance
    accepted: Regression
    """The one of its regressions that covers `found`."""


def withdraw_acceptances(database: Database, base: Run, head: Run, regressions: Sequence[Regression]) -> bool:
    """End whatever acceptances cover these regressions, for every commit. False if none does."""
    left: dict[int, list[Regression]] = {}
    for _, acceptance, accepted in _in_force(database, base, head, regressions):
        before = left.get(acceptance.id, acceptance.regressions)
        left[acceptance.id] = [other for other in before if identity(other) != identity(accepted)]
    reduce_acceptances(database, left)
    return bool(left)


def with_acceptances(
    database: Database, base: Run, head: Run, regressions: Sequence[Regression], policy: Policy
) -> list[Regression]:
    """The same regressions, with the reason on each that the project or the policy accepts."""
    stored = {id(found): acceptance.reason for found, acceptance, _ in _in_force(database, base, head, regressions)}

    def reason_for(found: Regression) -> str | None:
        return stored.get(id(found)) or next((rule.reason for rule in policy.accept if picks(rule, found)), None)

    return [replace(found, accepted=reason) if (reason := reason_for(found)) else found for found in regressions]


def _in_force(database: Database, base: Run, head: Run, regressions: Sequence[Regression]) -> Iterator[_Cover]:
    """Each regression with the acceptances that cover it. Its commit's own come last, and the newest of those."""
    if not (regressions and (covers := _covers(read_acceptances(database, head.project), regressions))):
        return
    order = CommitOrder(database, head.project)

    @cache
    def on_the_way(start_run_id: int) -> dict[Identity, list[Sighting]] | None:
        """What was found from that run's commit up to the base. None unless the head comes after that commit."""
        start = order.run(start_run_id)
        if not order.is_after(head, start):
            return None
        by_identity = defaultdict(list)
        for sighting in order.sightings(order.leading_to(base, start) - {point_of(head)}, start):
            by_identity[identity(sighting.regression)].append(sighting)
        return by_identity

    own = []
    for cover in covers:
        start = order.run(cover.acceptance.head_run_id)
        if point_of(start) == point_of(head):
            own.append(cover)
        elif (seen := on_the_way(start.id)) is not None:
            sightings = [one for same in {identity(cover.found), identity(cover.accepted)} for one in seen[same]]
            if not _has_ended(order, start, cover.found, sightings):
                yield cover
    yield from own


def _covers(acceptances: Sequence[Acceptance], regressions: Sequence[Regression]) -> list[_Cover]:
    """Whichever commit they belong to."""
    by_identity = defaultdict(list)
    for acceptance in acceptances:
        for accepted in acceptance.regressions:
            for covered in identities(accepted):
                by_identity[covered].append((acceptance, accepted))
    return [
        _Cover(found, acceptance, accepted)
        for found in regressions
        for acceptance, accepted in by_identity.get(identity(found), ())
        if is_no_worse(found, accepted)
    ]


def _has_ended(order: CommitOrder, start: Run, found: Regression, sightings: Sequence[Sighting]) -> bool:
    if not found.also_in_base:
        return bool(sightings)
    failed_at = {sighting.point for sighting in sightings}
    # It was mended if it broke anew after a commit in which it had failed.
    return any(
        (failed_at - {sighting.point}) & order.leading_to(order.run(sighting.base_run_id), start)
        for sighting in sightings
        if not sighting.regression.also_in_base
    )
