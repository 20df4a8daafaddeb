"""Look into sources on this machine: what each is, and which files of the submission it may include."""

import os
import posixpath
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from wavec.serve.interface import known_format
from wavemill.inputs import disk
from wavemill.inputs.reading import InputFile, UnusableFileError, as_name, read_file
from wavemill.inputs.sources.includes import MAX_INCLUDE_DEPTH, MAX_SOURCE_MIB, follow_includes, spellings_in
from wavemill.inputs.sources.kinds import ENTRY_POINT_MARK, STAGE_PRAGMA, stage_in_name
from wavemill.inputs.sources.text import clean
from wavemill.model.errors import TooLargeError

_MAX_LOOKUPS = 20_000_000
_COST_OF_A_SEARCH = 20
"""In look-ups that the cache answers."""
_MAGIC_NUMBERS = (b"\x03\x02\x23\x07", b"\x07\x23\x02\x03")
_VERSION = re.compile(r"^(?:\*/)?[ \t]*#[ \t]*version\b", re.MULTILINE)
_MAIN = re.compile(r"\bmain\s*\(|\bSV_\w|\bnumthreads\b")
_ANCHOR = "/" + "_/" * 4 * MAX_INCLUDE_DEPTH
"""Names may start with `..`, and `relpath` needs folders to climb."""


class Scan(NamedTuple):
    problem: str | None = None
    is_spirv: bool = False
    is_binary: bool = False
    stage: str | None = None
    """From its name."""
    has_stage_pragma: bool = False
    """Only the preprocessor knows whether it counts."""
    has_marked_entry_point: bool = False
    has_version: bool = False
    has_main: bool = False
    spellings: Sequence[str] = ()


class Scanner:
    def __init__(self) -> None:
        self.scan = cache(_scan)
        self._real_path = cache(disk.real_path)
        self._listing = cache(disk.by_folded_name)
        self._search = lru_cache(maxsize=1 << 16)(self._search_afresh)
        self._lookups = 0

    def includes(
        self, file: InputFile, folders: Sequence[str], roots: Sequence[str]
    ) -> tuple[dict[str, str], list[str]]:
        """The paths of its includes by the names that a worker will ask for, and such names for `folders`.

        Only files under `roots` count, wherever links lead.
        """
        name_folder, real_folder = posixpath.dirname(file.name), os.path.dirname(file.path)
        real_roots = frozenset(map(self._real_path, roots))
        paths = {file.name: file.path}

        def first_present(names: list[str]) -> str | None:
            self._lookups += len(names)
            if self._lookups > _MAX_LOOKUPS:
                raise TooLargeError("the sources have too many includes to search for in one run; split it")
            if not (found := self._search(tuple(names), name_folder, real_folder, real_roots)):
                return None
            paths.setdefault(*found)
            return found[0]

        names = [
            posixpath.normpath(posixpath.join(name_folder, as_name(os.path.relpath(folder, real_folder))))
            for folder in folders
        ]
        reached = follow_includes(file.name, names, first_present, lambda name: self.scan(paths[name]).spellings)
        return {name: paths[name] for name in reached if name != file.name}, names

    def _search_afresh(
        self, names: tuple[str, ...], name_folder: str, real_folder: str, roots: frozenset[str]
    ) -> tuple[str, str] | None:
        """The first name that has a file, and its path. `name_folder` is the name of `real_folder`."""
        self._lookups += _COST_OF_A_SEARCH * len(names)
        for loosely in (False, True):
            for name in names:
                step = posixpath.relpath(_ANCHOR + name, _ANCHOR + name_folder)
                if path := self._find(os.path.normpath(os.path.join(real_folder, step)), roots, loosely):
                    return name, path
        return None

    def _find(self, path: str, roots: frozenset[str], loosely: bool) -> str | None:
        found = disk.with_any_case(path, self._listing) if loosely else path
        if found is None or "\0" in found or not disk.is_file(found):
            return None
        real = self._real_path(found)
        return None if roots.isdisjoint(map(str, Path(real).parents)) else found


def _scan(path: str) -> Scan:
    try:
        data = read_file(path, MAX_SOURCE_MIB)
        if data.startswith(_MAGIC_NUMBERS):
            return Scan(is_spirv=True)
        if problem := known_format(data):
            return Scan(problem=problem, stage=stage_in_name(path))
        if "\0" in (text := clean(data)):
            return Scan(is_binary=True)
    except UnusableFileError as error:
        return Scan(problem=str(error), stage=stage_in_name(path))
    return Scan(
        stage=stage_in_name(path),
        has_stage_pragma=bool(STAGE_PRAGMA.search(text)),
        has_marked_entry_point=bool(ENTRY_POINT_MARK.search(text)),
        has_version=bool(_VERSION.search(text)),
        has_main=bool(_MAIN.search(text)),
        spellings=spellings_in(text),
    )
