"""`wavemill fetch`: from a commit to a folder of optimised modules."""

from functools import partial
from itertools import chain

from wavemill.cli.connect import connect
from wavemill.cli.progress import wait_for
from wavemill.cli.report import Report
from wavemill.client.backend import all_items
from wavemill.client.lineage import current_commit
from wavemill.client.outputs import OutputFolder
from wavemill.client.revisions import newest_run
from wavemill.client.targets import target_names
from wavemill.errors import RequestError
from wavemill.options import target_of_run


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
            run = newest_run(backend, project, current_commit() if commit is None else commit, wanted)
        else:
            run = backend.get_run(run_id)
        wanted = [target_of_run(run, name) for name in wanted]
        if run.state == "running" and not wait:
            settled = run.counts.ok + run.counts.failed
            raise RequestError(f"run {run.id} is unfinished ({settled} of {run.counts.total} jobs); add --wait")
        report = Report(backend, wait_for(backend, run), only_targets=wanted)
        filters: list[str | None] = [*wanted] or [None]
        outputs = chain.from_iterable(all_items(partial(backend.list_outputs, run.id, name)) for name in filters)
        report.add_outputs(output, OutputFolder(output, targets=wanted or run.targets).write(outputs))
        if as_json:
            report.print_json()
        else:
            report.print_text(with_summary=False)
        return report.exit_status()
