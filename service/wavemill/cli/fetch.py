"""`wavemill fetch`, `inputs`, `counterexample` and `listing`: from a run to its modules and their machine code."""

from functools import partial
from itertools import chain

from wavec.serve.interface import is_assembly
from wavemill.cli import EXIT_CANNOT_RUN
from wavemill.cli.progress import note, wait_for
from wavemill.cli.report import Report, print_pieces
from wavemill.client.backend import Backend
from wavemill.client.connect import connect
from wavemill.client.outputs import OutputFolder
from wavemill.client.ownership import FetchedRun
from wavemill.client.revisions import newest_run
from wavemill.inputs.targets import target_names
from wavemill.model.commands import Shader
from wavemill.model.counterexamples import unpack_counterexample
from wavemill.model.errors import NotFoundError, RequestError
from wavemill.model.jobs import Job, Output
from wavemill.model.options import target_of_run
from wavemill.model.paging import all_items
from wavemill.model.text import printable


def fetch_run(
    output: str,
    *,
    server: str | None,
    project: str | None,
    commit: str | None,
    run_id: int | None,
    targets: list[str],
    wait: bool,
    as_json: bool,
) -> int:
    """Returns the exit status."""
    wanted = target_names(targets)
    with connect(server) as backend:
        if run_id is None:
            run = newest_run(backend, project, commit, wanted)
        else:
            run = backend.get_run(run_id)
        wanted = [target_of_run(run, name) for name in wanted]
        if run.state == "running" and not wait:
            settled = run.counts.ok + run.counts.failed
            raise RequestError(f"run {run.id} is unfinished ({settled} of {run.counts.total} jobs); add --wait")
        run = wait_for(backend, run)
        report = Report(backend, run, only_targets=wanted)
        filters: list[str | None] = [*wanted] or [None]
        outputs = chain.from_iterable(all_items(partial(backend.list_outputs, run.id, name)) for name in filters)
        taken = wanted or run.targets
        report.add_outputs(output, OutputFolder(output, FetchedRun(backend, run, taken), taken).write(outputs))
        if as_json:
            report.print_json()
        else:
            report.print_text(with_summary=False)
        return report.exit_status()


def fetch_inputs(output: str, *, server: str | None, run_id: int, names: list[str]) -> int:
    """Returns the exit status."""
    with connect(server) as backend:
        first_target = next(iter(backend.get_run(run_id).targets), None)  # All have the same inputs.
        everything = (job for job in all_items(partial(backend.list_jobs, run_id, None)) if job.target == first_target)
        written = OutputFolder(output).write(
            file
            for job in [_named_jobs(backend, run_id, name)[0] for name in names] or everything
            if names or job.input_digest
            for file in input_files(backend, run_id, job)
        )
    for problem in written.problems:
        note(f"error: {problem}")
    note(f"wrote {written.count:,} of the inputs of run {run_id} to {output}")
    return EXIT_CANNOT_RUN if written.problems else 0


def fetch_counterexample(output: str, *, server: str | None, run_id: int, name: str | None, target: str | None) -> None:
    with connect(server) as backend:
        if target is not None:
            target = target_of_run(backend.get_run(run_id), target)
        failed = all_items(partial(backend.list_jobs, run_id, "failed"))
        jobs = failed if name is None else _named_jobs(backend, run_id, name)
        mismatches = (job for job in jobs if job.failure and job.failure.kind == "mismatch")
        if (job := next((job for job in mismatches if target in (None, job.target)), None)) is None:
            where = f"{'' if name is None else f' in {name!r}'}{f' for {target}' if target else ''}"
            raise NotFoundError(f"run {run_id} has no mismatch{where}")
        archive = backend.get_counterexample(run_id, job.id)
    try:
        unpack_counterexample(archive, output)
    except OSError as error:
        raise RequestError(f"cannot write to {output}: {error.strerror}") from error
    note(f"wrote the counterexample of {job.name}{f' for {job.target}' if job.target else ''} to {output}")


def print_listings(server: str | None, run_id: int, name: str, gpu: str | None) -> None:
    with connect(server) as backend:
        jobs = _named_jobs(backend, run_id, name)
        for job in jobs:
            heading = f"### {job.target}\n" if len(jobs) > 1 else ""
            lines = (heading + backend.get_listing(run_id, job.id, gpu)).expandtabs().splitlines()
            print_pieces(printable(line) + "\n" for line in lines)


def input_files(backend: Backend, run_id: int, job: Job) -> list[Output]:
    """Its module, or for a compiler of source, the source and its includes."""
    data = backend.get_input(run_id, job.id)
    if job.source and (shader := Shader.unpack(data)):
        return [Output(name=path, data=text) for path, text in shader.under("").files.items()]
    return [Output(name=job.name if is_assembly(job.name) and not job.source else job.output_name, data=data)]


def _named_jobs(backend: Backend, run_id: int, name: str) -> list[Job]:
    if not (found := backend.find_jobs(run_id, name)):
        raise NotFoundError(f"run {run_id} has no job named {name!r}")
    return found
