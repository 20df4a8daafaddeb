"""`wavemill run` and `wavemill submit`: from paths to a report."""

import signal
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from wavec.environment import LAYOUT_FLAGS
from wavemill.cli.connect import connect
from wavemill.cli.progress import note, progress_bar, wait_for
from wavemill.cli.report import Report
from wavemill.client.backend import Backend, all_items
from wavemill.client.discovery import Inputs, find_inputs
from wavemill.client.environments import Environments
from wavemill.client.lineage import Lineage, read_lineage
from wavemill.client.outputs import OutputFolder
from wavemill.client.targets import Targets
from wavemill.client.toolchains import toolchain_for
from wavemill.client.upload import upload_files
from wavemill.dispatch.local import WorkerProcess
from wavemill.limits import JobLimits, usable_cores
from wavemill.options import check_pass_list
from wavemill.records import DEFAULT_PROJECT, Run, RunRequest
from wavemill.text import check_label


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

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Batch":
        """Checks the options that the commands share, before any file is read."""
        flags = [flag for flag in LAYOUT_FLAGS if options.get(flag.removeprefix("--").replace("-", "_"))]
        passes = options["passes"]
        batch = cls(
            paths=list(options["paths"]),
            project=DEFAULT_PROJECT if options["project"] is None else options["project"],
            lineage=read_lineage(options["commit"], options["branch"], options["base_branch"], options["ancestors"]),
            toolchain=options["toolchain"],
            environments=Environments(options["env"], options["env_for"] or (), flags),
            targets=Targets(options["targets"] or ()),
            passes=None if passes is None else [name.strip() for name in passes.split(",") if name.strip()],
            verify=options["verify"],
            profile_memory=options["profile_memory"],
            remarks=options["remarks"],
            idempotency_key=options.get("idempotency_key"),
        )
        check_label("project", batch.project)
        check_label("commit", batch.lineage.commit)
        if batch.toolchain is None:
            check_pass_list(batch.passes)
        return batch


def compile_batch(
    batch: Batch,
    *,
    slots: int | None,
    limits: JobLimits,
    as_json: bool,
    server: str | None = None,
    wait: bool = True,
    output: str | None = None,
) -> int:
    """Returns the exit status."""
    started = time.monotonic()
    unwind_on_signals()
    inputs = _find(batch, output)
    folder = None if output is None else OutputFolder(output, inputs.files, batch.targets.names)

    with connect(server, _worker_for(batch, inputs, slots, limits)) as backend:
        run, uploaded = _submit(backend, batch, inputs)
        run = wait_for(backend, run) if wait else run
        report = Report(
            backend, run, inputs=inputs.files, target_files=batch.targets.files, uploaded=uploaded, with_results=wait
        )
        if folder:
            report.add_outputs(folder.path, folder.write(all_items(partial(backend.list_outputs, run.id, None))))
        if as_json:
            report.print_json()
        else:
            report.print_text(elapsed=time.monotonic() - started)
        return report.exit_status()


def finished_run(batch: Batch, *, server: str | None, slots: int | None, limits: JobLimits) -> Run:
    inputs = _find(batch, None)
    with connect(server, _worker_for(batch, inputs, slots, limits)) as backend:
        return wait_for(backend, _submit(backend, batch, inputs)[0])


def unwind_on_signals() -> None:
    """As for Ctrl-C, so that embedded work is cancelled and no half-written file stays."""
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop_signal) is signal.SIG_DFL:
            signal.signal(stop_signal, lambda number, _frame: sys.exit(128 + number))


def _find(batch: Batch, output: str | None) -> Inputs:
    inputs = find_inputs(batch.paths, output)
    for message in inputs.notes:
        note(message)
    return inputs


def _worker_for(batch: Batch, inputs: Inputs, slots: int | None, limits: JobLimits) -> Callable[[], WorkerProcess]:
    slots = min(slots or usable_cores(), len(inputs.files) * (len(batch.targets.names) or 1))
    return partial(WorkerProcess, slots, limits, verify=batch.verify)


def _submit(backend: Backend, batch: Batch, inputs: Inputs) -> tuple[Run, int]:
    backend.limits.check_run_size(len(inputs.files), len(batch.targets.names) or 1)
    toolchain = toolchain_for(backend, batch.toolchain)
    with progress_bar("Reading", len(inputs.files)) as show:
        uploaded = upload_files(backend, inputs.files, batch.environments.override_for, show)
    for pattern in batch.environments.unused_patterns():
        note(f"--env-for {pattern} applies to no module; names look like {inputs.files[0].name}")
    request = RunRequest(
        modules=uploaded.modules,
        rejected=uploaded.rejected,
        project=batch.project,
        commit=batch.lineage.commit,
        branch=batch.lineage.branch,
        ancestors=batch.lineage.ancestors,
        toolchain=toolchain,
        env=batch.environments.run_env,
        targets=batch.targets.for_request,
        passes=batch.passes,
        verify=batch.verify,
        profile_memory=batch.profile_memory,
        remarks=batch.remarks,
    )
    return backend.create_run(request, batch.idempotency_key), uploaded.sent
