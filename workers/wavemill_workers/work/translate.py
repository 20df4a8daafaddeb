"""Make the SPIR-V of a chunk's source jobs: run the front end, then fix the specialization constants."""

import re
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from wavec.serve.interface import Failure, Phases, Specialize, decode_text
from wavemill.inputs.sources.front_end import find_front_end
from wavemill.inputs.sources.recipes import Recipe, Unit
from wavemill.model.requests import Permutation
from wavemill.store.blobs import get_blobs
from wavemill.store.database import Database
from wavemill.store.queue.cache import unshared_key
from wavemill.store.queue.results import Outcome
from wavemill.store.queue.source_jobs import find_translations
from wavemill.store.queue.translating import Translated, read_translation
from wavemill_workers.child.requests import RunFrontEnd
from wavemill_workers.processes.supervisor import Supervisor
from wavemill_workers.work.compile import check_build

_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|##")
_CONTINUATION = re.compile(r"\\(?:\r\n?|\n)")


class _Files(NamedTuple):
    unit: Unit
    data: dict[str, bytes]
    words: set[str]


class Translator:
    """It uses the worker's own child, whichever toolchain will optimise."""

    def __init__(self, database: Database, supervisor: Supervisor, recipes: Collection[Recipe]) -> None:
        self.fresh: dict[str, Outcome] = {}
        """Results to store, by key."""
        self._database = database
        self._supervisor = supervisor
        self._front_end = find_front_end() if any(recipe.unit.is_text for recipe in recipes) else None
        self.version = self._front_end.version if self._front_end else None
        """Of the front end, if any of the recipes needs one."""
        self._build = supervisor.hello().build
        self._files: _Files | None = None
        self._compiled: dict[str, Outcome] = {}
        keys = (recipe.cache_key(self.version, self._build) for recipe in recipes)
        with database.read() as connection:
            self._known = find_translations(connection, filter(None, keys))

    def translate(self, recipe: Recipe) -> Translated:
        version = self.version if recipe.unit.is_text else None
        key = recipe.cache_key(version, self._build)
        assert key
        if key in self._known:
            return Translated(key, version)
        files = self._load(recipe.unit)
        outcome, has_run = Outcome(output=files.data[recipe.unit.digest]), False
        if version:
            outcome, has_run = self._compile(files, recipe.defines, version)
        if outcome.output is not None and (recipe.constants or not version):
            outcome = self._specialize(files, recipe.constants, outcome)
        return Translated(self.add(outcome, key), version, has_run)

    def add(self, outcome: Outcome, key: str | None = None) -> str:
        key = key if key and outcome.repeatable else unshared_key()
        self.fresh[key] = outcome
        return key

    def _load(self, unit: Unit) -> _Files:
        if self._files is None or self._files.unit is not unit:
            with self._database.read() as connection:
                data = get_blobs(connection, unit.files.values())
            texts = (_CONTINUATION.sub("", decode_text(content)) for content in data.values() if unit.is_text)
            self._files = _Files(unit, data, {word[0] for text in texts for word in _WORD.finditer(text)})
        return self._files

    def _compile(self, files: _Files, defines: Mapping[str, str], version: str) -> tuple[Outcome, bool]:
        """Also says whether the front end had to run."""
        defines = _mentioned(defines, files.words)
        key = files.unit.front_end_key(defines, version)
        if outcome := self._compiled.get(key) or read_translation(self._database, key):
            self._compiled[key] = outcome
            return outcome, False
        assert self._front_end
        # The folder is the worker's to remove, since the child may be killed.
        with tempfile.TemporaryDirectory(prefix="wavemill-") as folder:
            unit = files.unit
            request = RunFrontEnd(
                program=self._front_end.program,
                is_glslc=self._front_end.is_glslc,
                folder=folder,
                seconds=self._supervisor.limits.seconds,
                path=unit.path,
                files=unit.files,
                sizes={digest: len(content) for digest, content in files.data.items()},
                include_folders=unit.include_folders,
                defines=defines,
                env=unit.env,
                language=unit.language,
                stage=unit.stage,
                entry_point=unit.entry_point,
            )
            outcome = self._compiled[key] = self._ask(request, b"".join(files.data.values()))
        if outcome.repeatable:
            self.add(outcome, key)
        return outcome, True

    def _specialize(self, files: _Files, constants: Permutation, before: Outcome) -> Outcome:
        assert before.output is not None
        request = Specialize(
            format="spvasm" if files.unit.language == "spvasm" else "spv",
            env=files.unit.env,
            constants=constants,
            # The source may declare these under a condition.
            optional=[name for name in constants if ("constant_id" if name.isdigit() else name) in files.words],
        )
        after = self._ask(request, before.output)
        if after.failure:
            return after
        phases = Phases(
            name=before.phases.name + after.phases.name, seconds=before.phases.seconds + after.phases.seconds
        )
        return replace(after, phases=phases, seconds=sum(phases.seconds))

    def _ask(self, request: RunFrontEnd | Specialize, payload: bytes) -> Outcome:
        reply = self._supervisor.ask(request, payload, Phases)
        check_build(self._build, reply.compiler.build)
        if isinstance(reply.record, Failure):
            return Outcome(failure=reply.record)
        return Outcome(output=reply.output, seconds=sum(reply.record.seconds), phases=reply.record)


def _mentioned(defines: Mapping[str, str], words: set[str]) -> dict[str, str]:
    """A define that nothing names cannot matter, unless pasted tokens spell it."""
    in_values = set(_WORD.findall(" ".join(defines.values())))
    if "##" in words or "##" in in_values:
        return dict(defines)
    named = {name: name.partition("(")[0] for name in defines}
    return {name: defines[name] for name, word in named.items() if word in words or word in in_values}
