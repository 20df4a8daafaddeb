from tests.service.conftest import database, home, location, postgres, reused_postgres_database

__all__ = ["database", "home", "location", "postgres", "reused_postgres_database"]
