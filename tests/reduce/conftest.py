from tests.cli.conftest import run, sample

__all__ = ["run", "sample"]
