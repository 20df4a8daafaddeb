"""`wavemill export` and `wavemill import`, which work on the embedded store."""

import os
from pathlib import Path
from typing import Annotated

import typer

from wavemill.cli import parameters as p
from wavemill.model.errors import RequestError
from wavemill.model.limits import DEFAULT_LIMITS, MIB
from wavemill.model.runs import Run
from wavemill.model.text import printable

app = typer.Typer()


@app.command()
def export(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", dir_okay=False, help="Write it here.")],
    project: p.Project = None,
    commit: p.Commit = None,
    run_id: Annotated[
        int | None,
        typer.Option("--run", min=1, max=10**18 - 1, metavar="ID", help="This run, instead of the commit's newest."),
    ] = None,
) -> None:
    """Write a run to a file, with all that a gate on another machine needs of its baseline."""
    from contextlib import closing

    from wavemill.client.embedded import EmbeddedBackend
    from wavemill.client.revisions import newest_run, stored_commit

    if run_id is not None and commit is not None:
        raise typer.BadParameter("give --run or --commit, not both")
    _refuse_a_server()
    with closing(EmbeddedBackend()) as store:
        run = (
            store.get_run(run_id)
            if run_id
            else newest_run(store, project, commit and stored_commit(store, project, commit))
        )
        if run.state != "finished" or run.remeasures:
            raise RequestError(
                f"run {run.id} is {'part of a comparison' if run.remeasures else run.state}, so it is no baseline"
            )
        output.parent.mkdir(parents=True, exist_ok=True)
        scratch = output.with_name(f".wavemill-{os.urandom(8).hex()}.tmp")
        try:
            with scratch.open("xb") as file:
                store.export_run(run, file)
            scratch.replace(output)
        finally:
            scratch.unlink(missing_ok=True)
    print(printable(f"Exported {_described(run)}, to {output} ({output.stat().st_size / MIB:,.1f} MiB)."))


@app.command("import")
def import_runs(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="What `wavemill export` wrote.")],
    max_unpacked: p.MaxUnpacked = DEFAULT_LIMITS.unpacked_mib,
) -> None:
    """Add exported runs to the embedded store, where a gate finds them. It may run the compilers that they hold."""
    from contextlib import closing

    from wavemill.client.embedded import EmbeddedBackend

    _refuse_a_server()
    with closing(EmbeddedBackend()) as store:
        for file in files:
            print(printable(f"Imported {_described(store.import_run(file, max_unpacked * MIB))}."))


def _refuse_a_server() -> None:
    if os.environ.get("WAVEMILL_SERVER"):
        raise RequestError("this works on the embedded store, and other commands use WAVEMILL_SERVER; unset that")


def _described(run: Run) -> str:
    from wavemill.model.wording import counted, short_commit

    what = "uncommitted edits to" if run.edits else "commit"
    jobs = counted(run.counts.total, "job")
    return f"run {run.id} of {what} {short_commit(run.commit)} in project {run.project}, with {jobs}"
