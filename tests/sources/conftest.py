from contextlib import closing

import pytest

from support import shaderc
from tests.gate.conftest import workplace
from tests.service.conftest import database, home, location, postgres, reused_postgres_database, store
from tests.sources.helpers import Service
from wavemill.model.limits import JobLimits
from wavemill.store.schema import open_database
from wavemill_workers.processes.supervisor import Supervisor

__all__ = ["database", "home", "location", "postgres", "reused_postgres_database", "store", "workplace"]


@pytest.fixture
def glslang():
    return shaderc.library()


@pytest.fixture(scope="module")
def supervisor():
    with closing(Supervisor(JobLimits(), verify=False)) as supervisor:
        yield supervisor


@pytest.fixture
def service(tmp_path, supervisor, glslang):
    with closing(open_database(str(tmp_path / "service.db"))) as database:
        yield Service(database, supervisor)
