"""Which `wavemill.toml` a file falls under, and which of its `[[shader]]` tables."""

from __future__ import annotations

import fnmatch
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from wavemill.inputs import disk
from wavemill.inputs.disk import CONFIG_NAME, config_in, folded
from wavemill.inputs.reading import Archive, InputFile, as_name, is_within
from wavemill.inputs.variants import check_none_is_dropped
from wavemill.model.buffers import Buffers, canonical_buffers
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.limits import MIB

if TYPE_CHECKING:
    from wavemill.inputs.config_file import ShaderRule, SourceDefaults, Variant

_MAX_WILDCARD_PATTERNS = 256


def folders_upwards(folder: str, top: str | None = None) -> Iterator[str]:
    """Up to `top`, or else to the root of the repository."""
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if folder in (top, parent) or (top is None and disk.exists(os.path.join(folder, ".git"))):
            return
        folder = parent


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


class Project:
    def __init__(self, path: str, archive: Archive | None, before_reading: Callable[[str], None]) -> None:
        from wavemill.inputs.config_file import load_config  # Brings in pydantic.

        before_reading(path)
        self._before_reading = before_reading
        self.variant_files: dict[str, list[Variant]] = {}
        self.buffer_files: dict[str, str] = {}
        """Paths by spelling."""
        self.folder = os.path.dirname(path)
        self.origin = InputFile(path, "", archive=archive).origin
        self.archive = archive
        self.config = load_config(path, as_name(self.origin))
        self._by_path: dict[str, list[int]] = defaultdict(list)
        self._globs: list[tuple[str, int]] = []
        self._unused: dict[str, str] = {}
        self._paths: list[frozenset[str]] = []
        for position, rule in enumerate(self.config.shader):
            patterns = {folded(posixpath.normpath(each.replace("\\", "/"))): each for each in as_list(rule.path)}
            self._paths.append(frozenset(patterns))
            for pattern, spelling in patterns.items():
                self._unused[pattern] = spelling
                self._by_path[pattern].append(position)
                if any(wildcard in pattern for wildcard in "*?["):
                    self._globs.append((pattern, position))
        if len(self._globs) > _MAX_WILDCARD_PATTERNS:
            raise TooLargeError(f"{as_name(self.origin)}: more than {_MAX_WILDCARD_PATTERNS} paths have wildcards")

    def rules_for(self, file: InputFile) -> tuple[list[ShaderRule], bool]:
        """In the order of the tables. Also says whether any gives the file's whole path."""
        if not self.config.shader:
            return [], False
        path = folded(os.path.relpath(file.path if self.archive else file.origin, self.folder))
        matches = [(path, position) for position in self._by_path.get(path, ())]
        is_exact = bool(matches)
        matches += [(glob, position) for glob, position in self._globs if _matches(path, glob)]
        for pattern, _ in matches:
            self._unused.pop(pattern, None)
        positions = sorted({position for _, position in matches})
        try:
            check_none_is_dropped([(at + 1, self._paths[at], self.config.shader[at]) for at in positions])
        except RequestError as error:
            raise RequestError(f"{as_name(self.origin)}: {file.name}: {error}") from error
        return [self.config.shader[position] for position in positions], is_exact

    def variants(self, rules: Sequence[ShaderRule]) -> list[Variant]:
        """Those of all the tables."""
        from wavemill.inputs.config_file import load_variants  # Brings in pydantic.

        found: list[Variant] = []
        for rule in rules:
            found += rule.variants
            if rule.variants_file is not None:
                if (path := self._resolve("variants file", rule.variants_file)) not in self.variant_files:
                    self._before_reading(path)
                    origin = InputFile(path, "", archive=self.archive).origin
                    self.variant_files[path] = load_variants(path, as_name(origin))
                found += self.variant_files[path]
        return found

    def buffers(self, table: ShaderRule | Variant) -> Buffers:
        given = canonical_buffers(table.buffers, table.push_constants)
        return {binding: [*map(self._buffer_file, spellings)] for binding, spellings in given.items()}

    def _buffer_file(self, spelling: str) -> str:
        if spelling not in self.buffer_files:
            path = self._resolve("buffer file", spelling)
            self.buffer_files[spelling] = disk.with_any_case(path) or path
        return self.buffer_files[spelling]

    def unused_paths(self) -> list[str]:
        return list(self._unused.values())

    def include_folders(self, table: SourceDefaults) -> list[str]:
        return [self._resolve("include folder", spelling) for spelling in as_list(table.include)]

    def _resolve(self, what: str, spelling: str) -> str:
        path = os.path.normpath(os.path.join(self.folder, spelling.replace("\\", "/")))
        if "\0" in path or (self.archive and not is_within(path, self.archive.folder)):
            raise RequestError(f"{as_name(self.origin)}: the {what} {spelling[:200]!r} is outside the submission")
        return path


def _matches(path: str, glob: str) -> bool:
    """`*` crosses folders, so `**/` differs only in that it may match none."""
    return fnmatch.fnmatchcase(path, glob) or ("**/" in glob and fnmatch.fnmatchcase(path, glob.replace("**/", "")))


class Projects:
    def __init__(self, given: str | None, *, is_local: bool) -> None:
        """`given` takes the place of the nearest file. Unless `is_local`, only archives' own files are read."""
        self.loaded: dict[str, Project] = {}
        self._is_local = is_local
        self._uploaded_bytes = 0
        self._config_in = cache(config_in)
        self._nearest = cache(self._find_nearest)
        self._given = None if given is None else self._load(os.path.abspath(given), None)
        if self._given and self._given.config == type(self._given.config)(**vars(self._given.config.policy)):
            self._given = None  # It holds only the gate's policy.

    def of(self, file: InputFile) -> Project | None:
        if self._given:
            return self._given
        if file.archive and (own := self._nearest(os.path.dirname(file.path), file.archive)):
            return own
        outermost = file.archive.origin if file.archive else file.path
        return self._nearest(os.path.dirname(outermost), None) if self._is_local else None

    def _find_nearest(self, folder: str, archive: Archive | None) -> Project | None:
        path = next(filter(None, map(self._config_in, folders_upwards(folder, archive and archive.folder))), None)
        return None if path is None or disk.is_folder(path) else self._load(path, archive)

    def _load(self, path: str, archive: Archive | None) -> Project:
        if path not in self.loaded:
            self.loaded[path] = Project(path, archive, self._count_upload)
        return self.loaded[path]

    def _count_upload(self, path: str) -> None:
        """They compress well, and all stay in memory, so a small archive could otherwise fill a server."""
        from wavemill.inputs.config_file import MAX_CONFIG_MIB  # Brings in pydantic.

        if self._is_local or not os.path.isfile(path):
            return
        self._uploaded_bytes += os.path.getsize(path)
        if self.loaded and self._uploaded_bytes > MAX_CONFIG_MIB * MIB:
            raise TooLargeError(
                f"the archive's {CONFIG_NAME} files and variants are together past the limit of {MAX_CONFIG_MIB} MiB"
            )
