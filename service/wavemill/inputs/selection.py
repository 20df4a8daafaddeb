"""Decide which of the files found are jobs, and with what options."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from wavec.serve.interface import is_assembly
from wavemill.inputs import disk
from wavemill.inputs.containers import is_container
from wavemill.inputs.disk import CONFIG_NAME, TUNING_NAME, folded
from wavemill.inputs.projects import Project, Projects
from wavemill.inputs.reading import InputFile, as_name
from wavemill.inputs.scanning import Scan, Scanner
from wavemill.inputs.sources.kinds import HEADER_SUFFIXES, NO_STAGE, SOURCE_SUFFIXES, language_of, stage_in_name
from wavemill.inputs.sources.permutations import axes_of, check_exclusions, check_options
from wavemill.inputs.variants import as_variant
from wavemill.model.buffers import files_of
from wavemill.model.errors import RequestError, TooLargeError
from wavemill.model.naming import possible_sources
from wavemill.model.requests import Language, SourceRef, Value

if TYPE_CHECKING:
    from wavemill.inputs.config_file import ShaderRule, Variant

MODULE_SUFFIXES = (".spv", ".spvasm")
_MAX_ENTRY_POINTS = 256
_MAX_SETTINGS = 2_000_000
_BUILT = "its source lies beside it, and is compiled in its place"
_TOLD_TO_SKIP = f"{CONFIG_NAME} says to skip it"
_NO_SHADER = "its name is no shader's"
EXPECTED_SKIPS = (_BUILT, _TOLD_TO_SKIP, _NO_SHADER)
"""The reasons that never mean a shader is missing by mistake."""


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """What the command line says about sources."""

    include_folders: Sequence[str] = ()
    defines: dict[str, Value] = field(default_factory=dict)
    stage: str | None = None
    entry_point: str | None = None
    language: Language | None = None
    config: str | None = None
    tuning: str | None = None
    """In place of the nearest file of choices."""
    is_tuned: bool = True
    debug_info: bool = False
    warnings_as_errors: bool = False

    def __post_init__(self) -> None:
        if self.language not in (None, "glsl", "hlsl", "slang"):
            raise RequestError(f"unknown language {self.language!r}; choose glsl, hlsl or slang")
        for folder in self.include_folders:
            if not disk.is_folder(folder):
                raise RequestError(f"the include folder {folder} does not exist")
        check_options(
            SourceRef(name="", digest="", stage=self.stage, entry_point=self.entry_point, defines=self.defines)
        )


class LocalSource(NamedTuple):
    file: InputFile
    options: SourceRef
    """With no digests yet: `includes` has paths on this machine."""
    default_env: str | None
    """For a run that names none."""


@dataclass
class Selection:
    files: list[InputFile] = field(default_factory=list)
    """Modules, and the files that are rejected."""
    sources: list[LocalSource] = field(default_factory=list)
    skipped: dict[str, list[str]] = field(default_factory=dict)
    """Names by reason."""
    notes: list[str] = field(default_factory=list)

    def skip(self, reason: str, name: str) -> None:
        self.skipped.setdefault(reason, []).append(name)


class _Candidate(NamedTuple):
    source: LocalSource
    is_listed: bool
    """Whether the command line or a table names this very file."""


class Selector:
    def __init__(self, options: SourceOptions, projects: Projects, roots: Sequence[str]) -> None:
        """`roots` are the folders that were given, and those of the files that were."""
        self._options = options
        self._projects = projects
        self._folders = [os.path.abspath(folder) for folder in options.include_folders]
        self._roots = roots
        self._scanner = Scanner()
        self._settings = 0

    def select(self, files: Sequence[InputFile]) -> Selection:
        chosen = Selection()
        built = cache(lambda: {path for file in files for path in possible_sources(file.path)})
        self._settings = 0
        texts: list[tuple[InputFile, Project | None, list[ShaderRule], bool]] = []
        others: dict[str, tuple[str, str]] = {}
        for file in files:
            suffix = file.relative.lower()
            is_module = suffix.endswith(MODULE_SUFFIXES)
            is_hidden = not (is_module or file.is_named or file.problem) and "/." in f"/{file.relative}"
            if is_hidden and not (suffix.endswith(SOURCE_SUFFIXES) and file.path.lower() in built()):
                continue  # As all of .git is.
            project = None if file.problem else self._projects.of(file)
            rules, is_exact = project.rules_for(file) if project else ([], False)
            if rules and _last(rules, "skip") and not file.is_named:
                others[file.path] = _TOLD_TO_SKIP, file.name
            elif file.problem:
                chosen.files.append(file)
            elif not is_module and self._is_text(file, rules):
                texts.append((file, project, rules, is_exact))
            elif is_module or file.is_named:
                self._add_module(chosen, file, project, rules)
            elif not suffix.endswith((*HEADER_SUFFIXES, CONFIG_NAME, TUNING_NAME)):
                reason = "an archive in an archive is not unpacked" if is_container(suffix) else _NO_SHADER
                others[file.path] = reason, file.name
        included = self._add_texts(chosen, texts) if texts else set()
        for each in self._projects.loaded.values():
            included.update(each.variant_files, each.buffer_files.values())
        _skip_built_modules(chosen)
        for path, (reason, name) in others.items():
            if path not in included:
                chosen.skip(reason, name)
        return chosen

    def is_skipped(self, file: InputFile) -> bool:
        project = self._projects.of(file)
        return bool(project and not file.is_named and _last(project.rules_for(file)[0], "skip"))

    def _is_text(self, file: InputFile, rules: Sequence[ShaderRule]) -> bool:
        name, options = file.relative.lower(), self._options
        if name.endswith(SOURCE_SUFFIXES):
            return True
        if file.is_named and (options.language or options.stage or name.endswith(HEADER_SUFFIXES)):
            return True
        return bool(rules and _last(rules, "stage")) and not name.endswith((CONFIG_NAME, TUNING_NAME))

    def _add_module(
        self, chosen: Selection, file: InputFile, project: Project | None, rules: Sequence[ShaderRule]
    ) -> None:
        constants, variants = _merged(rules, "constants"), project.variants(rules) if project and rules else []
        if any(variant.defines or variant.stage or variant.entry_point for variant in variants):
            variants = []  # They are for the sources that the same pattern takes in.
        if not rules:
            chosen.files.append(file)
        elif not (constants or variants):
            chosen.files.append(self._with_rules(file, project, rules))
        else:
            # A table whose pattern also takes in sources may have a matrix, and exclusions that speak of it.
            matrix = _merged(rules, "matrix")
            exclude = [each for rule in rules for each in rule.exclude if matrix.keys().isdisjoint(each)]
            language: Language = "spvasm" if is_assembly(file.name) else "spv"
            options = SourceRef(name=file.name, digest="", language=language, constants=constants, exclude=exclude)
            self._check(options, project)
            chosen.sources += self._variants(
                LocalSource(self._with_rules(file, project, rules), options, None), variants, project
            )

    def _add_texts(
        self, chosen: Selection, texts: Sequence[tuple[InputFile, Project | None, list[ShaderRule], bool]]
    ) -> set[str]:
        """Returns the paths of the files that are included."""
        modules = [*chosen.files, *(source.file for source in chosen.sources)]
        built = {path for module in modules for path in possible_sources(module.path)}
        candidates = []
        for file, project, rules, is_exact in texts:
            if self._scanner.scan(file.path).is_spirv:
                self._add_module(chosen, file, project, rules)
            else:
                candidates += [
                    _Candidate(source, file.is_named or is_exact) for source in self._sources(file, project, rules)
                ]
        included = {path for candidate in candidates for path in candidate.source.options.includes.values()}
        for source, is_listed in candidates:
            file, options = source.file, source.options
            scan = self._scanner.scan(file.path)
            scans = [scan, *map(self._scanner.scan, options.includes.values())]
            has_stage = bool(options.stage or options.default_stage or scan.stage)
            has_stage = has_stage or any(each.has_stage_pragma for each in scans)
            has_stage = has_stage or _marks_entry_points(source, scan)
            if not is_listed and _is_for_including(source, scan, file.path in included):
                continue
            # If it were skipped, the module beside it would pass in its place.
            must_compile = is_listed or file.path.lower() in built
            if scan.is_binary and not must_compile:
                chosen.skip("it is not text in UTF-8, or in UTF-16 with a byte order mark", file.name)
            elif not has_stage and not must_compile:
                chosen.skip(scan.problem or NO_STAGE, file.name)
            elif scan.problem or not (has_stage or scan.is_binary):
                chosen.files.append(file._replace(problem=scan.problem or NO_STAGE))
            else:
                chosen.sources.append(source)
                overridden = options.matrix.keys() & self._options.defines
                chosen.notes += [f"the matrix of {file.name} overrides -D {name}" for name in sorted(overridden)]
        chosen.files = list({file.path: file for file in chosen.files}.values())
        return included

    def _sources(self, file: InputFile, project: Project | None, rules: Sequence[ShaderRule]) -> list[LocalSource]:
        """One for each variant of each entry point that the tables name."""
        entry_points = list(dict.fromkeys(rule.entry_point for rule in rules if rule.entry_point))
        if len(entry_points) > _MAX_ENTRY_POINTS:
            raise TooLargeError(f"{file.name} has more entry points than the limit of {_MAX_ENTRY_POINTS}")
        by_name = {file.name: rules}
        if len(entry_points) > 1:
            by_name = {f"{file.name}@{at}": [r for r in rules if r.entry_point in (None, at)] for at in entry_points}
        sources = []
        for name, its_rules in by_name.items():
            variants = project.variants(its_rules) if project else []
            sources += self._variants(self._source(name, file, project, its_rules), variants, project)
        return sources

    def _variants(self, source: LocalSource, variants: Sequence[Variant], project: Project | None) -> list[LocalSource]:
        if not (variants and project):
            return [source]
        for name, uses in Counter(folded(variant.name) for variant in variants).most_common(1):
            if uses > 1:
                raise RequestError(f"{as_name(project.origin)}: {source.file.name} has {uses} variants named {name!r}")
        made = []
        for variant in variants:
            constants = {**(source.file.pipeline_constants or {}), **variant.pipeline_constants}
            buffers = (source.file.buffers or {}) | project.buffers(variant)
            self._count_settings(len(constants) + len(files_of(buffers)))
            file = source.file._replace(
                env=variant.env or source.file.env, pipeline_constants=constants or None, buffers=buffers or None
            )
            made.append(source._replace(file=file, options=as_variant(source.options, variant)))
            self._check(made[-1].options, project)
        return made

    def _source(self, name: str, file: InputFile, project: Project | None, rules: Sequence[ShaderRule]) -> LocalSource:
        given = self._options
        tables = [project.config.sources, *rules] if project else []
        folders = [*self._folders]
        if project:
            folders += [folder for table in reversed(tables) for folder in project.include_folders(table)]
        folders = list(dict.fromkeys(folders))
        if file.archive:
            roots = [file.archive.folder]
        else:
            roots = [*self._roots, os.path.dirname(disk.real_path(file.path)), *([project.folder] if project else [])]
        includes, folder_names = self._scanner.includes(file, folders, [*roots, *folders])
        language = _last(rules, "language") or given.language or language_of(file.name)
        options = SourceRef(
            name=name,
            digest="",
            path=file.name,
            language=language,
            stage=_last(rules, "stage"),
            default_stage=given.stage,
            entry_point=_last(rules, "entry_point") or given.entry_point if language != "glsl" else None,
            includes=includes,
            include_folders=folder_names if includes else [],
            defines={**_merged(tables, "defines"), **given.defines},
            matrix=_merged(rules, "matrix"),
            constants=_merged(rules, "constants"),
            exclude=[each for rule in rules for each in rule.exclude],
            front_end=_last(rules, "front_end"),
            front_end_flags=_last(rules, "front_end_flags"),
            debug_info=given.debug_info,
            warnings_as_errors=given.warnings_as_errors,
        )
        self._check(options, project)
        return LocalSource(self._with_rules(file, project, rules), options, tables[0].env if tables else None)

    def _with_rules(self, file: InputFile, project: Project | None, rules: Sequence[ShaderRule]) -> InputFile:
        constants = _merged(rules, "pipeline_constants")
        buffers = {key: paths for rule in rules if project for key, paths in project.buffers(rule).items()}
        self._count_settings(len(constants) + len(files_of(buffers)))
        return file._replace(env=_last(rules, "env"), pipeline_constants=constants or None, buffers=buffers or None)

    def _count_settings(self, count: int) -> None:
        # A few lines of a table can apply to every file, so a small archive could ask for any amount of memory.
        self._settings += count
        if self._settings > _MAX_SETTINGS:
            raise TooLargeError(
                f"the sources of one run may have {_MAX_SETTINGS:,} includes, defines and values in all"
            )

    def _check(self, options: SourceRef, project: Project | None) -> None:
        values = sum(map(len, axes_of(options).values()))
        self._count_settings(1 + len(options.includes) + len(options.defines) + len(options.exclude) + values)
        try:
            check_options(options)
            check_exclusions(options)
        except RequestError as error:
            where = f"{as_name(project.origin)}: " if project else ""
            raise type(error)(f"{where}{options.name}: {error}") from error


def _marks_entry_points(source: LocalSource, scan: Scan) -> bool:
    return scan.has_marked_entry_point and source.options.language != "glsl"


def _is_for_including(source: LocalSource, scan: Scan, is_included: bool) -> bool:
    """A whole shader has a `#version` or, in HLSL and Slang, something like an entry point."""
    if _marks_entry_points(source, scan):
        return False
    is_hlsl = source.options.language != "glsl"
    is_whole = scan.has_main if is_hlsl else scan.has_version
    has_own_stage = scan.stage or scan.has_stage_pragma
    given_stage = source.options.stage or source.options.default_stage
    if is_included:
        return not (is_whole and (has_own_stage or (given_stage and not is_hlsl)))
    return not (is_whole or scan.has_main or has_own_stage or stage_in_name(source.file.name) or scan.problem)


def _skip_built_modules(chosen: Selection) -> None:
    """A module beside its source may be older than it, so the source is the job, even if it cannot be read."""
    sources = {
        source.file.path.lower() for source in chosen.sources if source.options.language not in ("spv", "spvasm")
    }
    unusable = (file.path.lower() for file in chosen.files if file.problem)
    sources.update(path for path in unusable if path.endswith(SOURCE_SUFFIXES))
    if not sources:
        return
    files = [*chosen.files, *(source.file for source in chosen.sources)]
    built = {file.path: file.name for file in files if not sources.isdisjoint(possible_sources(file.path))}
    for name in built.values():
        chosen.skip(_BUILT, name)
    chosen.files = [file for file in chosen.files if file.path not in built]
    chosen.sources = [source for source in chosen.sources if source.file.path not in built]


def _last(rules: Sequence[ShaderRule], key: str) -> Any:
    return next((value for rule in reversed(rules) if (value := getattr(rule, key)) is not None), None)


def _merged(tables: Sequence[object], key: str) -> dict[str, Any]:
    return {name: value for table in tables for name, value in getattr(table, key).items()}


def parse_defines(spellings: Sequence[str]) -> dict[str, Value]:
    """As for glslc, a name with no value is defined as nothing."""
    return {name.strip(): value for name, _, value in (spelling.partition("=") for spelling in spellings)}
