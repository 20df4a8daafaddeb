import os

import pytest

from tests.gate.made_up import Project
from tests.gate.made_up_gpus import Fleet
from tests.service.conftest import database, home, location, postgres, reused_postgres_database, store
from wavemill.store.schema import open_database
from wavemill.store.tables import metadata

__all__ = ["database", "home", "location", "postgres", "reused_postgres_database", "store"]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """Away from this repository, its wavemill.toml, and the variables of whatever CI runs the tests."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "CI_", "GIT_", "JENKINS_", "SYSTEM_PULLREQUEST_", "BUILD_SOURCE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


@pytest.fixture
def project(database):
    return Project(database)


@pytest.fixture
def local(tmp_path):
    database = open_database(str(tmp_path / "store.db"))
    yield Project(database)
    database.close()


@pytest.fixture(scope="session")
def reused_fleet(tmp_path_factory):
    database = open_database(str(tmp_path_factory.mktemp("fleet") / "store.db"))
    yield Fleet(database)
    database.close()


@pytest.fixture
def fleet(reused_fleet):
    """Emptied for each test, since making an API costs more than most of them do."""
    with reused_fleet.database.write() as connection:
        for table in reversed(metadata.sorted_tables):
            connection.execute(table.delete())
    reused_fleet.install()
    return reused_fleet
