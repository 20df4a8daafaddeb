"""Which build of the compiler this is."""

from functools import cache

VERSION = "0.1.0"


def is_compiled() -> bool:
    from wavec.ir import core

    return not str(core.__file__).endswith(".py")


@cache
def build_id() -> str:
    """A digest that changes whenever the compiler's results or timings could."""
    import hashlib
    from pathlib import Path

    package = Path(__file__).parent
    digest = hashlib.sha256(b"compiled" if is_compiled() else b"interpreted")
    for path in sorted(package.rglob("*.py")):
        digest.update(path.relative_to(package).as_posix().encode() + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()
