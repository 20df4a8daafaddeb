"""The project's stored runs that can spare a bisection a build or a compile."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice, takewhile
from operator import attrgetter

from wavemill.client.backend import Backend
from wavemill.model.commits import commit_spellings
from wavemill.model.errors import NotFoundError
from wavemill.model.paging import all_items
from wavemill.model.runs import Run

_MOST_RUNS = 10_000
_CLOCK_SKEW = timedelta(days=1)
_options_of = attrgetter(
    *("toolchain", "driver_toolchain", "front_end_toolchain", "compiler_build"),
    *("passes", "env", "targets", "target_definitions", "gpus"),
)


class StoredRuns:
    def __init__(self, backend: Backend, project: str, since: datetime) -> None:
        self._get_toolchain = cache(backend.get_toolchain)
        self._by_commit: dict[str, list[Run]] = defaultdict(list)
        newest = islice(all_items(partial(backend.list_runs, project, None)), _MOST_RUNS)
        for run in takewhile(lambda run: run.created_at > since - _CLOCK_SKEW, newest):
            if run.state == "finished":
                self._by_commit[run.commit].append(replace(run, ancestors=[]))

    def runs_like(self, commit: str, model: Run) -> Iterator[Run]:
        for run in self._runs_of(commit):
            if not run.edits and _options_of(run) == _options_of(model) and run.verify >= model.verify:
                yield run

    def toolchain(self, commit: str, words: Sequence[str], edits: str) -> str | None:
        """The id of one with that program's name and those flags. Earlier bisections count if their `edits` do."""
        program, *flags = words
        for run in self._runs_of(commit):
            if not (key := run.toolchain or run.driver_toolchain or run.front_end_toolchain):
                continue
            try:
                found = self._get_toolchain(key)
            except NotFoundError:
                continue
            is_wheel = found.kind == "wavec" and program.lower().endswith(".whl")
            is_named_so = fnmatchcase(found.name.partition(" ")[0], os.path.basename(program))
            own_flags = found.flags[1:] if found.kind == "command" else found.flags
            if run.edits == edits or (not run.edits and own_flags == flags and (is_wheel or is_named_so)):
                return key
        return None

    def _runs_of(self, commit: str) -> Iterator[Run]:
        return (run for spelling in commit_spellings([commit]) for run in self._by_commit.get(spelling, ()))
