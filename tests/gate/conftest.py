import os

import pytest

from tests.gate.made_up import Project
from tests.gate.made_up_gpus import Fleet
from tests.service.conftest import database, home, location, postgres, reused_postgres_database, store
from wavemill.store.schema import open_database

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


@pytest.fixture
def fleet(home):
    database = open_database(str(home / "wavemill.db"))
    yield Fleet(database)
    database.close()
