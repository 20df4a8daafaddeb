from tests.service.conftest import home, store

__all__ = ["home", "store"]
