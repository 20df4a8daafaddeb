"""`wavemill run` and `wavemill submit`: from paths to a report."""

import signal
import sys
import time
from contextlib import ExitStack, closing
from functools import partial

from wavemill.cli.progress import note, progress_bar, wait_for
from wavemill.cli.report import Report
from wavemill.client.backend import Backend
from wavemill.client.batch import Batch as Batch
from wavemill.client.connect import connect
from wavemill.client.outputs import OutputFolder
from wavemill.client.ownership import LocalInputs
from wavemill.client.waiting import require_whole
from wavemill.inputs.discovery import Inputs
from wavemill.model.limits import JobLimits
from wavemill.model.paging import all_items
from wavemill.model.runs import Run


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
    with ExitStack() as stack:
        inputs = stack.enter_context(closing(_find(batch, output)))
        targets = batch.targets.names
        folder = None if output is None else OutputFolder(output, LocalInputs(inputs, batch.project, targets), targets)
        backend = stack.enter_context(connect(server, batch.worker_for(inputs, slots, limits)))
        run, uploaded = _submit(backend, batch, inputs)
        run = wait_for(backend, run, in_part=True) if wait else run
        report = Report(
            backend, run, inputs=inputs.files, target_files=batch.targets.files, uploaded=uploaded, with_results=wait
        )
        if folder:
            outputs = all_items(partial(backend.list_outputs, run.id, None))
            report.add_outputs(folder.path, folder.write(outputs, is_whole=run.state == "finished"))
        if as_json:
            report.print_json()
        else:
            report.print_text(elapsed=time.monotonic() - started)
        if wait and run.error:
            require_whole(run)
        return report.exit_status()


def finished_run(batch: Batch, *, server: str | None, slots: int | None, limits: JobLimits) -> Run:
    with closing(_find(batch, None)) as inputs, connect(server, batch.worker_for(inputs, slots, limits)) as backend:
        return wait_for(backend, _submit(backend, batch, inputs)[0])


def unwind_on_signals() -> None:
    """As for Ctrl-C, so that embedded work is cancelled and no half-written file stays."""
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop_signal) is signal.SIG_DFL:
            signal.signal(stop_signal, lambda number, _frame: sys.exit(128 + number))


def _find(batch: Batch, output: str | None) -> Inputs:
    inputs = batch.find(output)
    for message in (*inputs.notes, *inputs.warnings):
        note(message)
    return inputs


def _submit(backend: Backend, batch: Batch, inputs: Inputs) -> tuple[Run, int]:
    shown = len(inputs.warnings)
    with progress_bar("Reading", len(inputs.files) + len(inputs.sources)) as show:
        submitted = batch.submit(backend, inputs, show)
    for message in inputs.warnings[shown:]:
        note(message)
    for pattern in batch.environments.unused_patterns():
        example = inputs.files[0] if inputs.files else inputs.sources[0].file
        note(f"--env-for {pattern} applies to no module; names look like {example.name}")
    return submitted
