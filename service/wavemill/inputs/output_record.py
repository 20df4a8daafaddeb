"""The record, kept in an output folder, of the files that commands wrote there.

It has a line of JSON for each command, followed by one for each of its files. Anyone may have edited it, so a line
that is not understood is dropped, and none is believed without looking at the file.
"""

import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from wavemill.inputs import disk
from wavemill.inputs.reading import is_within

RECORD_NAME = ".wavemill-outputs"


class Command(NamedTuple):
    project: str
    commit: str
    roots: frozenset[str] = frozenset()
    """The paths that `run` was given. `fetch` has none."""


class Entry(NamedTuple):
    command: Command
    path: str
    """From the output folder."""
    name: str
    target: str | None
    digest: str | None
    """None for a fetched job that failed, which only shows what shaders its run had."""
    root: str = ""
    origin: str = ""
    """The input file, which was found under `root`."""


class OutputRecord:
    """Paths of inputs are absolute here and relative on disk, so that a checkout can move."""

    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder)
        self.path = os.path.join(self.folder, RECORD_NAME)
        self._relative_folder = cache(lambda path: os.path.relpath(path, self.folder))
        self._real_path = cache(os.path.realpath)

    def read(self) -> list[Entry]:
        with suppress(FileNotFoundError):
            if stat.S_ISREG(os.lstat(self.path).st_mode):
                with open(self.path, "rb") as lines:
                    return list(self._entries(lines))
        return []

    def encode(self, entries: Iterable[Entry], after: Command | None = None) -> bytes:
        """`after` is the command of the line before."""
        lines: list[object] = []
        for entry in entries:
            if entry.command is not after:
                after = entry.command
                roots = sorted(map(self._relative, after.roots))
                lines.append({"project": after.project, "commit": after.commit, "roots": roots})
            lines.append([*entry[1:5], self._relative(entry.root), self._relative(entry.origin)])
        return "".join(json.dumps(line) + "\n" for line in lines).encode()

    def locate(self, entry: Entry) -> str | None:
        """Where its file is, if that is inside the folder wherever links lead."""
        folder, base = os.path.split(os.path.join(self.folder, entry.path))
        path = os.path.join(self._real_path(folder), base)
        return path if is_within(os.path.dirname(path), self.folder) and os.path.lexists(path) else None

    def _entries(self, lines: Iterable[bytes]) -> Iterator[Entry]:
        command = None
        for line in lines:
            try:
                match json.loads(line):
                    case {"project": str(project), "commit": str(commit), "roots": list(roots)}:
                        command = Command(project, commit, frozenset(self._absolute(str(root)) for root in roots))
                    case [str(path), str(name), str() | None as target, str() | None as digest, str(root), str(origin)]:
                        if command:
                            inputs = self._absolute(root), self._absolute(origin)
                            yield Entry(command, _usable(path), name, target, digest, *inputs)
                    case _:
                        command = None
            except (ValueError, RecursionError):
                command = None  # It may have been a command's line, and what follows is not the last one's.

    def _relative(self, path: str) -> str:
        folder, base = os.path.split(path)
        return path and f"{self._relative_folder(folder)}/{base}"

    def _absolute(self, path: str) -> str:
        return path and os.path.normpath(os.path.join(self.folder, _usable(path)))


def _usable(path: str) -> str:
    if b"\0" in os.fsencode(path):
        raise ValueError("no path holds a NUL")
    return path


def is_unchanged(path: str, entry: Entry) -> bool:
    return stat.S_ISREG(os.lstat(path).st_mode) and disk.content(path) == entry.digest


def outputs_made_from(root: str, folder: str) -> Iterator[str]:
    """The files in `folder` that `run` made from the input `root`, and that nobody has changed."""
    record, real_path = OutputRecord(folder), cache(disk.real_path)
    disk.content(record.path)  # So that a change to it is noticed.
    with suppress(OSError):
        for entry in record.read():
            if entry.root and real_path(entry.root) == real_path(root):
                if (path := record.locate(entry)) and is_unchanged(path, entry):
                    yield os.path.join(folder, entry.path)
