"""`wavemill toolchain`."""

from typing import Annotated

import typer

from wavemill.cli import parameters as p
from wavemill.model.errors import UnavailableError
from wavemill.model.paging import all_items
from wavemill.model.text import printable
from wavemill.model.toolchain_ids import is_toolchain_id

app = typer.Typer(help="Register, list, download and remove the compilers that runs can name.", no_args_is_help=True)


@app.command()
def add(
    toolchain: Annotated[
        str,
        typer.Argument(help="A wavec wheel, a command such as 'spirv-val {in}', or a build of RADV or a front end."),
    ],
    files: Annotated[
        list[str] | None,
        typer.Option("--file", metavar="PATH", help="A file or folder that belongs to the command. Can be repeated."),
    ] = None,
    server: p.Server = None,
) -> None:
    """Try a toolchain, register it, and print its id. A server asks for the admin token, in WAVEMILL_TOKEN."""
    from wavemill.client.connect import connect
    from wavemill.client.toolchain_packing import toolchain_for

    with connect(server) as backend:
        print(toolchain_for(backend, toolchain, files or ()) or toolchain)


@app.command("list")
def list_toolchains(server: p.Server = None) -> None:
    """List the registered toolchains, oldest first."""
    from wavemill.cli.report import print_pieces
    from wavemill.client.connect import connect

    with connect(server) as backend:
        found = all_items(backend.list_toolchains)
        print_pieces(f"{item.id}  {item.created_at:%Y-%m-%d %H:%M}  {printable(item.title)}\n" for item in found)


@app.command()
def pull(ids: Annotated[list[str], typer.Argument(metavar="ID")], server: p.Server = None) -> None:
    """Copy toolchains from a server into the embedded store, to run them on this machine."""
    from wavemill.client.connect import connect

    _check_ids(ids)
    with connect(server) as source, connect(None) as local:
        for toolchain in map(source.get_toolchain, ids):
            archive = source.get_archive(toolchain)
            if local.register_toolchain(archive, toolchain.name, toolchain.flags, toolchain).id not in ids:
                raise UnavailableError(f"the download of {toolchain.id} does not match its hash")


@app.command()
def remove(ids: Annotated[list[str], typer.Argument(metavar="ID")], server: p.Server = None) -> None:
    """Remove toolchains. Finished runs that name them stay. A server asks for the admin token."""
    from wavemill.client.connect import connect

    _check_ids(ids)
    with connect(server) as backend:
        for toolchain in dict.fromkeys(ids):
            backend.remove_toolchain(toolchain)
            print(f"Removed {toolchain}.")


def _check_ids(ids: list[str]) -> None:
    if wrong := [given for given in ids if not is_toolchain_id(given)]:
        raise typer.BadParameter(f"{wrong[0]!r} is no toolchain's id")
