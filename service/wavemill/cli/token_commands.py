"""`wavemill token`."""

from typing import Annotated

import typer

from wavemill.cli import parameters as p
from wavemill.model.callers import Role
from wavemill.model.text import printable

app = typer.Typer(
    help="Create, list and revoke the tokens of WAVEMILL_DATABASE_URL, or else of the embedded store.",
    no_args_is_help=True,
)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what it is for.")] = "token",
    role: Annotated[Role, typer.Option(case_sensitive=False, help="Each includes those before it.")] = "submit",
    projects: Annotated[
        list[str] | None,
        typer.Option(
            "--project", metavar="NAME", help="A project that it is for. Can be repeated.", show_default="all"
        ),
    ] = None,
) -> None:
    """Print a new token. It is not stored, and cannot be shown again. From now on the server asks for tokens."""
    from wavemill.cli.progress import note
    from wavemill.client.connect import operator_database
    from wavemill.store.tokens import create_token

    with operator_database() as database:
        number, secret = create_token(database, name, role, projects or None)
    note(f"token {number} has the {role} role for {_scope(projects)}; clients read it from WAVEMILL_TOKEN")
    print(secret)


@app.command("list")
def list_tokens(as_json: p.Json = False) -> None:
    """List the tokens, without their secrets."""
    from pydantic_core import to_json

    from wavemill.client.connect import operator_database
    from wavemill.store import tokens

    with operator_database() as database:
        found = tokens.list_tokens(database)
    if as_json:
        print(to_json({"tokens": [token._asdict() for token in found]}).decode())
        return
    for token in found:
        state = "revoked" if token.revoked_at else token.role
        print(
            printable(
                f"{token.id:>3}  {token.created_at:%Y-%m-%d}  {state:7}  {token.name}  ({_scope(token.projects)})"
            )
        )


@app.command()
def revoke(
    token_id: Annotated[int, typer.Argument(min=1, max=10**18 - 1, metavar="ID", help="As `list` shows it.")],
) -> None:
    """Refuse a token from its next request on."""
    from wavemill.client.connect import operator_database
    from wavemill.store.tokens import revoke_token

    with operator_database() as database:
        revoke_token(database, token_id)
    print(f"Token {token_id} is revoked.")


def _scope(projects: list[str] | None) -> str:
    return ", ".join(projects) if projects else "all projects"
