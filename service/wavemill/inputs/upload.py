"""Read the input files a batch at a time, and send the store only what it lacks."""

import os
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from wavec.serve.interface import PUSH_CONSTANTS, is_lfs_pointer, known_format
from wavemill.inputs.discovery import Inputs
from wavemill.inputs.environments import Environments
from wavemill.inputs.reading import InputFile, UnusableFileError, as_name, read_file
from wavemill.inputs.selection import LocalSource
from wavemill.inputs.sources.includes import MAX_SOURCE_MIB
from wavemill.model.buffers import MAX_BUFFER_MIB, MAX_BUFFERS, files_of
from wavemill.model.digests import digest_of
from wavemill.model.limits import MAX_MODULES_PER_UPLOAD, MIB, TRANSFER_BYTES, Limits
from wavemill.model.requests import ModuleRef, PipelineRef, RejectedFile, SourceRef
from wavemill.model.text import storable

_NOTES_KEPT = 50
_NOTE_LENGTH = 600


class ModuleStore(Protocol):
    @property
    def limits(self) -> Limits: ...

    def missing_modules(self, digests: Sequence[str]) -> list[str]: ...

    def add_modules(self, modules: Sequence[bytes]) -> None: ...


@dataclass
class Uploaded:
    modules: list[ModuleRef] = field(default_factory=list)
    sources: list[SourceRef] = field(default_factory=list)
    rejected: list[RejectedFile] = field(default_factory=list)
    pipelines: list[PipelineRef] = field(default_factory=list)
    sent: int = 0
    """Distinct files that the store lacked."""


def upload_files(
    store: ModuleStore, inputs: Inputs, environments: Environments, on_progress: Callable[[int], None]
) -> Uploaded:
    uploaded = Uploaded()
    sender = _Sender(store)
    items: list[InputFile | LocalSource] = [*inputs.files, *inputs.sources]
    for count, item in enumerate(items, 1):
        if isinstance(item, LocalSource):
            name, env = item.options.name, environments.for_source(item.file.name, item.file.env, item.default_env)
        else:
            name, env = item.name, environments.for_file(item.name, item.env)
        try:
            if isinstance(item, LocalSource):
                uploaded.sources.append(replace(sender.add_source(item), env=env, **sender.add_settings(item.file)))
            else:
                digest = sender.add_shader(item)
                uploaded.modules.append(ModuleRef(name=name, digest=digest, env=env, **sender.add_settings(item)))
        except UnusableFileError as error:
            uploaded.rejected.append(RejectedFile(name=name, reason=str(error)))
        if count % 1000 == 0:
            on_progress(count)
    if inputs.pipelines:
        uploaded.pipelines = _upload_pipelines(sender, inputs, {module.name for module in uploaded.modules})
    sender.flush()
    uploaded.sent = sender.sent
    return uploaded


def _upload_pipelines(sender: "_Sender", inputs: Inputs, module_names: set[str]) -> list[PipelineRef]:
    names = {file.origin: file.name for file in inputs.files if file.name in module_names}
    pipelines: dict[str, PipelineRef] = {}
    incomplete = 0
    for pipeline in inputs.pipelines:
        modules = [names[origin] for origin in pipeline.modules if origin in names]
        if len(modules) < len(pipeline.modules):
            incomplete += 1
        elif (name := posixpath.join(posixpath.dirname(modules[0]), pipeline.name)) not in pipelines:
            pipelines[name] = PipelineRef(name=name, digest=sender.add_description(pipeline.path), modules=modules)
    if incomplete:
        inputs.warnings.append(
            f"pipelines with a module that is skipped, empty or permuted are left out: {incomplete:,}"
        )
    return list(pipelines.values())


