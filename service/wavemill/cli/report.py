"""Print a run, as text for people or as JSON for scripts."""

import io
import json
import os
import shlex
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby, islice
from pathlib import Path

from wavemill.cli import EXIT_CANNOT_RUN, EXIT_SHADER_FAILED
from wavemill.cli.progress import note
from wavemill.client.backend import Backend
from wavemill.client.outputs import Written
from wavemill.inputs.reading import InputFile
from wavemill.model.commits import why_apart
from wavemill.model.errors import NotFoundError
from wavemill.model.jobs import Finding, Job, JobStatus, Remark
from wavemill.model.paging import all_items
from wavemill.model.reproduce import after_fetching_inputs, input_path, reproduce_command
from wavemill.model.runs import Run
from wavemill.model.summaries import PermutationReport, Summary
from wavemill.model.text import printable
from wavemill.reports.run_summary import (
    not_optimised_lines,
    permutation_lines,
    skipped_lines,
    subgroup_size_lines,
    summary_lines,
    total_lines,
)

_CAUSE_LINES_SHOWN = 5
_REMARKS_SHOWN = 200
_BUILD_DIGITS = 12


class Report:
    def __init__(
        self,
        backend: Backend,
        run: Run,
        *,
        inputs: Sequence[InputFile] = (),
        target_files: Mapping[str, str] | None = None,
        only_targets: Sequence[str] = (),
        uploaded: int = 0,
        with_results: bool = True,
    ) -> None:
        self._backend = backend
        self._run = run
        self._paths = {file.name: file.path for file in inputs if not file.archive}
        self._unpacked = {file.name for file in inputs if file.archive}
        self._target_files = target_files or {}
        self._only_targets = only_targets
        self._uploaded = uploaded
        self._with_results = with_results
        self._folder: str | None = None
        self._written = Written()

    def add_outputs(self, folder: str | None, written: Written) -> None:
        self._folder = folder
        self._written = written
        for message in written.notes():
            note(message)
        for problem in written.problems:
            note(f"error: {problem}")

    def exit_status(self) -> int:
        if self._written.problems:
            return EXIT_CANNOT_RUN
        return EXIT_SHADER_FAILED if self._with_results and self._has_failures() else 0

    def _has_failures(self) -> bool:
        return self._run.counts.failed > 0 and (not self._only_targets or any(self.jobs("failed")))

    def print_json(self) -> None:
        print_pieces(self._json_pieces())

    def print_text(self, *, elapsed: float | None = None, with_summary: bool = True) -> None:
        print_pieces(printable(line) + "\n" for line in self._lines(elapsed, with_summary))

    def _json_pieces(self) -> Iterator[str]:
        """Jobs are encoded as they are read, so that a large run is never in memory at once."""
        encode = json.JSONEncoder(default=_as_json).encode
        summary = self._backend.summarize(self._run.id) if self._with_results else None
        head = {"run": self._run, "uploaded": self._uploaded, "written": self._written.count, "summary": summary}
        head["permutations"] = list(self._permutations(summary))
        yield encode(head).removesuffix("}") + ', "jobs": ['
        findings = _ByJob(all_items(partial(self._backend.list_findings, self._run.id)))
        remarks = _ByJob(all_items(partial(self._backend.list_remarks, self._run.id)))
        for position, job in enumerate(self.jobs(None) if self._with_results else ()):
            whole = {**vars(job), "findings": findings.take(job.id), "remarks": remarks.take(job.id)}
            yield (",\n" if position else "\n") + encode(whole)
        yield "\n]}\n"

    def _permutations(self, summary: Summary | None) -> Iterator[PermutationReport]:
        if summary and summary.sources:
            yield from all_items(partial(self._backend.list_permutations, self._run.id))

    def jobs(self, status: JobStatus | None) -> Iterator[Job]:
        for job in all_items(partial(self._backend.list_jobs, self._run.id, status)):
            if not self._only_targets or job.target in self._only_targets:
                yield self._with_local_path(job)

    def _name(self, item: Job | Remark) -> str:
        return f"{item.name} [{item.target}]" if len(self._run.targets) > 1 else item.name

    def _remark_lines(self) -> Iterator[str]:
        remarks = list(islice(all_items(partial(self._backend.list_remarks, self._run.id)), _REMARKS_SHOWN + 1))
        yield "Remarks" if remarks else "No pass made a remark."
        for remark in remarks[:_REMARKS_SHOWN]:
            place = "" if remark.source_line is None else f"{remark.source_file or '<source>'}:{remark.source_line}"
            parts = self._name(remark), place, remark.pass_name, remark.subject, remark.message
            yield "  " + ": ".join(filter(None, parts))
        if len(remarks) > _REMARKS_SHOWN:
            yield "  (--json shows more)"
        yield ""

    def _with_local_path(self, job: Job) -> Job:
        """The store knows only a module's name. With its path, the command works from here."""
        if not (job.failure and (job.failure.reproduce or job.failure.replay)):
            return job
        reproduce, replay = job.failure.reproduce and self._reproduce(job, job.failure.reproduce), job.failure.replay
        failure = replace(job.failure, reproduce=self._on_the_server(reproduce), replay=self._on_the_server(replay))
        return replace(job, failure=failure)

    def _reproduce(self, job: Job, command: str) -> str:
        target = job.target and self._target_files.get(job.target, job.target)
        reproduce = partial(reproduce_command, env=job.env, target=target, passes=job.passes)
        if job.name in self._paths:
            path = Path(self._paths[job.name])
            command = reproduce(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
        elif job.name in self._unpacked:
            command = after_fetching_inputs(self._run.id, [job.name], reproduce(input_path(job.name)))
        return command

    def _on_the_server(self, command: str | None) -> str | None:
        if self._backend.server and command and command.startswith("wavemill "):
            return f"WAVEMILL_SERVER={shlex.quote(self._backend.server)} {command}"
        return command

    def _lines(self, elapsed: float | None, with_summary: bool) -> Iterator[str]:
        run, counts, server = self._run, self._run.counts, self._backend.server
        title = f"Run {run.id} (project {run.project}, commit {run.commit}{why_apart(run)})"
        uploaded = f"{self._uploaded:,} uploaded, " if server else ""
        if not self._with_results:
            yield f"{title} is submitted: {_size_of(run)}, {uploaded}{counts.cached:,} cached."
            if run.compiler_build:
                yield f"Compiler build: {run.compiler_build[:_BUILD_DIGITS]}"
            fetch = f"wavemill fetch --server {shlex.quote(str(server))} --run {run.id} --wait -o DIR"
            yield f"Get its output with: {fetch}"
            return
        summary = self._backend.summarize(run.id) if with_summary else None
        if summary:
            yield from summary_lines(summary)
            yield from permutation_lines(self._permutations(summary), has_several=len(run.targets) > 1)
            yield from skipped_lines(summary.skipped)
        if summary and run.remarks:
            yield from self._remark_lines()
        if self._has_failures():
            yield "Failures"
            for jobs in _with_the_same_fault(self.jobs("failed")):
                others = (
                    f" (and {len(jobs) - 1:,} more of {jobs[0].source.name})" if jobs[1:] and jobs[0].source else ""
                )
                yield from _failure(self._name(jobs[0]) + others, jobs[0])
            yield ""
        yield title
        yield (
            f"{_size_of(run)}: {counts.ok:,} ok, {counts.failed:,} failed "
            f"({uploaded}{counts.compiled:,} compiled, {counts.cached:,} cached)"
            + ("" if elapsed is None else f" in {elapsed:.1f} s")
        )
        if run.compiler_build:
            yield f"Compiler build: {run.compiler_build[:_BUILD_DIGITS]}"
        if run.toolchain:
            with suppress(NotFoundError):  # It has been removed since.
                yield f"Toolchain: {self._backend.get_toolchain(run.toolchain).title}"
        if summary:
            yield from total_lines(summary, some_cached=counts.cached > 0)
        elif self._folder is not None:
            summary = self._backend.summarize(run.id)
            yield from not_optimised_lines(summary)
            yield from subgroup_size_lines(summary, self._only_targets)
        if self._folder is not None:
            subfolders = ", in a folder for each target" if len(self._only_targets or run.targets) > 1 else ""
            unchanged = f" ({self._written.unchanged:,} unchanged)" if self._written.unchanged else ""
            yield f"Wrote {_modules(self._written.count)} to {self._folder}{subfolders}{unchanged}"


class _ByJob:
    """Deals out findings or remarks, which come in order of job, to the jobs in that order."""

    def __init__(self, items: Iterator[Finding | Remark]) -> None:
        self._items = items
        self._next: Finding | Remark | None = None

    def take(self, job_id: int) -> list[Finding | Remark]:
        taken = []
        while item := self._next or next(self._items, None):
            self._next = item if item.job_id > job_id else None
            if self._next:
                break
            if item.job_id == job_id:
                taken.append(item)
        return taken


def print_pieces(pieces: Iterable[str]) -> None:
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


def _with_the_same_fault(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    """One mistake in a source can fail all its permutations."""
    for _, of_source in groupby(jobs, lambda job: job.source.name if job.source else job.id):
        faults = defaultdict(list)
        for job in of_source:
            faults[job.failure and job.failure.message].append(job)
        yield from faults.values()


def _failure(name: str, job: Job) -> Iterator[str]:
    assert job.failure
    first, *rest = job.failure.message.split("\n")
    yield f"  {first}" if first.startswith(f"{name}:") else f"  {name}: {first}"
    for line in rest[:_CAUSE_LINES_SHOWN]:
        yield f"    {line}"
    if len(rest) > _CAUSE_LINES_SHOWN:
        yield "    (--json shows more)"
    if job.failure.reproduce:
        yield f"    To reproduce: {job.failure.reproduce}"
    if job.failure.replay:
        yield f"    To replay its counterexample: {job.failure.replay}"


def _size_of(run: Run) -> str:
    total, targets = run.counts.total, len(run.targets)
    return f"{_modules(total // targets)} for {targets} targets, {total:,} jobs" if targets > 1 else _modules(total)


def _modules(count: int) -> str:
    return "1 module" if count == 1 else f"{count:,} modules"
