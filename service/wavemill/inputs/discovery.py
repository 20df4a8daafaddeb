"""Find the shaders under the paths that the user gave, and name them."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wavemill.inputs import disk
from wavemill.inputs.containers import is_container
from wavemill.inputs.containers.destination import Unpack
from wavemill.inputs.containers.unpacker import Unpacker
from wavemill.inputs.output_record import RECORD_NAME, outputs_made_from
from wavemill.inputs.projects import Projects
from wavemill.inputs.reading import Archive, InputFile, as_name, is_within
from wavemill.inputs.selection import LocalSource, Selection, Selector, SourceOptions
from wavemill.inputs.tuning_file import TunedJobs, find_choices
from wavemill.model.digests import digest_of
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.limits import DEFAULT_LIMITS, HIGHEST_MODULES_PER_RUN, MAX_NAME_BYTES, MIB, Limits
from wavemill.model.reproduce import INPUT_FOLDER
from wavemill.model.requests import SkippedFiles

_ROOM_FOR_PERMUTATIONS = 512
_NO_OPTIONS = SourceOptions()


class LocalPipeline(NamedTuple):
    name: str
    """Without the folder, which is that of its modules."""
    path: str
    """Of its description."""
    modules: list[str]
    """Their origins, since their names are settled later."""


@dataclass
class Inputs:
    """Close it to remove what was unpacked."""

    files: list[InputFile] = field(default_factory=list)
    """Modules, and the files that are rejected."""
    sources: list[LocalSource] = field(default_factory=list)
    pipelines: list[LocalPipeline] = field(default_factory=list)
    tuned: TunedJobs = field(default_factory=TunedJobs)
    skipped: list[SkippedFiles] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the user should know, though the run can go ahead."""
    warnings: list[str] = field(default_factory=list)
    """Likewise, and worth keeping with the run."""
    given: list[str] = field(default_factory=list)
    """The paths that all this was found under, made absolute."""
    scratch: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        self.scratch.close()


def find_inputs(
    paths: Sequence[str],
    output_folder: str | None = None,
    options: SourceOptions = _NO_OPTIONS,
    limits: Limits = DEFAULT_LIMITS,
) -> Inputs:
    """A file in a folder or an archive is named by its path from there; a file given by itself, by its base name."""
    with ExitStack() as on_failure:
        finder = _Finder(options, limits, is_local=True)
        on_failure.callback(finder.inputs.close)
        skipped = _identity(output_folder) if output_folder and os.path.isdir(output_folder) else None
        for given in paths:
            finder.add(given, skipped)
        inputs = finder.finish()
        on_failure.pop_all()
    return inputs


def find_in_archive(path: str, include_folders: Sequence[str], options: SourceOptions, limits: Limits) -> Inputs:
    """For a server: no file outside the archive is read, and one that cannot be unpacked is an error."""
    with ExitStack() as on_failure:
        finder = _Finder(options, limits, is_local=False)
        on_failure.callback(finder.inputs.close)
        finder.add_upload(path, include_folders)
        inputs = finder.finish()
        on_failure.pop_all()
    return inputs


