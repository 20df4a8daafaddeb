"""Regressions that were accepted with a reason.

An acceptance lasts until the baseline itself has the regression. After that, the same loss again is a new one.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import sqlalchemy as sa
from pydantic import TypeAdapter

from wavemill.gate.acceptance import Identity, identity, is_no_worse, picks
from wavemill.gate.policy import Policy
from wavemill.gate.records import Comparison, Regression
from wavemill.records import Run
from wavemill.store.database import Database
from wavemill.store.gating.baselines import commit_spellings
from wavemill.store.tables import acceptances, comparisons, projects, runs

_REGRESSIONS = TypeAdapter(list[Regression])


def add_acceptance(database: Database, comparison: Comparison, regressions: list[Regression], reason: str) -> None:
    row = acceptances.insert().values(
        project_id=_project_id(comparison.head),
        comparison_id=comparison.id,
        reason=reason,
        regressions=_REGRESSIONS.dump_python(regressions, mode="json", exclude_defaults=True),
        created_at=datetime.now(UTC),
    )
    with database.write() as connection:
        connection.execute(row)


def with_acceptances(
    database: Database, base: Run, head: Run, regressions: Sequence[Regression], policy: Policy
) -> list[Regression]:
    """The same regressions, with the reason on each that the project or the policy accepts."""
    if not regressions:
        return []
    stored = _in_force(database, base, head, {identity(found) for found in regressions})

    def reason_for(found: Regression) -> str | None:
        reasons = [known.accepted for known in stored.get(identity(found), ()) if is_no_worse(found, known)]
        reasons += [rule.reason for rule in policy.accept if picks(rule, found)]
        return reasons[0] if reasons else None

    return [replace(found, accepted=reason) if (reason := reason_for(found)) else found for found in regressions]


def _project_id(run: Run) -> sa.ScalarSelect[int]:
    return sa.select(projects.c.id).where(projects.c.name == run.project).scalar_subquery()


def _in_force(database: Database, base: Run, head: Run, wanted: set[Identity]) -> dict[Identity, list[Regression]]:
    query = (
        sa.select(acceptances).where(acceptances.c.project_id == _project_id(head)).order_by(acceptances.c.id.desc())
    )
    with database.read() as connection:
        candidates = [
            (row.comparison_id, replace(known, accepted=row.reason))
            for row in connection.execute(query)
            for known in _REGRESSIONS.validate_python(row.regressions)
            if identity(known) in wanted
        ]
        if not candidates:
            return {}
        last_seen = _last_seen_in_base(connection, base, head, since=min(number for number, _ in candidates))
    found = defaultdict(list)
    for number, known in candidates:
        if last_seen.get(identity(known), 0) < number:
            found[identity(known)].append(known)
    return found


def _last_seen_in_base(connection: sa.Connection, base: Run, head: Run, since: int) -> dict[Identity, int]:
    """The regressions of the base and its ancestors, each with the last comparison that found it.

    This also sees a regression that reached the base under another commit, by a squash or a rebase.
    """
    lineage = [commit for commit in commit_spellings([base.commit, *base.ancestors]) if commit != head.commit]
    query = (
        sa.select(comparisons.c.id, comparisons.c.exact, comparisons.c.measured)
        .join(runs, runs.c.id == comparisons.c.head_run_id)
        .where(comparisons.c.id >= since, runs.c.project_id == _project_id(head), runs.c.commit.in_(lineage))
        .order_by(comparisons.c.id)
    )
    return {
        identity(found): number
        for number, *stages in connection.execute(query)
        for stage in stages
        for found in _REGRESSIONS.validate_python((stage or {}).get("regressions", []))
    }
