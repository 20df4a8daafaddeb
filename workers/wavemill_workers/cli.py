"""The `wavemill-worker` command."""

import typer

from wavemill.cli import parameters, run_command
from wavemill.model.errors import RequestError
from wavemill.model.limits import JobLimits, usable_cores

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command(context_settings={"help_option_names": ["-h", "--help"]})
def work(
    concurrency: parameters.Concurrency = None,
    timeout: parameters.Timeout = parameters.DEFAULT_LIMITS.seconds,
    memory_limit: parameters.MemoryLimit = parameters.DEFAULT_LIMITS.memory_mib,
) -> None:
    """Compile for a Wavemill server. Set WAVEMILL_DATABASE_URL and WAVEMILL_BROKER_URL as the server has them."""
    from wavemill.config.settings import load_settings
    from wavemill.dispatch.broker import forget_foreign_variables

    forget_foreign_variables()
    from wavemill_workers.tasks import run_worker

    settings = load_settings()
    if settings.broker_url is None:
        raise RequestError("set WAVEMILL_DATABASE_URL and WAVEMILL_BROKER_URL as the server has them")
    limits = JobLimits(seconds=timeout, memory_mib=memory_limit)
    raise typer.Exit(run_worker(settings, settings.broker_url, concurrency or usable_cores(), limits))


def main() -> None:
    run_command("wavemill-worker", app)
