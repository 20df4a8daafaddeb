"""Regressions that were accepted with a reason.

An acceptance belongs to its commit and those after it. It ends once the baseline has the regression, so that the same
loss again is a new one. A shader that keeps failing is a regression in every gate, so there it ends with the mending.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from wavemill.gate.acceptance import Identity, identities, identity, is_no_worse, picks
from wavemill.model.comparisons import Comparison, Regression
from wavemill.model.policy import Policy
from wavemill.model.runs import Run
from wavemill.store.database import Database
from wavemill.store.gating.commit_order import REGRESSIONS, CommitOrder, Sighting, point_of
from wavemill.store.tables import acceptances, comparisons, projects


class _Acceptance(NamedTuple):
    """Of one regression. The row `id` may have others."""

    id: int
    head_run_id: int
    reason: str
    regression: Regression


def add_acceptance(database: Database, comparison: Comparison, regressions: list[Regression], reason: str) -> None:
    row = acceptances.insert().values(
        project_id=_project_id(comparison.head),
        comparison_id=comparison.id,
        reason=reason,
        regressions=REGRESSIONS.dump_python(regressions, mode="json", exclude_defaults=True),
        created_at=datetime.now(UTC),
    )
    with database.write() as connection:
        connection.execute(row)


def withdraw_acceptances(database: Database, base: Run, head: Run, regressions: Sequence[Regression]) -> bool:
    """End whatever acceptances cover these regressions, for every commit. False if none does."""
    withdrawn: dict[int, set[Identity]] = defaultdict(set)
    for _, acceptance in _in_force(database, base, head, regressions):
        withdrawn[acceptance.id].add(identity(acceptance.regression))
    ended = acceptances.update().where(acceptances.c.id.in_(withdrawn), acceptances.c.withdrawn_at.is_(None))
    with database.write() as connection:
        for row in connection.execute(ended.values(withdrawn_at=datetime.now(UTC)).returning(acceptances)).all():
            pairs = zip(row.regressions, REGRESSIONS.validate_python(row.regressions), strict=True)
            if rest := [stored for stored, known in pairs if identity(known) not in withdrawn[row.id]]:
                kept = {name: getattr(row, name) for name in ("project_id", "comparison_id", "reason", "created_at")}
                connection.execute(acceptances.insert().values(**kept, regressions=rest))
    return bool(withdrawn)


def with_acceptances(
    database: Database, base: Run, head: Run, regressions: Sequence[Regression], policy: Policy
) -> list[Regression]:
    """The same regressions, with the reason on each that the project or the policy accepts."""
    stored = {id(found): known.reason for found, known in _in_force(database, base, head, regressions)}

    def reason_for(found: Regression) -> str | None:
        return stored.get(id(found)) or next((rule.reason for rule in policy.accept if picks(rule, found)), None)

    return [replace(found, accepted=reason) if (reason := reason_for(found)) else found for found in regressions]


def _project_id(run: Run) -> sa.ScalarSelect[int]:
    return sa.select(projects.c.id).where(projects.c.name == run.project).scalar_subquery()


def _in_force(
    database: Database, base: Run, head: Run, regressions: Sequence[Regression]
) -> Iterator[tuple[Regression, _Acceptance]]:
    """Each regression with the acceptances that cover it. Its commit's own come last, and the newest of those."""
    stored = _read_acceptances(database, head) if regressions else {}
    pairs = [
        (found, known)
        for found in regressions
        for known in stored.get(identity(found), ())
        if is_no_worse(found, known.regression)
    ]
    if not pairs:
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
    for found, known in pairs:
        start = order.run(known.head_run_id)
        if point_of(start) == point_of(head):
            own.append((found, known))
        elif (seen := on_the_way(start.id)) is not None:
            sightings = [one for same in {identity(found), identity(known.regression)} for one in seen[same]]
            if not _has_ended(order, start, found, sightings):
                yield found, known
    yield from own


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


def _read_acceptances(database: Database, head: Run) -> dict[Identity, list[_Acceptance]]:
    """Oldest first."""
    query = (
        sa.select(acceptances, comparisons.c.head_run_id)
        .join(comparisons, comparisons.c.id == acceptances.c.comparison_id)
        .where(acceptances.c.project_id == _project_id(head), acceptances.c.withdrawn_at.is_(None))
        .order_by(acceptances.c.created_at, acceptances.c.id)
    )
    by_identity = defaultdict(list)
    with database.read() as connection:
        for row in connection.execute(query):
            for known in REGRESSIONS.validate_python(row.regressions):
                for covered in identities(known):
                    by_identity[covered].append(_Acceptance(row.id, row.head_run_id, row.reason, known))
    return by_identity
