"""From found inputs to a run. The commands, the Python client and the API's archives all go this way."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from wavec.targets.environment import LAYOUT_FLAGS
from wavemill.client.backend import Backend
from wavemill.client.repository.edits import Edits, edits_among
from wavemill.client.repository.lineage import Lineage, read_lineage
from wavemill.client.toolchain_packing import toolchain_for
from wavemill.dispatch.local import WorkerProcess
from wavemill.inputs.discovery import Inputs, find_inputs
from wavemill.inputs.environments import Environments
from wavemill.inputs.reading import as_name
from wavemill.inputs.selection import SourceOptions
from wavemill.inputs.targets import Targets
from wavemill.inputs.upload import Uploaded, upload_files
from wavemill.model.limits import DEFAULT_LIMITS, HIGHEST_MODULES_PER_RUN, JobLimits, Limits, usable_cores
from wavemill.model.options import check_pass_list
from wavemill.model.requests import RunRequest, Value
from wavemill.model.runs import BUILT_IN_TOOLCHAIN, DEFAULT_PROJECT, Run
from wavemill.model.text import check_label, storable

_HIGHEST_MODULE_MIB = 256
_NOTES_KEPT = 50
_NOTE_LENGTH = 600


@dataclass(frozen=True, kw_only=True)
class Batch:
    paths: list[str]
    project: str
    lineage: Lineage
    toolchain: str | None
    """As the command line spells it."""
    environments: Environments
    targets: Targets
    passes: list[str] | None
    verify: bool
    profile_memory: bool
    remarks: bool
    idempotency_key: str | None = None
    sources: SourceOptions = field(default_factory=SourceOptions)
    unpacked_mib: int = DEFAULT_LIMITS.unpacked_mib

    def __post_init__(self) -> None:
        check_label("project", self.project)
        check_label("commit", self.lineage.commit)
        if self.toolchain is None:
            check_pass_list(self.passes)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Batch":
        """Checks the options that the commands share, before any file is read."""
        flags = [flag for flag in LAYOUT_FLAGS if options.get(flag.removeprefix("--").replace("-", "_"))]
        return cls(
            paths=list(options["paths"]),
            project=DEFAULT_PROJECT if options["project"] is None else options["project"],
            lineage=read_lineage(options["commit"], options["branch"], options["base_branch"], options["ancestors"]),
            toolchain=options["toolchain"],
            environments=Environments(options["env"], options["env_for"] or (), flags),
            targets=Targets(options["targets"] or ()),
            passes=pass_list(options["passes"]),
            verify=options["verify"],
            profile_memory=options["profile_memory"],
            remarks=options["remarks"],
            idempotency_key=options.get("idempotency_key"),
            sources=SourceOptions(
                include_folders=options["include_folders"] or (),
                defines=parse_defines(options["defines"] or ()),
                stage=options["stage"],
                entry_point=options["entry_point"],
                language=options["language"],
                config=options["config"],
            ),
            unpacked_mib=options["max_unpacked"],
        )

    def find(self, output: str | None = None) -> Inputs:
        # The store's own limits, which are not known yet, apply when the files are sent.
        limits = Limits(
            module_mib=_HIGHEST_MODULE_MIB, modules_per_run=HIGHEST_MODULES_PER_RUN, unpacked_mib=self.unpacked_mib
        )
        return find_inputs(self.paths, output, self.sources, limits)

    def worker_for(self, inputs: Inputs, slots: int | None, limits: JobLimits) -> Callable[[], WorkerProcess]:
        slots = min(slots or usable_cores(), count_shaders(inputs) * (len(self.targets.names) or 1))
        return partial(WorkerProcess, slots, limits, verify=self.verify)

    def submit(
        self, backend: Backend, inputs: Inputs, on_progress: Callable[[int], None] = lambda count: None
    ) -> tuple[Run, int]:
        """Also returns how many files the store lacked."""
        backend.limits.check_run_size(len(inputs.files) + len(inputs.sources), len(self.targets.names) or 1)
        toolchain = toolchain_for(backend, self.toolchain)
        uploaded = upload_files(backend, inputs, self.environments, on_progress)
        if edits := self.find_edits(inputs):  # Only now, so that one made while the files were read is seen.
            note = f"{as_name(edits.example)} is not as committed, so this run is recorded apart and is no baseline"
            inputs.warnings.append(note)
        request = RunRequest(
            **files_of_request(inputs, uploaded),
            project=self.project,
            commit=self.lineage.commit,
            branch=self.lineage.branch,
            ancestors=self.lineage.ancestors(has_edits=edits is not None),
            baseline_branches=list(self.lineage.baseline_branches),
            edits=edits.name if edits else None,
            toolchain=toolchain,
            env=self.environments.run_env,
            targets=self.targets.for_request,
            passes=self.passes,
            verify=self.verify,
            profile_memory=self.profile_memory,
            remarks=self.remarks,
        )
        return backend.create_run(request, self.idempotency_key), uploaded.sent

    def find_edits(self, inputs: Inputs) -> Edits | None:
        if not self.lineage.is_checked_out:  # The user has named what this is a run of.
            return None
        files = [*inputs.files, *(source.file for source in inputs.sources)]
        read = [file.archive.origin if file.archive else file.path for file in files]
        on_disk = (source for source in inputs.sources if not source.file.archive)
        read += [path for source in on_disk for path in source.options.includes.values()]
        read += filter(None, [self.sources.config, *self.targets.files.values()])
        return edits_among(self.paths, read, has_toolchain=self.toolchain not in (None, BUILT_IN_TOOLCHAIN))


def pass_list(spelling: str | None) -> list[str] | None:
    return None if spelling is None else [name.strip() for name in spelling.split(",") if name.strip()]


def parse_defines(spellings: Iterable[str]) -> dict[str, Value]:
    """As for glslc, a name with no value is defined as nothing."""
    return {name.strip(): value for name, _, value in (spelling.partition("=") for spelling in spellings)}


def count_shaders(inputs: Inputs) -> int:
    """Permutations count before exclusions."""
    axes = ((*source.options.matrix.values(), *source.options.constants.values()) for source in inputs.sources)
    return len(inputs.files) + sum(math.prod(map(len, values)) for values in axes)


def files_of_request(inputs: Inputs, uploaded: Uploaded) -> dict[str, Any]:
    notes = [storable(note[:_NOTE_LENGTH]) for note in inputs.warnings[:_NOTES_KEPT]]
    if len(inputs.warnings) > _NOTES_KEPT:
        notes.append(f"and {len(inputs.warnings) - _NOTES_KEPT:,} more notes")
    return {
        "modules": uploaded.modules,
        "sources": uploaded.sources,
        "rejected": uploaded.rejected,
        "skipped": inputs.skipped[:_NOTES_KEPT],
        "notes": notes,
    }