class _Sender:
    def __init__(self, store: ModuleStore) -> None:
        self.sent = 0
        self._store = store
        self._max_mib = min(store.limits.module_mib, store.limits.request_mib)
        self._batch: dict[str, bytes] = {}
        self._batch_bytes = 0
        self._includes: dict[str, tuple[str, int]] = {}
        """Digests and sizes by path."""
        self._buffers: dict[str, tuple[str, int]] = {}
        """Likewise."""

    def add_shader(self, file: InputFile) -> str:
        return self._add(self._read_shader(file))

    def add_source(self, source: LocalSource) -> SourceRef:
        data = self._read_shader(source.file)
        includes = {name: self._add_include(name, path) for name, path in source.options.includes.items()}
        if includes and len(data) + sum(size for _, size in includes.values()) > MAX_SOURCE_MIB * MIB:
            raise UnusableFileError(f"with its includes it is past the limit of {MAX_SOURCE_MIB} MiB")
        digests = {name: digest for name, (digest, _) in includes.items()}
        return replace(source.options, digest=self._add(data), includes=digests)

    def add_settings(self, file: InputFile) -> dict[str, Any]:
        """The fields that modules and sources both take from `wavemill.toml`."""
        if len(paths := files_of(file.buffers)) > MAX_BUFFERS:
            raise UnusableFileError(f"its {len(paths):,} buffers are more than the limit of {MAX_BUFFERS}")
        size = 0
        for path in paths:
            size += self._add_buffer(file, path)
            if size > MAX_BUFFER_MIB * MIB:
                raise UnusableFileError(f"its buffers are together past the limit of {MAX_BUFFER_MIB} MiB")
        digests = {key: [self._buffers[path][0] for path in paths] for key, paths in (file.buffers or {}).items()}
        (push_constants,) = digests.pop(PUSH_CONSTANTS, [None])
        return {
            "pipeline_constants": file.pipeline_constants,
            "buffers": digests or None,
            "push_constants": push_constants,
        }

    def add_description(self, path: str) -> str:
        return self._add(Path(path).read_bytes())

    def flush(self) -> None:
        if self._batch and (missing := self._store.missing_modules(list(self._batch))):
            self._store.add_modules([self._batch[digest] for digest in missing])
            self.sent += len(missing)
        self._batch, self._batch_bytes = {}, 0

    def _read_shader(self, file: InputFile) -> bytes:
        if file.problem:
            raise UnusableFileError(file.problem)
        if not (data := read_file(file.path, self._max_mib)):
            raise UnusableFileError("the file is empty")
        return data

    def _add_include(self, name: str, path: str) -> tuple[str, int]:
        if path not in self._includes:
            try:
                data = read_file(path, self._max_mib)
                if message := known_format(data):
                    raise UnusableFileError(message)
            except UnusableFileError as error:
                raise UnusableFileError(f"it includes {name}: {error}") from error
            self._includes[path] = self._add(data), len(data)
        return self._includes[path]

    def _add_buffer(self, shader: InputFile, path: str) -> int:
        """Returns its size."""
        if path not in self._buffers:
            try:
                if not (data := read_file(path, min(self._max_mib, MAX_BUFFER_MIB))):
                    raise UnusableFileError("the file is empty")
                if is_lfs_pointer(data):
                    raise UnusableFileError("it is a Git LFS pointer; run `git lfs pull`")
            except UnusableFileError as error:
                name = as_name(os.path.relpath(path, os.path.dirname(shader.path)))
                raise UnusableFileError(f"its buffer file {name[:200]}: {error}") from error
            self._buffers[path] = self._add(data), len(data)
        return self._buffers[path][1]

    def _add(self, data: bytes) -> str:
        digest = digest_of(data)
        self._batch[digest] = data
        self._batch_bytes += len(data)
        if self._batch_bytes >= TRANSFER_BYTES or len(self._batch) == MAX_MODULES_PER_UPLOAD:
            self.flush()
        return digest


def files_of_request(inputs: Inputs, uploaded: Uploaded) -> dict[str, Any]:
    notes = [storable(note[:_NOTE_LENGTH]) for note in inputs.warnings[:_NOTES_KEPT]]
    if len(inputs.warnings) > _NOTES_KEPT:
        notes.append(f"and {len(inputs.warnings) - _NOTES_KEPT:,} more notes")
    return {
        "modules": uploaded.modules,
        "sources": uploaded.sources,
        "pipelines": uploaded.pipelines,
        "tuning": inputs.tuned.for_request(),
        "rejected": uploaded.rejected,
        "skipped": inputs.skipped[:_NOTES_KEPT],
        "notes": notes,
    }
