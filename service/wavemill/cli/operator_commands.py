"""The commands of whoever runs a server. They work on WAVEMILL_DATABASE_URL, or else on the embedded store."""

from typing import Annotated

import typer

from wavemill.cli import parameters as p
from wavemill.limits import JobLimits, usable_cores

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 picks a free one.")] = 8000,
    concurrency: p.Concurrency = None,
    timeout: p.Timeout = p.DEFAULT_LIMITS.seconds,
    memory_limit: p.MemoryLimit = p.DEFAULT_LIMITS.memory_mib,
) -> None:
    """Start the HTTP API and the dashboard.

    It uses the embedded store and local workers, unless WAVEMILL_DATABASE_URL and WAVEMILL_BROKER_URL are set.
    """
    from wavemill.api import server
    from wavemill.settings import load_settings

    limits = JobLimits(seconds=timeout, memory_mib=memory_limit)
    server.serve(load_settings(), host, port, concurrency or usable_cores(), limits)


@app.command()
def migrate() -> None:
    """Create or upgrade the schema of WAVEMILL_DATABASE_URL, or else of the embedded store."""
    from wavemill.settings import load_settings
    from wavemill.store import schema
    from wavemill.store.database import Database
    from wavemill.text import printable

    database = Database(load_settings().database)
    schema.migrate(database)
    print(f"{printable(str(database))} has schema {schema.current_revision(database)}")
    database.close()
