"""Everything that decides the SPIR-V of a source job, and the cache keys that follow from it."""

import json
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from wavemill.inputs.sources.front_end import choice_for, version_of
from wavemill.inputs.sources.includes import MAX_INCLUDE_FOLDERS, MAX_INCLUDES
from wavemill.inputs.sources.kinds import canonical_stage, language_of
from wavemill.inputs.sources.permutations import spelling_of
from wavemill.model.digests import digest_of
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.limits import MAX_NAME_BYTES
from wavemill.model.requests import Language, Permutation, SourceRef, Value
from wavemill.model.text import check_label

_REVISION = 4
"""Raise it when the same recipe and front end would give other SPIR-V, as after a change of flags."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Unit:
    """What the permutations of a source share."""

    path: str
    digest: str
    env: str | None
    language: Language
    stage: str | None
    entry_point: str | None
    includes: dict[str, str]
    include_folders: list[str]
    defines: dict[str, Value]
    constants: list[str]
    """The axes that are no defines."""
    front_end: str | None = None
    front_end_flags: list[str] = field(default_factory=list)
    debug_info: bool = False
    warnings_as_errors: bool = False
    default_stage: str | None = None
    toolchain: str | None = None
    """The run's, if that is a front end which compiles it."""

    @classmethod
    def of(cls, source: SourceRef, env: str | None, toolchain: str | None = None) -> "Unit":
        for what, count, limit in (
            ("includes", len(source.includes), MAX_INCLUDES),
            ("include folders", len(source.include_folders), MAX_INCLUDE_FOLDERS),
        ):
            if count > limit:
                raise TooLargeError(f"{count:,} {what} are more than the limit of {limit:,}")
        path = _relative(source.name if source.path is None else source.path)
        choice = choice_for(language_in(source), source.front_end, toolchain)
        return cls(
            path=path,
            toolchain=toolchain if choice == toolchain else None,
            digest=source.digest,
            env=env,
            language=language_in(source),
            stage=source.stage and canonical_stage(source.stage),
            entry_point=source.entry_point,
            includes={_relative(name): digest for name, digest in source.includes.items()},
            include_folders=[_relative(folder) for folder in source.include_folders],
            defines=source.defines,
            constants=sorted(source.constants),
            front_end=source.front_end,
            front_end_flags=source.front_end_flags or [],
            debug_info=source.debug_info,
            warnings_as_errors=source.warnings_as_errors,
            default_stage=source.default_stage and canonical_stage(source.default_stage),
        )

    @property
    def choice(self) -> str | None:
        """Of a front end, if it needs one."""
        return choice_for(self.language, self.front_end, self.toolchain)

    @property
    def files(self) -> dict[str, str]:
        return {**self.includes, self.path: self.digest}

    def as_json(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def key(self) -> str:
        return _key(self.as_json())

    def front_end_key(self, defines: Mapping[str, str], front_end: str) -> str:
        """For the front end's own output, which permutations share if they differ in constants or unused defines."""
        return _key(self._files_key, defines, front_end)

    @cached_property
    def _files_key(self) -> str:
        return _key({**self.as_json(), "defines": None, "constants": None})


class Recipe(NamedTuple):
    unit: Unit
    permutation_json: str

    @classmethod
    def of(cls, unit: Unit, permutation: Permutation) -> "Recipe":
        return cls(unit, json.dumps(permutation, sort_keys=True))

    @property
    def constants(self) -> Permutation:
        return {name: value for name, value in json.loads(self.permutation_json).items() if name in self.unit.constants}

    @property
    def varied_defines(self) -> Permutation:
        chosen = json.loads(self.permutation_json)
        return {name: value for name, value in chosen.items() if name not in self.unit.constants}

    @property
    def defines(self) -> dict[str, str]:
        return as_defines({**self.unit.defines, **self.varied_defines})

    def cache_key(self, front_ends: Mapping[str, str], build: str | None) -> str | None:
        """None if a tool that has a say is unknown. `build` is that of the wavec which assembles and specializes."""
        tools = [version_of(self.unit.choice, front_ends)] if self.unit.choice else []
        if self.unit.constants or not self.unit.choice:
            tools.append(build)
        return _key(self.unit.key, self.permutation_json, tools) if all(tools) else None


def as_defines(values: Mapping[str, Value]) -> dict[str, str]:
    """As the preprocessor gets them."""
    given = sorted(values.items())
    return {name: "1" if value is True else spelling_of(value) for name, value in given if value is not False}


def language_in(source: SourceRef) -> Language:
    return source.language or language_of(source.name if source.path is None else source.path)


def _relative(path: str) -> str:
    check_label("path", path, MAX_NAME_BYTES)
    if path.startswith("/"):
        raise RequestError(f"the path {path[:80]!r} must be relative")
    return posixpath.normpath(path)


def _key(*parts: object) -> str:
    return digest_of(json.dumps(["source", _REVISION, *parts], sort_keys=True).encode())
