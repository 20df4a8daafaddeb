"""What a command shows on standard error while it works."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wavemill.client.backend import Backend, why_unfinished
from wavemill.model.errors import UnavailableError
from wavemill.model.runs import Run
from wavemill.model.text import printable

_SLOWEST_POLL_SECONDS = 0.5
_STALL_SECONDS = 60


def note(message: str) -> None:
    print(f"wavemill: {printable(message)}", file=sys.stderr)


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the count so far. Logs and pipes get no bar."""
    if not sys.stderr.isatty():
        yield lambda count: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda count: bar.update(task, completed=count)


def wait_for(backend: Backend, run: Run, *, in_part: bool = False) -> Run:
    """With `in_part` it also returns a run of which the service could do only some jobs."""
    if run.state == "running":
        started, counts, hint = time.monotonic(), run.counts, backend.stall_hint
        with progress_bar("Compiling", run.counts.total) as show:
            while run.state == "running":
                show(run.counts.ok + run.counts.failed)
                waited = time.monotonic() - started
                if hint and waited > _STALL_SECONDS and run.counts == counts:
                    note(f"run {run.id} has had no result for {_STALL_SECONDS} s; {hint}")
                    hint = None
                # Polls thin out, so that they take little CPU from a long run and add little to a short one.
                time.sleep(min(max(backend.poll_seconds, waited / 50), _SLOWEST_POLL_SECONDS))
                try:
                    run = backend.get_run(run.id)
                except UnavailableError as error:
                    raise UnavailableError(f"while waiting for run {run.id}: {error}") from error
    if run.state == "cancelled" and not (in_part and run.error):
        raise UnavailableError(why_unfinished(run))
    return run
