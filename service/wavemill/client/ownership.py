"""Which of the earlier outputs in a folder are of the same inputs as a command's own, and so are its to remove."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Protocol

from wavemill.client.backend import Backend
from wavemill.inputs.output_record import Command, Entry
from wavemill.inputs.reading import InputFile
from wavemill.inputs.sources.permutations import named_axes
from wavemill.model.naming import output_names
from wavemill.model.paging import all_items
from wavemill.model.runs import DEFAULT_PROJECT, Run

if TYPE_CHECKING:
    from wavemill.inputs.discovery import Inputs


class Owner(Protocol):
    @property
    def command(self) -> Command: ...

    def origin_of(self, name: str) -> tuple[str, str]:
        """The root and the file that an output comes from."""

    def failures(self) -> list[Entry]:
        """What to record of the jobs that have no output."""

    def own(self, earlier: Sequence[Entry], made: Sequence[Entry]) -> Iterator[Entry]:
        """The earlier entries that `made` takes the place of."""


class LocalInputs:
    """Of `run`, which knows the file that each output comes from."""

    def __init__(self, inputs: "Inputs", project: str, targets: Sequence[str]) -> None:
        self.command = Command(project, "", frozenset(inputs.given))
        self._targets: Collection[str | None] = targets or [None]
        self._real_path = cache(os.path.realpath)
        self._place = cache(self._find_place)
        self._files = [*inputs.files, *(source.file for source in inputs.sources)]
        self._sources = {source.options.name: source.file for source in inputs.sources}
        single = [each.options.name for each in inputs.sources if not named_axes(each.options)]
        given = {each.options.name: each.options.output for each in inputs.sources if each.options.output}
        by_name = {file.name: file for file in inputs.files} | self._sources
        names = output_names([file.name for file in inputs.files], single, given)
        spellings = output_names([file.relative for file in inputs.files], single, given)
        self._by_output: dict[str, InputFile] = {output: by_name[name] for name, output in names.items()}
        self.spellings = {names[file.name]: spellings[file.relative] for file in inputs.files if not file.problem}
        """Of output names on this file system, which may not be Unicode."""
        self.spellings.update((names[name], names[name]) for name in single)

    def paths(self) -> set[str]:
        """Of the input files, with links resolved and without."""
        places = {self.place(file.path) for file in self._files}
        return places | {os.path.realpath(path) for path in places if os.path.islink(path)}

    def place(self, path: str) -> str:
        folder, base = os.path.split(path)
        return os.path.join(self._real_path(folder), base)

    def origin_of(self, name: str) -> tuple[str, str]:
        stem, suffix = name.rpartition("@")[0], os.path.splitext(name)[1]
        file = self._by_output.get(name) or self._sources.get(stem) or self._by_output.get(stem + suffix)
        origin = file.origin if file else ""
        return _root_of(origin, self.command.roots), origin

    def failures(self) -> list[Entry]:
        return []

    def own(self, earlier: Sequence[Entry], made: Sequence[Entry]) -> Iterator[Entry]:
        roots = frozenset(map(self._place, self.command.roots))
        shares_a_root = cache(lambda command: not roots.isdisjoint(map(self._place, command.roots)))
        failed = cache(partial(self._failed, made))
        is_flat = len(self._targets) == 1
        for entry in earlier:
            if not entry.root or entry.command.project != self.command.project:
                continue
            if entry.target not in self._targets and not (is_flat and entry.path == entry.name):
                continue
            # Another command line may name the same files, as `shaders/*` does once one of them is gone.
            origin = self.place(entry.origin)
            if (
                self._place(entry.root) in roots
                or origin in failed(next(iter(self._targets)) if is_flat else entry.target)
                or ((shares_a_root(entry.command) or _root_of(origin, roots)) and _is_gone(origin))
            ):
                yield entry

    def _failed(self, made: Sequence[Entry], target: str | None) -> set[str]:
        origins = {file.origin for file in self._files} - {entry.origin for entry in made if entry.target == target}
        return set(map(self.place, origins))

    def _find_place(self, root: str) -> str:
        return self._real_path(root) if os.path.isdir(root) else self.place(root)


class FetchedRun:
    """Of `fetch`. The store does not know the paths that a run was given, so its project stands for them."""

    def __init__(self, backend: Backend, run: Run, targets: Sequence[str]) -> None:
        self.command = Command(run.project, run.commit)
        self._backend = backend
        self._run = run
        self._targets: Collection[str | None] = targets or [None]

    def origin_of(self, name: str) -> tuple[str, str]:
        return "", ""

    def failures(self) -> list[Entry]:
        jobs = all_items(partial(self._backend.list_jobs, self._run.id, "failed")) if self._run.counts.failed else ()
        return [Entry(self.command, "", j.output_name, j.target, None) for j in jobs if j.target in self._targets]

    def own(self, earlier: Sequence[Entry], made: Sequence[Entry]) -> Iterator[Entry]:
        project, commit, _ = self.command
        alike = [each for each in earlier if not each.command.roots and each.command.project == project]
        names = {entry.name for entry in made}
        # By identity, since two runs of one commit have equal commands.
        overlapping = {id(entry.command) for entry in alike if entry.name in names}
        for entry in alike:
            # With no shader in common, runs of one commit or of no named project are of different folders.
            is_same = id(entry.command) in overlapping or (
                entry.command.commit != commit and project != DEFAULT_PROJECT
            )
            if is_same and entry.target in self._targets:
                yield entry


def _root_of(path: str, roots: Collection[str]) -> str:
    """The nearest one that holds it, or else nothing."""
    while path and path not in roots:
        path = path.rpartition(os.sep)[0]
    return path


def _is_gone(path: str) -> bool:
    """A member of an archive that is still there is not."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
