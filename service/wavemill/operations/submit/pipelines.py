"""Check a request's captured pipelines, and list their rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from wavemill.model.callers import Caller
from wavemill.model.errors import ModulesMissingError, RequestError, TooLargeError
from wavemill.model.limits import Limits
from wavemill.model.requests import RunRequest
from wavemill.model.text import check_module_name
from wavemill.store.database import Connection
from wavemill.store.uploads import usable_sizes

_STAGES_PER_MODULE = 10
"""A game's pipelines share their modules, so there may be more of their stages than a run may have modules."""


def check_pipelines(request: RunRequest, names: Sequence[str], target_count: int, limits: Limits) -> None:
    stages = sum(len(pipeline.modules) for pipeline in request.pipelines) * target_count
    if stages > (most := limits.modules_per_run * _STAGES_PER_MODULE):
        raise TooLargeError(f"the pipelines have {stages:,} stages in all, which is more than the limit of {most:,}")
    known = set(names) if request.pipelines else set()
    for pipeline in request.pipelines:
        check_module_name(pipeline.name)
        if not (pipeline.modules and known.issuperset(pipeline.modules)):
            raise RequestError(f"the pipeline {pipeline.name!r} must name modules of this run, and at least one")
    for name, uses in Counter(pipeline.name for pipeline in request.pipelines).most_common(1):
        if uses > 1:
            raise RequestError(f"{uses} pipelines are named {name!r}")


def find_descriptions(connection: Connection, request: RunRequest, caller: Caller) -> None:
    sizes = usable_sizes(connection, (pipeline.digest for pipeline in request.pipelines), caller)
    if absent := [pipeline.name for pipeline in request.pipelines if pipeline.digest not in sizes]:
        raise ModulesMissingError(f"{len(absent)} of the pipelines have not been uploaded; the first is {absent[0]!r}")


def pipeline_rows(request: RunRequest, run_id: int, names: Sequence[str], per_name: int) -> Iterator[dict[str, Any]]:
    """The jobs are numbered in the order of `names`."""
    places = {name: place for place, name in enumerate(names)} if request.pipelines else {}
    for pipeline in request.pipelines:
        yield {
            "run_id": run_id,
            "name": pipeline.name,
            "first_job_id": places[pipeline.modules[0]] * per_name + 1,
            "digest": pipeline.digest,
            "modules": pipeline.modules,
        }
