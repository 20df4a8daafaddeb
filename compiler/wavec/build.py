"""Which build of the compiler this is."""

from functools import cache
from importlib.machinery import PathFinder
from os.path import dirname

VERSION = "0.1.0"


def is_compiled() -> bool:
    """Whether the library that holds all of mypyc's code lies in the package."""
    return PathFinder.find_spec("wavec._native__mypyc", [dirname(__file__)]) is not None


@cache
def build_id() -> str:
    """A digest that changes whenever the compiler's results or timings could."""
    # Every command imports this module, and these two would add several milliseconds to its start.
    import hashlib
    from pathlib import Path

    package = Path(__file__).parent
    digest = hashlib.sha256(b"compiled" if is_compiled() else b"interpreted")
    for path in sorted(package.rglob("*.py")):
        digest.update(path.relative_to(package).as_posix().encode() + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()
