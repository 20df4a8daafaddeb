"""Whether a run may be added: it may be there already, or its project may have too much waiting."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from wavemill.model.callers import OPERATOR, Caller
from wavemill.model.digests import digest_of
from wavemill.model.errors import QueueFullError, RequestError, TooLargeError
from wavemill.model.limits import DEFAULT_LIMITS, Limits
from wavemill.model.requests import ModuleRef, RunRequest, SourceRef
from wavemill.model.text import check_label
from wavemill.store.database import Connection
from wavemill.store.queue.submission import queued_jobs, run_with_key

# Digests are stored, so these keep their order, and the records in them their reprs. Other fields decide no job.
DIGESTED_FIELDS = (
    *("rejected", "project", "commit", "branch", "ancestors", "toolchain", "env", "targets", "passes", "verify"),
    *("profile_memory", "remarks", "sources"),
)
DIGESTED_IF_GIVEN = ("gpus", "listings", "pipelines", "tuning", "trial")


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
        spelt = ", ".join(f"{name}={getattr(request, name)!a}" for name in DIGESTED_FIELDS)
        digest = hashlib.sha256(f"RunRequest(modules=[], {spelt})".encode())
        for module in request.modules:
            digest.update(ascii(module).encode())
        newer = [*_newer_fields(ModuleRef, request.modules), *_newer_fields(SourceRef, request.sources)]
        for given in filter(None, (newer, *(getattr(request, name) for name in DIGESTED_IF_GIVEN))):
            digest.update(ascii(given).encode())
        return cls(key, digest.hexdigest())


def _newer_fields(kind: type[ModuleRef | SourceRef], files: Sequence[ModuleRef | SourceRef]) -> Iterator[object]:
    """Those that are given, of the fields that a record's text leaves out."""
    for field in fields(kind):
        for file in () if field.repr else files:
            if (value := getattr(file, field.name)) != field.default:
                yield file.name, field.name, value


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Who submits, and under what limits."""

    caller: Caller = OPERATOR
    limits: Limits = DEFAULT_LIMITS
    idempotency: Idempotency | None = None
    owner: str | None = None
    """The command that does the work itself, if it is not left to the service's workers."""
    remeasures: int | None = None
    """The run whose stored inputs a comparison submits again."""


def earlier_run(connection: Connection, project: str, idempotency: Idempotency | None) -> int | None:
    """The run that this same request has made before."""
    if idempotency is None:
        return None
    row = run_with_key(connection, project, idempotency.key)
    if row and row.request_digest != idempotency.request_digest:
        raise RequestError(f"the idempotency key {idempotency.key!r} was used for another request, in run {row.id}")
    return row.id if row else None


def check_queue(
    connection: Connection, project: str, new_jobs: int, limits: Limits, *, run_id: int | None = None
) -> None:
    """With the `run_id` that this transaction has added, the answer holds against other submissions too."""
    limit = f"the limit of {limits.queued_jobs:,} queued jobs for a project (WAVEMILL_MAX_QUEUED_JOBS)"
    if new_jobs > limits.queued_jobs:
        raise TooLargeError(f"{new_jobs:,} jobs to compile are more than {limit}")
    if not new_jobs:
        return
    queued = queued_jobs(connection, project, beside=run_id)
    if queued + new_jobs > limits.queued_jobs:
        raise QueueFullError(
            f"project {project} has {queued:,} jobs queued, and {new_jobs:,} more would pass {limit}; "
            "wait for its runs, or cancel one"
        )
