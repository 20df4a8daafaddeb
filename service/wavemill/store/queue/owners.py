"""Work that one command does for itself in the embedded store, and that ends if that command dies.

An owner holds a lock on a file beside the store. The kernel lets go of it exactly when the process ends, so an owner
that is slow, stopped or on a sleeping machine loses nothing.
"""

import fcntl
import secrets
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from wavemill.model.errors import UnavailableError
from wavemill.store.database import Database
from wavemill.store.queue.cancelling import cancel_run
from wavemill.store.tables import chunks

_KILLED = "the command that was compiling it was killed"


class Owner:
    def __init__(self, database: Database) -> None:
        self.name = secrets.token_hex(16)
        self._database = database
        self._path = _lock_path(database, self.name)
        try:
            self._path.parent.mkdir(exist_ok=True)
            self._lock = self._path.open("wb")
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        except OSError as error:
            raise UnavailableError(f"cannot lock {self._path}: {error.strerror}") from error

    def close(self) -> None:
        """Cancels what is left of its work."""
        with self._lock:
            _cancel_work(self._database, self.name, None)


def end_orphans(database: Database) -> None:
    """Cancel the runs and measurements whose owners have died."""
    with database.read() as connection:
        names = connection.scalars(sa.select(chunks.c.owner).where(chunks.c.owner.is_not(None)).distinct()).all()
    for name in names:
        if _has_died(_lock_path(database, name)):
            _cancel_work(database, name, _KILLED)


def waits_for_a_server(database: Database, run_id: int) -> bool:
    with database.read() as connection:
        return bool(
            connection.scalar(sa.select(sa.exists().where(chunks.c.run_id == run_id, chunks.c.owner.is_(None))))
        )


def _lock_path(database: Database, name: str) -> Path:
    return Path(f"{Path(str(database)).resolve()}.owners", name)


def _has_died(path: Path) -> bool:
    try:
        with path.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return True


def _cancel_work(database: Database, name: str, cause: str | None) -> None:
    with database.read() as connection:
        query = sa.select(chunks.c.run_id, chunks.c.comparison_id).where(chunks.c.owner == name).distinct()
        work = connection.execute(query).all()
    for run_id, comparison_id in work:
        if comparison_id is None:
            cancel_run(database, run_id, cause)
        else:
            from wavemill.store.gating.comparisons import cancel_measurement  # Brings in pydantic.

            cancel_measurement(database, comparison_id)
    with suppress(OSError):
        _lock_path(database, name).unlink()