class _Finder:
    def __init__(self, options: SourceOptions, limits: Limits, *, is_local: bool) -> None:
        self.inputs = Inputs()
        self._options = options
        self._limits = limits
        self._is_local = is_local
        self._projects = Projects(options.config, is_local=is_local)
        self._found: dict[str, InputFile] = {}
        self._given: dict[str, str] = {}
        self._roots: list[str] = []
        self._selector = Selector(options, self._projects, self._roots)
        self._unpacker = self.inputs.scratch.enter_context(closing(Unpacker()))
        self._room = 0
        """What the archive in hand, with the databases in it, may still expand to."""

    def add(self, given: str, skipped: tuple[int, int] | None) -> None:
        try:
            os.stat(given)
        except OSError as error:
            raise RequestError(f"cannot read {given}: {error.strerror}") from error
        path = self._given[given] = _absolute(given)
        is_folder = disk.is_folder(path)
        self._roots.append(path if is_folder else os.path.dirname(path))
        self.inputs.given.append(path)
        for file in _search(path, skipped) if is_folder else [InputFile(path, os.path.basename(path), is_named=True)]:
            self._room = self._limits.unpacked_mib * MIB
            self._take(file)

    def add_upload(self, path: str, include_folders: Sequence[str]) -> None:
        self._given["the archive"] = "archive"
        self._room = self._limits.unpacked_mib * MIB
        root = self._unpack(path, "archive", "").folder
        folders = [os.path.normpath(os.path.join(root, spelling)) for spelling in include_folders]
        for spelling, folder in zip(include_folders, folders, strict=True):
            if not (is_within(folder, root) and os.path.isdir(folder)):
                raise RequestError(f"the include folder {spelling[:200]!r} is not in the archive")
        self._selector = Selector(replace(self._options, include_folders=folders), self._projects, ())

    def _take(self, file: InputFile) -> None:
        name = file.relative
        may_be_unpacked = name.lower().endswith(".foz") if file.archive else is_container(name)
        is_hidden = "/." in f"/{name}" and not file.is_named
        if may_be_unpacked and not (file.problem or is_hidden or self._selector.is_skipped(file)):
            try:
                if not os.path.isfile(file.path):
                    raise RequestError("it is not a regular file")
                self._unpack(file.path, file.origin, "" if file.is_named else f"{name}/")
                return
            except RequestError as error:
                if isinstance(error, TooLargeError):
                    self._room = 0
                file = file._replace(problem=str(error))
        earlier = self._found.setdefault(file.origin, file)
        if file.is_named and not earlier.is_named:
            self._found[file.origin] = earlier._replace(is_named=True)

    def _unpack(self, path: str, origin: str, prefix: str) -> Archive:
        limits = self._limits
        max_files = max(0, limits.modules_per_run - len(self._found))
        scratch = self.inputs.scratch.enter_context(TemporaryDirectory(prefix="wavemill-"))
        archive = Archive(os.path.realpath(scratch), origin)
        disk.note_scratch(archive.folder)
        disk.note_input(path)
        try:
            unpacked = self._unpacker.unpack(Unpack(path, archive.folder, limits.module_bytes, self._room, max_files))
        except RequestError:
            shutil.rmtree(scratch)
            raise
        descriptions = {pipeline.file for pipeline in unpacked.pipelines}
        members = [member for member in _walk(archive.folder, None) if member.relative not in descriptions]
        self.inputs.pipelines += [
            LocalPipeline(each.name, f"{archive.folder}/{each.file}", [f"{origin}/{name}" for name in each.modules])
            for each in unpacked.pipelines
        ]
        self._room = max(0, self._room - unpacked.expanded_bytes)
        self.inputs.warnings += [
            f"{as_name(prefix[:-1] or os.path.basename(origin))}: {note}" for note in unpacked.notes
        ]
        members += [InputFile(f"{archive.folder}/{file.name}", file.name, file.reason) for file in unpacked.refused]
        for member in members:
            self._take(member._replace(relative=prefix + member.relative, archive=archive))
        return archive

    def finish(self) -> Inputs:
        self._unpacker.close()
        inputs, found, selector = self.inputs, list(self._found.values()), self._selector
        chosen = selector.select(found)
        if clash := _first_clash(_files_of(chosen)):
            if not self._roots:
                raise RequestError(f"{clash}; rename one")
            common = os.path.commonpath(self._roots)
            chosen = selector.select([file._replace(relative=os.path.relpath(file.origin, common)) for file in found])
            inputs.notes.append(f"{clash}, so every module is named by its path from {common}")
            if clash := _first_clash(_files_of(chosen)):
                raise RequestError(f"{clash}; rename one")
        if len(chosen.files) + len(chosen.sources) > HIGHEST_MODULES_PER_RUN:
            raise TooLargeError(f"there are more modules than the limit of {HIGHEST_MODULES_PER_RUN:,} in one run")
        inputs.skipped = [
            SkippedFiles(reason=reason, count=len(names), example=_shortened(names[0]))
            for reason, names in chosen.skipped.items()
        ]
        inputs.warnings += chosen.notes
        self._note_what_gave_nothing(chosen)
        inputs.files = [_with_usable_name(file, MAX_NAME_BYTES) for file in chosen.files]
        for source in chosen.sources:
            file = _with_usable_name(source.file, MAX_NAME_BYTES - _ROOM_FOR_PERMUTATIONS)
            if not file.problem:
                inputs.sources.append(source)
            elif file not in inputs.files:
                inputs.files.append(file)
        if self._options.is_tuned:
            inputs.tuned = find_choices(_files_of(chosen), self._options.tuning, is_local=self._is_local)
        return inputs

    def _note_what_gave_nothing(self, chosen: Selection) -> None:
        inputs = self.inputs
        origins = {file.origin for file in _files_of(chosen)}
        folders = {origin.rpartition(os.sep)[0] for origin in origins}
        folders.update([str(parent) for folder in folders for parent in Path(folder or os.sep).parents], [os.sep])
        for given, path in self._given.items():
            if path not in origins and path not in folders:
                inputs.notes.append(f"there is no .spv or .spvasm file in {given}, and no GLSL, HLSL or Slang shader")
        if not origins:
            skipped = [f"{files.example} is skipped, as {files.reason}" for files in inputs.skipped]
            raise RequestError("; ".join([*inputs.notes, *inputs.warnings[:3], *skipped]))
        for project in self._projects.loaded.values():
            # With only a part of the project given, most of its tables match nothing.
            if any(is_within(project.origin, path) for path in self._given.values()):
                where = as_name(os.path.basename(project.origin))
                inputs.warnings += [
                    f"{where}: the path {path[:200]!r} matches no file" for path in project.unused_paths()
                ]


