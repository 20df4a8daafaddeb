"""Whether a run may be added: it may be there already, or its project may have too much waiting."""

import hashlib
from dataclasses import dataclass, replace
from typing import NamedTuple

import sqlalchemy as sa

from wavemill.model.callers import OPERATOR, Caller
from wavemill.model.digests import digest_of
from wavemill.model.errors import QueueFullError, RequestError, TooLargeError
from wavemill.model.limits import DEFAULT_LIMITS, Limits
from wavemill.model.requests import RunRequest
from wavemill.model.text import check_label
from wavemill.store.tables import projects, runs


class Idempotency(NamedTuple):
    key: str
    request_digest: str

    @classmethod
    def of(cls, key: str | None, request: RunRequest | bytes) -> "Idempotency | None":
        if key is None:
            return None
        check_label("idempotency key", key)
        if isinstance(request, bytes):
            return cls(key, digest_of(request))
        digest = hashlib.sha256(ascii(replace(request, modules=[])).encode())
        for module in request.modules:
            digest.update(ascii(module).encode())
        return cls(key, digest.hexdigest())


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Who submits, and under what limits."""

    caller: Caller = OPERATOR
    limits: Limits = DEFAULT_LIMITS
    idempotency: Idempotency | None = None
    owner: str | None = None
    """The command that does the work itself, if it is not left to the service's workers."""


def earlier_run(connection: sa.Connection, project: str, idempotency: Idempotency | None) -> int | None:
    """The run that this same request has made before."""
    if idempotency is None:
        return None
    query = sa.select(runs.c.id, runs.c.request_digest).join_from(runs, projects)
    row = connection.execute(query.where(projects.c.name == project, runs.c.idempotency_key == idempotency.key)).first()
    if row and row.request_digest != idempotency.request_digest:
        raise RequestError(f"the idempotency key {idempotency.key!r} was used for another request, in run {row.id}")
    return row.id if row else None


def check_queue(connection: sa.Connection, project: str, new_jobs: int, limits: Limits, *, run_id: int = 0) -> None:
    """With the `run_id` that this transaction has added, the answer holds against other submissions too."""
    limit = f"the limit of {limits.queued_jobs:,} queued jobs for a project (WAVEMILL_MAX_QUEUED_JOBS)"
    if new_jobs > limits.queued_jobs:
        raise TooLargeError(f"{new_jobs:,} jobs to compile are more than {limit}")
    if not new_jobs:
        return
    of_project = projects.c.name == project
    if run_id:
        connection.execute(sa.select(projects.c.id).where(of_project).with_for_update(key_share=True))
    pending = sa.select(sa.func.sum(runs.c.total - runs.c.ok - runs.c.failed)).join_from(runs, projects)
    queued = connection.scalar(pending.where(of_project, runs.c.state == "running", runs.c.id != run_id)) or 0
    if queued + new_jobs > limits.queued_jobs:
        raise QueueFullError(
            f"project {project} has {queued:,} jobs queued, and {new_jobs:,} more would pass {limit}; "
            "wait for its runs, or cancel one"
        )
