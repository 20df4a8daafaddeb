"""The source jobs of a request: list them, find the SPIR-V that the cache has for them, and record them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from wavemill.inputs.sources.front_end import NO_FRONT_END, version_of
from wavemill.inputs.sources.includes import MAX_SOURCE_MIB
from wavemill.inputs.sources.permutations import axes_of, check_options, permutations
from wavemill.inputs.sources.recipes import Recipe, Unit
from wavemill.model.callers import Caller
from wavemill.model.errors import ModulesMissingError, RequestError, TooLargeError
from wavemill.model.limits import HIGHEST_MODULES_PER_RUN, MAX_NAME_BYTES, MIB, Limits
from wavemill.model.options import canonical_source_env
from wavemill.model.requests import RunRequest, SourceRef
from wavemill.model.text import check_label, check_module_name
from wavemill.store.database import Connection
from wavemill.store.queue.source_jobs import Translation, add_run_inputs, add_sources, find_translations
from wavemill.store.uploads import usable_sizes

MAX_NOTES = 100
MAX_NOTE_BYTES = 4000


class SourceJobs:
    def __init__(self, request: RunRequest, target_count: int, limits: Limits, *, takes_source: bool = False) -> None:
        """Checks the request's sources, and refuses too many permutations before it lists them."""
        _check_notes(request)
        self.recipes: dict[str, Recipe] = {}
        """By the job's name."""
        self.translations: dict[str, Translation] = {}
        """Likewise."""
        self.refs: dict[str, SourceRef] = {}
        self._request = request
        self._sources: dict[Unit, dict[str, Any]] = {}
        self._front_ends: Mapping[str, str] = {}
        considered = 0
        for source in request.sources:
            check_module_name(source.name)
            try:
                considered += check_options(source)
                if considered > HIGHEST_MODULES_PER_RUN:
                    raise TooLargeError(f"a run may have {HIGHEST_MODULES_PER_RUN:,} permutations before exclusions")
                unit = Unit.of(source, canonical_source_env(source.env or request.env), request.toolchain)
                if takes_source and unit.choice:
                    unit = replace(unit, front_end=NO_FRONT_END)
                self._sources[unit] = {"name": source.name, "digest": source.digest, "axes": axes_of(source) or None}
                for name, permutation in permutations(source):
                    if name in self.recipes:
                        raise RequestError(f"two jobs are named {name!r}")
                    self.recipes[name] = Recipe.of(unit, permutation)
                    self.refs[name] = source
                    limits.check_run_size(len(request.modules) + len(self.recipes), target_count)
            except RequestError as error:
                raise type(error)(f"{source.name}: {error}") from error

    @property
    def untranslated(self) -> dict[str, Recipe]:
        return {name: recipe for name, recipe in self.recipes.items() if name not in self.translations}

    def look_up(self, connection: Connection, caller: Caller, front_ends: Mapping[str, str], build: str | None) -> None:
        sizes = usable_sizes(connection, (digest for unit in self._sources for digest in unit.files.values()), caller)
        for unit, source in self._sources.items():
            if absent := [path for path, digest in unit.files.items() if digest not in sizes]:
                raise ModulesMissingError(f"{source['name']}: {absent[0]!r} has not been uploaded")
            if unit.includes and sum(map(sizes.__getitem__, unit.files.values())) > MAX_SOURCE_MIB * MIB:
                raise TooLargeError(f"{source['name']}: with its includes it is past the limit of {MAX_SOURCE_MIB} MiB")
        keys = {name: recipe.cache_key(front_ends, build) for name, recipe in self.recipes.items()}
        found = find_translations(connection, filter(None, keys.values()))
        self.translations = {name: found[key] for name, key in keys.items() if key and key in found}
        self._front_ends = front_ends

    def record(self, connection: Connection, run_id: int, names: Sequence[str], per_name: int, slots: int) -> None:
        """After the jobs, which are numbered in the order of `names`."""
        request = self._request
        if not (request.sources or request.skipped or request.notes):
            return
        add_run_inputs(connection, run_id, request, len(self.untranslated) * per_name, slots)
        first_jobs = {name: place * per_name + 1 for place, name in enumerate(names) if name in self.recipes}
        source_ids: dict[Unit, int] = {}
        for name, job_id in first_jobs.items():
            source_ids.setdefault(self.recipes[name].unit, job_id)

        def row(name: str, job_id: int) -> dict[str, Any]:
            recipe, translation = self.recipes[name], self.translations.get(name)
            return {
                "run_id": run_id,
                "job_id": job_id,
                "source_id": source_ids[recipe.unit],
                "permutation": recipe.permutation_json,
                "translation_key": translation and translation.key,
                "front_end": translation and version_of(recipe.unit.choice or "", self._front_ends),
                "ran_front_end": False,
            }

        rows = (row(name, first + offset) for name, first in first_jobs.items() for offset in range(per_name))
        add_sources(connection, run_id, source_ids, self._sources, rows)


def _check_notes(request: RunRequest) -> None:
    if max(len(request.notes), len(request.skipped)) > MAX_NOTES:
        raise TooLargeError(f"a run may have {MAX_NOTES} notes, and as many reasons for skipped files")
    for note in request.notes:
        check_label("note", note, MAX_NOTE_BYTES)
    for files in request.skipped:
        check_label("reason", files.reason, MAX_NOTE_BYTES)
        check_label("example", files.example, MAX_NAME_BYTES)
        if files.failed or not 0 < files.count < 2**31:
            raise RequestError("skipped files need a count of at least 1, and those that fail belong in `rejected`")
