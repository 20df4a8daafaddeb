"""`wavemill run` and `wavemill submit`: from paths to a report."""

import logging
import signal
import sys
import time
from contextlib import ExitStack, closing
from functools import partial

from wavemill.cli.build import Build, look_again, not_to_be_missed, observe_tools, remember
from wavemill.cli.diagnostics import diagnostic_lines
from wavemill.cli.progress import Messages, progress_bar, wait_for
from wavemill.cli.report import Report
from wavemill.client.backend import Backend
from wavemill.client.batch import NOT_AS_COMMITTED
from wavemill.client.batch import Batch as Batch
from wavemill.client.connect import connect
from wavemill.client.outputs import OutputFolder, Written
from wavemill.client.ownership import LocalInputs
from wavemill.client.waiting import require_whole
from wavemill.config.observations import current_observations
from wavemill.inputs.discovery import Inputs
from wavemill.model.limits import JobLimits
from wavemill.model.paging import all_items
from wavemill.model.runs import Run
from wavemill.model.wording import listed

_NO_BUILD = Build()


def compile_batch(
    batch: Batch,
    *,
    slots: int | None,
    limits: JobLimits,
    as_json: bool,
    server: str | None = None,
    wait: bool = True,
    build: Build = _NO_BUILD,
) -> int:
    """Returns the exit status."""
    started = time.monotonic()
    unwind_on_signals()
    messages, observations = Messages(), current_observations()
    with ExitStack() as stack:
        inputs = stack.enter_context(closing(find_and_note(batch, build.output, messages)))
        targets, folder = batch.targets.names, None
        if build.output is not None:
            folder = OutputFolder(build.output, LocalInputs(inputs, batch.project, targets), targets, build.embedded_as)
        backend = stack.enter_context(connect(server, batch.worker_for(inputs, slots, limits)))
        if build.quiet:
            observe_tools(inputs)
        run, uploaded = _submit(backend, batch, inputs, messages, quiet=build.quiet)
        run = wait_for(backend, run, in_part=True, quiet=build.quiet) if wait else run
        report = Report(
            backend, run, inputs=inputs.files, target_files=batch.targets.files, uploaded=uploaded, with_results=wait
        )
        written = Written()
        if folder:
            outputs = all_items(partial(backend.list_outputs, run.id, None))
            written = folder.write(outputs, is_whole=run.state == "finished")
        if observations:
            build.write_depfile(observations, inputs, written)
        report.add_outputs(build.output, written)
        if wait:
            for line in diagnostic_lines(report.jobs(None if inputs.sources else "failed"), inputs):
                messages.show(line)
            if inputs.tuned.by_job and not build.quiet and (edited := inputs.tuned.edited(report.jobs(None))):
                messages.note(
                    f"changed since tuning, but given the same passes; `wavemill tune` again: {listed(edited)}"
                )
        if as_json:
            report.print_json()
        elif build.quiet:
            for message in not_to_be_missed(backend, run, inputs):
                messages.note(message)
        else:
            report.print_text(elapsed=time.monotonic() - started)
        if wait and run.error:
            require_whole(run)
        if observations and build.quiet and not as_json and report.exit_status() == 0:
            look_again(observations, batch, inputs, build.output)
            remember(observations, batch, run, written, messages)
        return report.exit_status()


def finished_run(batch: Batch, *, server: str | None, slots: int | None, limits: JobLimits) -> Run:
    messages = Messages()
    with (
        closing(find_and_note(batch, None, messages)) as inputs,
        connect(server, batch.worker_for(inputs, slots, limits)) as backend,
    ):
        return wait_for(backend, _submit(backend, batch, inputs, messages)[0])


def unwind_on_signals() -> None:
    """As for Ctrl-C, so that embedded work is cancelled and no half-written file stays."""
    # The pool would print the traceback of a signal that arrives while it takes a connection back.
    logging.getLogger("sqlalchemy.pool").setLevel(logging.CRITICAL)
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop_signal) is signal.SIG_DFL:
            signal.signal(stop_signal, lambda number, _frame: sys.exit(128 + number))


def find_and_note(batch: Batch, output: str | None, messages: Messages) -> Inputs:
    inputs = batch.find(output)
    for message in (*inputs.notes, *inputs.warnings):
        messages.note(message)
    return inputs


def _submit(
    backend: Backend, batch: Batch, inputs: Inputs, messages: Messages, *, quiet: bool = False
) -> tuple[Run, int]:
    shown = len(inputs.warnings)
    with progress_bar("Reading", len(inputs.files) + len(inputs.sources), quiet=quiet) as show:
        submitted = batch.submit(backend, inputs, show)
    for message in inputs.warnings[shown:]:
        if not (quiet and message.endswith(NOT_AS_COMMITTED)):
            messages.note(message)
    for pattern in batch.environments.unused_patterns():
        example = inputs.files[0] if inputs.files else inputs.sources[0].file
        messages.note(f"--env-for {pattern} applies to no module; names look like {example.name}")
    return submitted
