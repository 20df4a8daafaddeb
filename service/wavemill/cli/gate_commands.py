"""`wavemill gate`, `compare`, `post`, `accept`, `withdraw`, `bisect` and `history`, and their options."""

from functools import partial
from typing import Annotated, Any

import typer
from typer import Argument, Option

from wavemill.cli import parameters as p
from wavemill.model.text import printable

_FORMATS = "text, json, markdown, html, junit, csv, shader-db or shader-db-base"

ComparisonId = Annotated[int, Argument(min=1, max=10**18 - 1, help="The id that `gate` printed.")]
Metric = Annotated[str | None, Option("--metric", metavar="NAME", help="Only this, such as occupancy or time.")]
Phase = Annotated[str | None, Option("--pass", metavar="NAME", help="Only in this pass or phase.")]
Shader = Annotated[str | None, Option("--shader", metavar="PATTERN", help="Only these shaders.")]
Strict = Annotated[
    bool | None,
    Option("--strict/--no-strict", help="Exit with 2 if the verdict is inconclusive.", show_default="for gate"),
]
PostName = Annotated[
    str | None, Option("--post-name", metavar="NAME", help="Post under this name, apart from other gates.")
]

app = typer.Typer()


@app.command(
    "gate", help="Compare a run with its baseline, and exit with 1 if it is worse. Given paths, submit them first."
)
@app.command("compare", help="Report what `gate` does, but exit with 0, and leave the commit's verdict as it is.")
@p.with_batch_options
def compare_runs(
    context: typer.Context,
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH]", help="Modules or folders to submit as the head.")
    ] = None,
    base: Annotated[
        str | None,
        Option("--base", metavar="A", help="A commit, a git revision or run:ID.", show_default="the head's baseline"),
    ] = None,
    head: Annotated[str | None, Option("--head", metavar="B", help="Likewise.", show_default="--commit")] = None,
    base_toolchain: Annotated[
        str | None, Option("--base-toolchain", metavar="T", help="Make the base by compiling the same paths with this.")
    ] = None,
    base_toolchain_files: Annotated[
        list[str] | None,
        Option("--base-toolchain-file", metavar="PATH", help="Its files.", show_default="those of --toolchain-file"),
    ] = None,
    server: p.Server = None,
    output_format: Annotated[str, Option("--format", metavar="F", help=f"{_FORMATS}.")] = "text",
    reports: Annotated[
        list[str] | None,
        Option("--report", metavar="F=FILE", help="Also write this format to a file. Can be repeated."),
    ] = None,
    html: Annotated[
        str | None, Option("--html", metavar="FILE", help="Also write the report as one self-contained page.")
    ] = None,
    wait: Annotated[bool, Option("--wait", help="Wait if the base or head is unfinished.")] = False,
    allow_missing_baseline: Annotated[
        bool, Option("--allow-missing-baseline", help="With no baseline, say so and fail only if a shader does.")
    ] = False,
    strict: Strict = None,
    post: Annotated[
        bool, Option("--post", help="In CI, set the commit's status and keep the report in a comment.")
    ] = False,
    post_name: PostName = None,
    **options: Any,
) -> None:
    from wavemill.cli.gate import run_gate

    limits, is_gate = p.job_limits(options), context.info_name == "gate"
    if not post and post_name is None:
        raise typer.Exit(run_gate(context.params, limits, None, is_gate=is_gate))
    from wavemill.cli.posting import poster_for

    with poster_for(post_name, is_gate=is_gate) as poster:
        raise typer.Exit(run_gate(context.params, limits, poster, is_gate=is_gate))


@app.command("post")
def post_report(
    report: Annotated[str, Argument(metavar="FILE", help="What `gate --report json=FILE` wrote.")],
    post_name: PostName = None,
    strict: Strict = None,
) -> None:
    """Post another job's report as `gate --post` would, and exit as that gate did. The file need not be trusted."""
    from wavemill.cli.posting import post_file

    raise typer.Exit(post_file(report, post_name, is_strict=strict))


@app.command()
def accept(
    comparison: ComparisonId,
    reason: Annotated[str, Option("--reason", metavar="TEXT", help="Why the regression is intended.")],
    metric: Metric = None,
    phase: Phase = None,
    shader: Shader = None,
    server: p.Server = None,
) -> None:
    """Accept the regressions of a comparison, for its commit and those after it."""
    from wavemill.client.connect import connect
    from wavemill.model.policy import AcceptRequest

    request = AcceptRequest(reason=reason, metric=metric, phase=phase, shader=shader)
    request.check()
    with connect(server) as backend:
        gate = backend.accept(comparison, request).gate
    print(printable(f"Accepted. Comparison {comparison} now reads {gate.outcome.upper()}: {gate.headline}"))


@app.command()
def withdraw(
    comparison: ComparisonId, metric: Metric = None, phase: Phase = None, shader: Shader = None, server: p.Server = None
) -> None:
    """Withdraw the acceptances that cover the regressions of a comparison, so that they fail gates again."""
    from wavemill.client.connect import connect
    from wavemill.model.policy import RegressionFilter

    wanted = RegressionFilter(metric=metric, phase=phase, shader=shader)
    wanted.check()
    with connect(server) as backend:
        gate = backend.withdraw(comparison, wanted).gate
    print(printable(f"Withdrawn. Comparison {comparison} now reads {gate.outcome.upper()}: {gate.headline}"))


@app.command()
@partial(p.with_batch_options, without=p.LINEAGE)
def bisect(
    context: typer.Context,
    paths: p.Paths,
    good: Annotated[str, Option("--good", metavar="A", help="A git revision that lacks the regression.")],
    bad: Annotated[str, Option("--bad", metavar="B", help="A later one that has it.")] = "HEAD",
    build: Annotated[
        str | None,
        Option("--build", metavar="COMMAND", help="Builds a commit's --toolchain, or else its shaders, in a checkout."),
    ] = None,
    metric: Metric = None,
    phase: Phase = None,
    shader: Shader = None,
    stored: Annotated[bool, Option("--stored/--no-stored", help="Use commits' stored runs and toolchains.")] = True,
    server: p.Server = None,
    **options: Any,
) -> None:
    """Find the first commit that has a regression, in a repository of shaders or of a compiler."""
    from wavemill.cli.bisect import run_bisect

    raise typer.Exit(run_bisect(context.params, p.job_limits(options)))


@app.command()
def history(
    server: p.Server = None,
    project: p.Project = None,
    branch: Annotated[str | None, Option("--branch", metavar="NAME", help="Only this branch's commits.")] = None,
    limit: Annotated[
        int, Option("--limit", min=1, max=1000, metavar="N", help="How many of the newest commits.")
    ] = 100,
    as_json: p.Json = False,
) -> None:
    """Show where compile time changed, pass by pass, and which shaders are slow for their size."""
    from wavemill.cli.history import show_history

    show_history(server, project, branch, limit, as_json=as_json)
