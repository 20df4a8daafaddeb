"""Print a run, as text for people or as JSON for scripts."""

import io
import json
import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from wavemill.cli import EXIT_CANNOT_RUN, EXIT_SHADER_FAILED
from wavemill.cli.progress import note
from wavemill.cli.summary import summary_lines, total_lines
from wavemill.client.backend import Backend, all_items
from wavemill.client.discovery import InputFile
from wavemill.client.outputs import Written
from wavemill.records import Job, JobStatus, Run
from wavemill.reproduce import reproduce_command
from wavemill.text import printable

_CAUSE_LINES_SHOWN = 5


class Report:
    def __init__(
        self,
        backend: Backend,
        run: Run,
        *,
        inputs: Sequence[InputFile] = (),
        uploaded: int = 0,
        with_results: bool = True,
    ) -> None:
        self._backend = backend
        self._run = run
        self._paths = {file.name: file.path for file in inputs}
        self._uploaded = uploaded
        self._with_results = with_results
        self._folder: str | None = None
        self._written = Written()

    def add_outputs(self, folder: str, written: Written) -> None:
        self._folder = folder
        self._written = written
        for problem in written.problems:
            note(f"error: {problem}")

    def exit_status(self) -> int:
        if self._written.problems:
            return EXIT_CANNOT_RUN
        return EXIT_SHADER_FAILED if self._with_results and self._run.counts.failed else 0

    def print_json(self) -> None:
        _print(self._json_pieces())

    def print_text(self, *, elapsed: float | None = None, with_summary: bool = True) -> None:
        _print(printable(line) + "\n" for line in self._lines(elapsed, with_summary))

    def _json_pieces(self) -> Iterator[str]:
        """Jobs are encoded as they are read, so that a large run is never in memory at once."""
        encode = json.JSONEncoder(default=_as_json).encode
        summary = self._backend.summarize(self._run.id) if self._with_results else None
        head = {"run": self._run, "uploaded": self._uploaded, "written": self._written.count, "summary": summary}
        yield encode(head).removesuffix("}") + ', "jobs": ['
        for position, job in enumerate(self._jobs(None) if self._with_results else ()):
            yield (",\n" if position else "\n") + encode(job)
        yield "\n]}\n"

    def _jobs(self, status: JobStatus | None) -> Iterator[Job]:
        return map(self._with_local_path, all_items(partial(self._backend.list_jobs, self._run.id, status)))

    def _with_local_path(self, job: Job) -> Job:
        """The store knows only a module's name. With its path, the command works from here."""
        if not (job.failure and job.failure.reproduce and job.name in self._paths):
            return job
        path = Path(self._paths[job.name])
        if path.is_relative_to(Path.cwd()):
            path = path.relative_to(Path.cwd())
        command = reproduce_command(str(path), env=job.env, target=job.target, passes=self._run.passes)
        return replace(job, failure=replace(job.failure, reproduce=command))

    def _lines(self, elapsed: float | None, with_summary: bool) -> Iterator[str]:
        run, counts, server = self._run, self._run.counts, self._backend.server
        title = f"Run {run.id} (project {run.project}, commit {run.commit})"
        uploaded = f"{self._uploaded:,} uploaded, " if server else ""
        if not self._with_results:
            yield f"{title} is submitted: {_modules(counts.total)}, {uploaded}{counts.cached:,} cached."
            fetch = f"wavemill fetch --server {shlex.quote(str(server))} --run {run.id} --wait -o DIR"
            yield f"Get its output with: {fetch}"
            return
        summary = self._backend.summarize(run.id) if with_summary else None
        if summary:
            yield from summary_lines(summary)
        if counts.failed:
            yield "Failures"
            for job in self._jobs("failed"):
                yield from _failure(job)
            yield ""
        yield title
        yield (
            f"{_modules(counts.total)}: {counts.ok:,} ok, {counts.failed:,} failed "
            f"({uploaded}{counts.compiled:,} compiled, {counts.cached:,} cached)"
            + ("" if elapsed is None else f" in {elapsed:.1f} s")
        )
        if summary:
            yield from total_lines(summary, some_cached=counts.cached > 0)
        if self._folder is not None:
            yield f"Wrote {_modules(self._written.count)} to {self._folder}"


def _print(pieces: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the flush at exit would fail again.
        if not isinstance(error, BrokenPipeError):  # A reader such as `head` may leave; the run's status stands.
            raise


def _as_json(value: object) -> object:
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, datetime) else vars(value)


def _failure(job: Job) -> Iterator[str]:
    assert job.failure
    first, *rest = job.failure.message.split("\n")
    yield f"  {job.name}: {first}"
    for line in rest[:_CAUSE_LINES_SHOWN]:
        yield f"    {line}"
    if len(rest) > _CAUSE_LINES_SHOWN:
        yield "    (--json shows more)"
    if job.failure.reproduce:
        yield f"    To reproduce: {job.failure.reproduce}"


def _modules(count: int) -> str:
    return "1 module" if count == 1 else f"{count:,} modules"
