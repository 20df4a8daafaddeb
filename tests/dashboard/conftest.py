import pytest

from tests.dashboard.history import Site
from tests.service.conftest import database, home, location, postgres, reused_postgres_database
from wavemill.store.schema import open_database

__all__ = ["database", "home", "location", "postgres", "reused_postgres_database"]


@pytest.fixture(autouse=True)
def patient_pages(monkeypatch):
    """On a busy machine a page would leave some of its sums to the background."""
    monkeypatch.setattr("wavemill.dashboard.pages.project.CATCH_UP_SECONDS", 600)


@pytest.fixture
def site(tmp_path):
    database = open_database(str(tmp_path / "store.db"))
    yield Site(database)
    database.close()
