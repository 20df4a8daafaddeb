"""Which build of the compiler this is."""

from functools import cache
from pathlib import Path

from wavec.ir import core

VERSION = "0.1.0"


def is_compiled() -> bool:
    return not str(core.__file__).endswith(".py")


@cache
def build_id() -> str:
    """A digest that changes whenever the compiler's results or timings could."""
    import hashlib

    package = Path(__file__).parent
    digest = hashlib.sha256(b"compiled" if is_compiled() else b"interpreted")
    for path in sorted(package.rglob("*.py")):
        digest.update(path.relative_to(package).as_posix().encode() + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()
