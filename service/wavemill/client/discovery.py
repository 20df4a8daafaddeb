"""Find the modules under the paths that the user gave, and name them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wavemill.errors import RequestError, TooLargeError
from wavemill.limits import HIGHEST_MODULES_PER_RUN
from wavemill.text import check_module_name

_SUFFIXES = (".spv", ".spvasm")


class InputFile(NamedTuple):
    path: str
    """Absolute."""
    relative: str
    """Its name as the file system spells it, which may not be Unicode."""
    problem: str | None = None

    @property
    def name(self) -> str:
        return os.fsencode(self.relative).decode(errors="backslashreplace")


@dataclass
class Inputs:
    files: list[InputFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the user should know, though the run can go ahead."""


def find_inputs(paths: Sequence[str], output_folder: str | None = None) -> Inputs:
    """A file in a folder is named by its path from that folder; a file given by itself, by its base name."""
    inputs = Inputs()
    found: dict[str, InputFile] = {}
    roots = []
    skipped = _identity(output_folder) if output_folder and os.path.isdir(output_folder) else None
    for given in paths:
        try:
            os.stat(given)
        except OSError as error:
            raise RequestError(f"cannot read {given}: {error.strerror}") from error
        path = _absolute(given)
        is_folder = os.path.isdir(path)
        roots.append(path if is_folder else os.path.dirname(path))
        empty = True
        for file in _walk(path, skipped) if is_folder else [InputFile(path, os.path.basename(path))]:
            empty = False
            found.setdefault(file.path, file)
            if len(found) > HIGHEST_MODULES_PER_RUN:
                raise TooLargeError(f"there are more modules than the limit of {HIGHEST_MODULES_PER_RUN:,} in one run")
        if empty:
            inputs.notes.append(f"there is no .spv or .spvasm file in {given}")
    if not found:
        raise RequestError("; ".join(inputs.notes))

    inputs.files = list(found.values())
    if clash := _first_clash(inputs.files):
        common = os.path.commonpath(roots)
        inputs.files = [file._replace(relative=os.path.relpath(file.path, common)) for file in inputs.files]
        inputs.notes.append(f"{clash}, so every module is named by its path from {common}")
        if clash := _first_clash(inputs.files):
            raise RequestError(f"{clash}; rename one")
    for file in inputs.files:
        check_module_name(file.name)
    return inputs


def _absolute(path: str) -> str:
    """`abspath` keeps the name of a link, but gets `link/..` wrong."""
    return os.path.realpath(path) if ".." in path.split(os.sep) else os.path.abspath(path)


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _walk(root: str, skipped: tuple[int, int] | None) -> Iterator[InputFile]:
    """Follows links, but not one that leads back to a folder it is in."""
    pending: list[tuple[str, str, frozenset[tuple[int, int]]]] = [(root, "", frozenset())]
    while pending:
        folder, prefix, ancestors = pending.pop()
        try:
            identity = _identity(folder)
            if prefix and (identity in ancestors or identity == skipped):
                continue
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            if not prefix:
                raise RequestError(f"cannot read {folder}: {error.strerror}") from error
            yield InputFile(folder, prefix[:-1], f"cannot list this folder: {error.strerror}")
            continue
        for entry in entries:
            if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():
                pending.append((entry.path, f"{prefix}{entry.name}/", ancestors | {identity}))
            elif entry.name.lower().endswith(_SUFFIXES):
                yield InputFile(entry.path, prefix + entry.name)


def _first_clash(files: Sequence[InputFile]) -> str | None:
    first: dict[str, InputFile] = {}
    for file in files:
        if (other := first.setdefault(file.name, file)) is not file:
            return f"{other.path} and {file.path} would both be named {file.name}"
    return None