def _files_of(chosen: Selection) -> list[InputFile]:
    return [*chosen.files, *(source.file for source in chosen.sources)]


def _with_usable_name(file: InputFile, max_bytes: int) -> InputFile:
    if len(file.name.encode()) <= max_bytes:
        return file
    return file._replace(relative=_shortened(file.name), problem=f"its name is longer than {max_bytes:,} bytes")


def _shortened(name: str) -> str:
    return name if len(name) <= 200 else f"{name[:100]}~{digest_of(name.encode())[:12]}~{name[-80:]}"


def _absolute(path: str) -> str:
    """`abspath` keeps the name of a link, but gets `link/..` wrong."""
    return disk.real_path(path) if ".." in path.split(os.sep) else os.path.abspath(path)


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _search(root: str, skipped: tuple[int, int] | None) -> list[InputFile]:
    """What was made from a folder is not among its inputs, even if it was written there."""
    files = list(_walk(root, skipped))
    folders = [os.path.dirname(file.path) for file in files if file.path.endswith(f"{os.sep}{RECORD_NAME}")]
    outputs = {path for folder in folders for path in outputs_made_from(root, folder)}
    return [file for file in files if file.path not in outputs]


def _walk(root: str, skipped: tuple[int, int] | None) -> Iterator[InputFile]:
    """Follows links, but not one that leads back to a folder it is in."""
    pending: list[tuple[str, str, frozenset[tuple[int, int]]]] = [(root, "", frozenset())]
    while pending:
        folder, prefix, ancestors = pending.pop()
        try:
            identity = _identity(folder)
            if prefix and (identity in ancestors or identity == skipped):
                continue
            entries = disk.entries(folder)
        except OSError as error:
            if not prefix:
                raise RequestError(f"cannot read {folder}: {error.strerror}") from error
            yield InputFile(folder, prefix[:-1], f"cannot list this folder: {error.strerror}")
            continue
        for name, is_folder, _ in entries:
            if not is_folder:
                yield InputFile(os.path.join(folder, name), prefix + name)
            elif name != INPUT_FOLDER:  # A failed gate left copies of shaders there.
                pending.append((os.path.join(folder, name), f"{prefix}{name}/", ancestors | {identity}))


def _first_clash(files: Sequence[InputFile]) -> str | None:
    first: dict[str, InputFile] = {}
    for file in files:
        if (other := first.setdefault(file.name, file)).path != file.path:
            return f"{other.origin} and {file.origin} would both be named {file.name}"
    return None
