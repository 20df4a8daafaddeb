"""Access tokens. Only a hash is stored; a secret has 256 random bits, so the hash need not be a slow one."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from wavemill.model.callers import Caller, Role
from wavemill.model.digests import digest_of
from wavemill.model.errors import NotFoundError, UnauthorizedError
from wavemill.model.text import check_label
from wavemill.store.database import Database
from wavemill.store.tables import tokens


class Token(NamedTuple):
    id: int
    name: str
    role: Role
    projects: list[str] | None
    created_at: datetime
    revoked_at: datetime | None


def create_token(database: Database, name: str, role: Role, projects: Sequence[str] | None) -> tuple[int, str]:
    """Returns its id and its secret. With None for `projects`, it is for all of them."""
    check_label("token's name", name)
    for project in projects or ():
        check_label("project", project)
    secret = f"wm_{secrets.token_urlsafe(32)}"
    row = tokens.insert().values(
        digest=_hash(secret),
        name=name,
        role=role,
        projects=None if projects is None else sorted(set(projects)),
        created_at=datetime.now(UTC),
    )
    with database.write() as connection:
        return connection.execute(row.returning(tokens.c.id)).scalar_one(), secret


def list_tokens(database: Database) -> list[Token]:
    with database.read() as connection:
        return [Token(*row) for row in connection.execute(sa.select(*tokens.c[Token._fields]).order_by(tokens.c.id))]


def revoke_token(database: Database, token_id: int) -> None:
    revoked_at = sa.func.coalesce(tokens.c.revoked_at, sa.literal(datetime.now(UTC), tokens.c.revoked_at.type))
    with database.write() as connection:
        if not connection.execute(
            tokens.update().where(tokens.c.id == token_id).values(revoked_at=revoked_at)
        ).rowcount:
            raise NotFoundError(f"there is no token {token_id}")


def has_tokens(database: Database) -> bool:
    """Revoked ones count."""
    with database.read() as connection:
        return connection.scalar(sa.select(tokens.c.id).limit(1)) is not None


def find_caller(database: Database, secret: str) -> Caller | None:
    with database.read() as connection:
        row = connection.execute(sa.select(tokens).where(tokens.c.digest == _hash(secret))).first()
    if row is None:
        return None
    if row.revoked_at is not None:
        raise UnauthorizedError("this token has been revoked")
    return Caller(role=row.role, projects=None if row.projects is None else frozenset(row.projects))


def _hash(secret: str) -> str:
    return digest_of(secret.encode(errors="surrogatepass"))
