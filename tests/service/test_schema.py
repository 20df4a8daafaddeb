from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.service.helpers import wavemill
from wavemill.errors import RequestError, UnavailableError
from wavemill.store.database import Database
from wavemill.store.schema import open_database
from wavemill.store.tables import REVISION, metadata


def set_revision(database, revision):
    with database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = :revision"), {"revision": revision})


def test_migrations_build_the_tables_that_the_code_uses(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_the_code_names_the_newest_migration():
    config = Config()
    config.set_main_option("script_location", "wavemill_migrations:")
    assert ScriptDirectory.from_config(config).get_heads() == [REVISION]


def test_two_migrate_commands_at_once(location, monkeypatch):
    monkeypatch.setenv("WAVEMILL_DATABASE_URL", f"sqlite:///{location}" if location.startswith("/") else location)
    with ThreadPoolExecutor() as pool:
        for stdout, _ in pool.map(wavemill, ["migrate"] * 2):
            assert stdout.endswith(f"has schema {REVISION}\n")


def test_a_store_from_a_newer_release_is_left_alone(database):
    set_revision(database, "9999")
    with pytest.raises(UnavailableError, match="newer Wavemill"):
        open_database(database.location)


def test_an_older_postgres_waits_for_the_operator(postgres):
    database = open_database(postgres.create_database())
    set_revision(database, "0000")
    database.close()
    with pytest.raises(UnavailableError, match="run `wavemill migrate`"):
        open_database(database.location)


def test_a_damaged_store_is_named_and_kept(tmp_path):
    path = tmp_path / "store.db"
    path.write_bytes(b"something else entirely" * 100)
    with pytest.raises(UnavailableError, match=r"store\.db: file is not a database"):
        open_database(str(path))
    assert path.read_bytes() == b"something else entirely" * 100


def test_errors_hide_the_password(postgres):
    with pytest.raises(UnavailableError, match="password authentication failed") as refusal:
        open_database(f"postgres://wavemill:hunter2@127.0.0.1:{postgres.port}/postgres")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["nonsense", "mysql://host/db", "sqlite://", "postgresql://host:port/db"])
def test_a_bad_url_is_explained(url):
    with pytest.raises(RequestError, match="must look like"):
        Database(url)
