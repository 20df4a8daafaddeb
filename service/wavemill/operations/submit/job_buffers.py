"""The buffers of a request's jobs: check them, and list their rows."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from wavemill.model.buffers import MAX_BUFFER_MIB, Buffers, canonical_buffers, files_of
from wavemill.model.callers import Caller
from wavemill.model.errors import ModulesMissingError, RequestError, TooLargeError
from wavemill.model.limits import MIB
from wavemill.model.requests import ModuleRef, RunRequest, SourceRef
from wavemill.operations.submit.source_jobs import SourceJobs
from wavemill.store.database import Connection
from wavemill.store.queue.cache import definition_text
from wavemill.store.uploads import usable_sizes


class Given(NamedTuple):
    text: str | None = None
    size: int | None = None
    digests: Sequence[str] = ()


_NOTHING = Given()


class JobBuffers:
    def __init__(self, connection: Connection, request: RunRequest, sources: SourceJobs, caller: Caller) -> None:
        files: list[ModuleRef | SourceRef] = [*request.modules, *request.sources]
        wanted = [(file, _buffers_of(file)) for file in files if file.buffers or file.push_constants is not None]
        sizes = usable_sizes(connection, (digest for _, buffers in wanted for digest in files_of(buffers)), caller)
        by_file = {id(file): _given(file.name, buffers, sizes) for file, buffers in wanted}
        jobs = [*((module.name, module) for module in request.modules), *sources.refs.items()] if wanted else []
        self._by_job = {name: by_file[id(file)] for name, file in jobs if id(file) in by_file}

    def of(self, name: str) -> Given:
        return self._by_job.get(name, _NOTHING)

    def rows(self, run_id: int, names: Sequence[str], per_name: int) -> Iterator[dict[str, Any]]:
        """The jobs are numbered in the order of `names`."""
        first_users: dict[str, int] = {}
        for place, name in enumerate(names):
            for digest in self.of(name).digests:
                first_users.setdefault(digest, place * per_name + 1)
        return ({"run_id": run_id, "job_id": job_id, "digest": digest} for digest, job_id in first_users.items())


def _buffers_of(file: ModuleRef | SourceRef) -> Buffers:
    try:
        return canonical_buffers(file.buffers, file.push_constants)
    except RequestError as error:
        raise type(error)(f"{file.name}: {error}") from error


def _given(name: str, buffers: Buffers, sizes: dict[str, int]) -> Given:
    digests = files_of(buffers)
    if absent := [digest for digest in digests if digest not in sizes]:
        raise ModulesMissingError(f"{name}: its buffer {absent[0]} has not been uploaded")
    if (size := sum(map(sizes.__getitem__, digests))) > MAX_BUFFER_MIB * MIB:
        raise TooLargeError(f"{name}: its buffers are together past the limit of {MAX_BUFFER_MIB} MiB")
    return Given(definition_text(buffers), size, digests)
